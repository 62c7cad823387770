package main

import (
	"errors"
	"flag"
	"io"

	"github.com/toolcall/toolcall"
)

// inputFlags say whether parse reads plain text or a provider's response.
type inputFlags struct {
	flags    *flag.FlagSet
	kind     *string
	protocol *toolcall.Protocol
}

func newInputFlags(flags *flag.FlagSet) inputFlags {
	return inputFlags{
		flags: flags,
		kind:  choiceFlag(flags, "input", "plain model text, or a provider's SSE, NDJSON or JSON body", "text", "response"),
		protocol: choiceFlag(flags, "protocol", "with -input response, the protocol to expect; provider recognises any",
			toolcall.ProtocolProvider, toolcall.ProtocolAnthropic, toolcall.ProtocolChat, toolcall.ProtocolResponses,
			toolcall.ProtocolGemini, toolcall.ProtocolOllama, toolcall.ProtocolLlamaCpp, toolcall.ProtocolSSE),
	}
}

// A parseFunc hands each event of the input to handle, and returns how the reply ended.
type parseFunc func(input io.Reader, opts toolcall.Options, handle func(toolcall.Event) error) (toolcall.Stop, error)

// parser returns the way to read the input that the parsed flags ask for.
func (f inputFlags) parser() (parse parseFunc, err error) {
	if *f.kind == "response" {
		return f.parseResponse, nil
	}
	f.flags.Visit(func(given *flag.Flag) {
		if given.Name == "protocol" {
			err = usageError{errors.New("-protocol needs -input response")}
		}
	})
	return parseText, err
}

func (f inputFlags) parseResponse(input io.Reader, opts toolcall.Options, handle func(toolcall.Event) error) (toolcall.Stop, error) {
	opts.Protocol = *f.protocol
	stream := toolcall.NewStream(input, opts)
	for ev, err := range stream.Events() {
		if err == nil {
			err = handle(ev)
		}
		if err != nil {
			return toolcall.StopUnknown, err
		}
	}
	return stream.Stop(), nil
}

// failureKind returns the summary's word for why the input failed.
func failureKind(err error) string {
	var reported *toolcall.ProviderError
	switch {
	case errors.As(err, &reported):
		return "provider"
	case errors.Is(err, toolcall.ErrProtocol):
		return "protocol"
	case errors.Is(err, toolcall.ErrLimit):
		return "limit"
	}
	return "cut"
}
