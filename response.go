package toolcall

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/toolcall/toolcall/internal/provider"
)

// A Protocol says what a [Stream] reads. docs/streams.md describes each.
type Protocol string

// The protocols. Each provider's is read streamed or as one JSON body.
const (
	// ProtocolAuto recognises any provider's response, and takes other input as
	// plain text. An empty body and an HTML page are errors all the same.
	ProtocolAuto Protocol = ""
	// ProtocolProvider recognises any provider's response, and takes nothing as
	// plain text. It suits an HTTP body, where "Bad Gateway" is no reply.
	ProtocolProvider Protocol = "provider"

	ProtocolText      Protocol = "text"      // plain model text, whatever it looks like
	ProtocolSSE       Protocol = "sse"       // server-sent events whose data is the text itself
	ProtocolAnthropic Protocol = "anthropic" // Anthropic Messages
	ProtocolChat      Protocol = "chat"      // OpenAI Chat Completions and legacy completions, and servers like them
	ProtocolResponses Protocol = "responses" // OpenAI Responses
	ProtocolGemini    Protocol = "gemini"    // Gemini generateContent
	ProtocolOllama    Protocol = "ollama"    // Ollama's /api/chat and /api/generate
	ProtocolLlamaCpp  Protocol = "llamacpp"  // llama.cpp's /completion
)

// A Piece is what [Options.ReadPayload] found in one payload. The zero value skips the payload.
type Piece struct {
	Text, Thinking string
	// Done marks the last payload, and Stop then says how the reply ended.
	Done bool
	Stop Stop
}

// Usage counts a reply's tokens, as far as the provider reports them.
type Usage struct {
	Input     int `json:"input"`     // the whole prompt, cached or not
	Output    int `json:"output"`    // all that the model wrote, reasoning included
	Cached    int `json:"cached"`    // the part of Input that was read from a cache
	Reasoning int `json:"reasoning"` // the part of Output that was reasoning
}

// The ways in which a [Stream]'s input fails, besides a [ProviderError] and [ErrLimit].
var (
	// ErrCut reports a response that ended before its end mark. If a read
	// failed, the error wraps that read's error too.
	ErrCut = errors.New("toolcall: response cut short")
	// ErrProtocol reports input that follows no protocol, such as an HTML error page.
	ErrProtocol = errors.New("toolcall: unreadable response")
)

// A ProviderError is an error that the provider sent, as its whole body or in
// mid-stream. Its fields are as they came, and any of them may be empty.
type ProviderError struct {
	Message string
	Type    string // such as "overloaded_error" or "RESOURCE_EXHAUSTED"
	Code    string // such as "rate_limit_exceeded" or "429"
}

// Error returns the fields, shortened and with control characters escaped.
func (e *ProviderError) Error() string {
	const maxLabel, maxMessage = 80, 1000
	text := "toolcall: provider error"
	if label := strings.TrimSpace(e.Type + " " + e.Code); label != "" {
		text += " (" + provider.Printable(label, maxLabel) + ")"
	}
	if e.Message != "" {
		text += ": " + provider.Printable(e.Message, maxMessage)
	}
	return text
}

// responseError gives a decoder's failure its public form, and returns any other error as it is.
func responseError(err error) error {
	// A failure is never wrapped; one inside a caller's own error is not ours to translate.
	failure, ok := err.(*provider.Failure)
	switch {
	case !ok:
		return err
	case failure.Kind == provider.Reported:
		return &ProviderError{Message: failure.Message, Type: failure.Type, Code: failure.Code}
	case failure.Kind == provider.Malformed:
		return fmt.Errorf("%w: %s", ErrProtocol, failure.Message)
	case failure.Kind == provider.TooLarge:
		return fmt.Errorf("%w: %s", ErrLimit, failure.Message)
	case failure.Cause != nil:
		return fmt.Errorf("%w: %s: %w", ErrCut, failure.Message, failure.Cause)
	}
	return fmt.Errorf("%w: %s", ErrCut, failure.Message)
}

const defaultMaxEventBytes = 32 << 20

// decoderConfig checks the options that only a Stream has.
func (o Options) decoderConfig() (provider.Config, error) {
	config := provider.Config{
		Protocol:       provider.Protocol(o.Protocol),
		MaxEventBytes:  cmp.Or(o.MaxEventBytes, defaultMaxEventBytes),
		MaxQueuedBytes: cmp.Or(o.MaxCallBytes, defaultMaxCallBytes),
		PlainStop:      provider.Stop(o.Stop),
	}
	if read := o.ReadPayload; read != nil {
		config.Unknown = func(event string, data []byte) (provider.Piece, error) {
			piece, err := read(event, data)
			return provider.Piece{Text: piece.Text, Thinking: piece.Thinking, Done: piece.Done, Stop: provider.Stop(piece.Stop)}, err
		}
	}
	if o.MaxEventBytes < 0 {
		return config, fmt.Errorf("%w: MaxEventBytes is %d, which is negative", ErrOptions, o.MaxEventBytes)
	}
	if known := provider.Protocols(); o.Protocol != ProtocolAuto && !slices.Contains(known, config.Protocol) {
		return config, fmt.Errorf("%w: unknown protocol %q; the protocols are %v", ErrOptions, o.Protocol, known)
	}
	return config, nil
}
