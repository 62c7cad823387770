// Package provider turns the body of a model provider's response into text,
// reasoning and native tool calls.
//
// A [Decoder] works out how the body is framed (sniff.go), splits it into
// payloads (frames.go), and gives each to its protocol's reader (one file a
// protocol). Native calls pass through a queue (calls.go), so that a [Sink]
// sees one at a time.
package provider

// A Protocol says what a body may hold.
type Protocol string

// The protocols. Auto is any of them; Any is any but Text.
const (
	Auto      Protocol = ""
	Any       Protocol = "provider"
	Text      Protocol = "text"
	TextSSE   Protocol = "sse"
	Anthropic Protocol = "anthropic"
	Chat      Protocol = "chat"
	Responses Protocol = "responses"
	Gemini    Protocol = "gemini"
	Ollama    Protocol = "ollama"
	LlamaCpp  Protocol = "llamacpp"
)

// Protocols lists the protocols that have a name.
func Protocols() []Protocol {
	return []Protocol{Any, Text, TextSSE, Anthropic, Chat, Responses, Gemini, Ollama, LlamaCpp}
}

// Config configures a [Decoder]. Both limits must be positive.
type Config struct {
	Protocol Protocol
	// MaxEventBytes limits one payload, and MaxQueuedBytes all the native calls that wait their turn.
	MaxEventBytes, MaxQueuedBytes int
	// PlainStop is the stop of plain text, which does not give its own.
	PlainStop Stop
	// Unknown, if set, reads the JSON payloads that the protocol's reader does not know.
	Unknown func(event string, data []byte) (Piece, error)
}

// A Piece is what [Config.Unknown] found in a payload.
type Piece struct {
	Text, Thinking string
	Done           bool
	Stop           Stop
}

// A Sink receives a reply. Bytes are borrowed until the method returns, and
// may end in half a character. Its first error ends the decoding.
type Sink interface {
	Text(text []byte) error
	Thinking(text []byte) error

	// CloseThinking says that a native call has been announced, which may be well before its BeginCall.
	CloseThinking() error
	// BeginCall starts a native call. None other starts until its EndCall, but text may come.
	BeginCall(call Call) error
	Arguments(json []byte) error
	// CallDone reports whether the arguments so far have settled the call, for good or ill.
	CallDone() bool
	EndCall(stop Stop) error
	// RejectCall reports a call that must not run whatever its arguments say.
	RejectCall(call Call, arguments []byte, why Flaw) error

	// EndText follows the last text and thinking. Native calls that waited for the stop come after it.
	EndText(stop Stop) error
}

// A Call is the head of a native call.
type Call struct {
	ID, Name string
	// Payload is the provider's JSON for the call, where it must be sent back. It is the sink's to keep.
	Payload []byte
}

// A Flaw is why a call is rejected.
type Flaw uint8

// The flaws.
const (
	FlawCut     Flaw = iota + 1 // the reply was cut in this call, or in one before it
	FlawNoName                  // the provider never named the tool
	FlawSurplus                 // more arguments came for a call that was over
)

// Usage counts tokens. Input includes Cached, and Output includes Reasoning.
type Usage struct {
	Input, Output, Cached, Reasoning int
}
