package provider

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/toolcall/toolcall/internal/jsonindex"
)

// A recorder is a Sink that writes down what it gets, and fails the test if the order breaks the contract.
type recorder struct {
	t                    *testing.T
	Prose                [2]string
	Calls                []string
	Result               string
	inCall, whole, ended bool
	extent               jsonindex.Extent
}

func (r *recorder) note(inOrder bool, format string, args ...any) error {
	entry := fmt.Sprintf(format, args...)
	if !inOrder {
		r.t.Fatalf("%s is out of order after %q", entry, r.Calls)
	}
	r.Calls = append(r.Calls, entry)
	return nil
}

func (r *recorder) prose(to channel, text []byte) error {
	if r.Prose[to] += string(text); r.ended {
		r.t.Fatalf("%q came after EndText", text)
	}
	return nil
}

func (r *recorder) Text(text []byte) error     { return r.prose(textChannel, text) }
func (r *recorder) Thinking(text []byte) error { return r.prose(thinkingChannel, text) }
func (r *recorder) CloseThinking() error       { return nil }
func (r *recorder) CallDone() bool             { return r.whole }

func (r *recorder) BeginCall(call Call) error {
	defer func() { r.inCall, r.whole, r.extent = true, false, jsonindex.Extent{} }()
	return r.note(!r.inCall && call.Name != "", "begin %q", call)
}

func (r *recorder) Arguments(json []byte) error {
	r.whole = r.whole || r.extent.Scan(json) >= 0
	return r.note(r.inCall, "arguments %q", json)
}

func (r *recorder) EndCall(stop Stop) error {
	defer func() { r.inCall = false }()
	return r.note(r.inCall, "end %d", stop)
}

func (r *recorder) RejectCall(call Call, arguments []byte, why Flaw) error {
	return r.note(!r.inCall, "reject %q %q %d", call, arguments, why)
}

func (r *recorder) EndText(stop Stop) error {
	defer func() { r.ended = true }()
	return r.note(!r.ended, "end text %d", stop)
}

func record(t *testing.T, body io.Reader, protocol Protocol, useTemplate bool) *recorder {
	r := &recorder{t: t}
	d := NewDecoder(body, r, Config{Protocol: protocol, MaxEventBytes: 1 << 20, MaxQueuedBytes: 1 << 12})
	var err error
	for err == nil {
		if err = d.Next(); !useTemplate {
			d.template.Forget()
		}
	}
	if !r.ended || r.inCall {
		t.Fatalf("the reply was left open: %q, %v", r.Calls, err)
	}
	r.Result = fmt.Sprint(d.Ending(), d.Usage())
	if failure, ok := err.(*Failure); ok {
		r.Result += fmt.Sprint(" failure ", failure.Kind)
	}
	return r
}

// fuzzProtocols checks that a Sink's contract holds, and that neither the size
// of the reads nor the template's shortcut changes what it gets.
func fuzzProtocols(f *testing.F, protocols ...Protocol) {
	lines, err := os.ReadFile("../../testdata/streams/cases.jsonl")
	if err != nil {
		f.Fatal(err)
	}
	for decoder := json.NewDecoder(bytes.NewReader(lines)); decoder.More(); {
		var c struct{ Inputs []string }
		if err := decoder.Decode(&c); err != nil {
			f.Fatal(err)
		}
		for _, input := range c.Inputs {
			if protocols[0] == Auto || slices.Contains(protocols, protocolOf(input)) {
				f.Add(input)
			}
		}
	}
	f.Fuzz(func(t *testing.T, input string) {
		for _, protocol := range protocols {
			whole := record(t, strings.NewReader(input), protocol, true)
			bytewise := record(t, iotest.OneByteReader(strings.NewReader(input)), protocol, false)
			if diff := cmp.Diff(whole, bytewise, cmpopts.IgnoreUnexported(recorder{})); diff != "" {
				t.Fatalf("protocol %q (-whole +bytewise):\n%s", protocol, diff)
			}
		}
	})
}

func protocolOf(input string) Protocol {
	d := NewDecoder(strings.NewReader(input), &recorder{}, Config{MaxEventBytes: 1 << 20, MaxQueuedBytes: 1 << 20})
	for d.Next() == nil {
	}
	return d.protocol
}

func FuzzRecognition(f *testing.F) { fuzzProtocols(f, Auto, Any, TextSSE) }
func FuzzAnthropic(f *testing.F)   { fuzzProtocols(f, Anthropic) }
func FuzzChat(f *testing.F)        { fuzzProtocols(f, Chat) }
func FuzzResponses(f *testing.F)   { fuzzProtocols(f, Responses) }
func FuzzGemini(f *testing.F)      { fuzzProtocols(f, Gemini) }
func FuzzLocal(f *testing.F)       { fuzzProtocols(f, Ollama, LlamaCpp) }
