package transport

import (
	"iter"
	"net/http"
	"strings"

	"github.com/toolcall/toolcall/internal/jsonedit"
	"github.com/toolcall/toolcall/internal/jsonindex"
)

// A protocol is one provider's way to write requests and responses.
type protocol interface {
	// takeTools reads the tools and the choice into x, and removes them from the request.
	takeTools(x *exchange) error
	// rewriteHistory sets x.messages, and reports whether any had calls or results.
	rewriteHistory(x *exchange) (bool, error)
	addPrompt(x *exchange, prompt string)
	// stopField returns the key of the stop sequences, and how many there may be.
	stopField() (key string, limit int)

	// isReply reports whether a whole body is a model's reply.
	isReply(body jsonindex.Value) bool
	rewriteWhole(x *exchange, body jsonindex.Value) ([]byte, error)
	// eventsOf spells a whole reply as the events of a stream.
	eventsOf(body jsonindex.Value) iter.Seq[[]byte]
	newRewriter(x *exchange, out *eventWriter) rewriter

	// errorBody returns an error, as a whole body or an event's data.
	errorBody(kind, message string) []byte
	// errorEvent returns the name of an event that holds an error.
	errorEvent() string
}

type (
	chatProtocol      struct{} // OpenAI Chat Completions
	anthropicProtocol struct{} // Anthropic Messages
)

// protocolOf goes by the end of the path, since gateways and Azure put more before it.
func protocolOf(req *http.Request) protocol {
	if req.Method != http.MethodPost || req.URL == nil || req.Body == nil || req.Body == http.NoBody {
		return nil
	}
	switch path := strings.TrimSuffix(req.URL.Path, "/"); {
	case strings.HasSuffix(path, "/chat/completions"):
		return chatProtocol{}
	case strings.HasSuffix(path, "/messages"):
		return anthropicProtocol{}
	}
	return nil
}

func (chatProtocol) errorBody(kind, message string) []byte {
	return object(set("error", errorObject(kind, message)))
}

func (anthropicProtocol) errorBody(kind, message string) []byte {
	return object(setString("type", "error"), set("error", errorObject(kind, message)))
}

func errorObject(kind, message string) []byte {
	return object(setString("type", kind), setString("message", strings.ToValidUTF8(message, "\uFFFD")))
}

func (chatProtocol) errorEvent() string      { return "" }
func (anthropicProtocol) errorEvent() string { return "error" }

// Short names for what every file here does.

func object(members ...jsonedit.Change) []byte     { return jsonedit.Object(members...) }
func set(key string, value []byte) jsonedit.Change { return jsonedit.Set(key, value) }
func setString(key, text string) jsonedit.Change   { return set(key, jsonedit.String(text)) }

var (
	null        = []byte("null")
	emptyObject = []byte("{}")
)
