package toolcall

import (
	"encoding/json"
	"fmt"
	"unsafe"

	"github.com/tidwall/gjson"
)

// An Event is one thing found in a reply. Its Kind says which methods apply;
// the others return zero values.
type Event struct {
	Kind Kind

	// An Event is packed into four words, which the compiler keeps in registers.
	// With a field for each method, passing it costs more than parsing a token.
	size uint32
	refs eventRefs
}

type eventRefs struct {
	data *byte
	call *callRecord
	end  int // inverted if the span is empty
}

// callRecord is the one allocation that all of a call's events share.
type callRecord struct {
	started, done Call
	err           *CallError
	offset        int
	parameter     string
	id            [32]byte // holds started.ID if that fits
}

func newEvent(kind Kind, data []byte, call *callRecord, end int) Event {
	return Event{kind, uint32(len(data)), eventRefs{unsafe.SliceData(data), call, end}}
}

// at returns the event with an empty span at offset, for what a provider sends
// beside the reply's text.
func (e Event) at(offset int) Event {
	e.refs.end = ^offset
	return e
}

// Data returns the bytes of text, thinking, markup or a delta. They are
// borrowed until the callback returns, and must not be changed.
func (e Event) Data() []byte {
	return unsafe.Slice(e.refs.data, e.size)
}

// Span returns the event's byte offsets in the reply. The spans of text,
// thinking, markup, calls and failed calls tile the reply. A call start or a
// delta spans its call as far as it has been read.
func (e Event) Span() (start, end int) {
	end = e.refs.end
	switch {
	case end < 0:
		return ^end, ^end
	case e.refs.call != nil:
		return e.refs.call.offset, end
	}
	return end - int(e.size), end
}

// Call returns the call of a call start, a delta or a call. It is the caller's
// to keep. Only on an [EventCall] does it have Arguments and Repairs.
func (e Event) Call() *Call {
	switch {
	case e.refs.call == nil || e.Kind == EventFailedCall:
		return nil
	case e.Kind == EventCall:
		return &e.refs.call.done
	}
	return &e.refs.call.started
}

// Parameter returns the name of the argument that a value delta belongs to.
// Ask before the callback returns; the string is then the caller's to keep.
func (e Event) Parameter() string {
	if e.Kind != EventValueDelta || e.refs.call == nil {
		return ""
	}
	return e.refs.call.parameter
}

// Failed returns why a failed call must not run. It is the caller's to keep.
func (e Event) Failed() *CallError {
	if e.Kind != EventFailedCall || e.refs.call == nil {
		return nil
	}
	return e.refs.call.err
}

// Kind tells events apart. Later releases may add kinds: skip those you do not know.
type Kind uint8

// The kinds of event.
const (
	EventText           Kind = iota + 1 // text for the user; never half a UTF-8 character
	EventThinking                       // the model's reasoning
	EventMarkup                         // wrappers, fences and thinking tags that belong to no call
	EventCallStart                      // a call has committed and its name is known
	EventArgumentsDelta                 // pieces that, joined, are exactly the call's Arguments
	EventValueDelta                     // decoded text of a top-level string argument
	EventCall                           // a complete, checked call: the only event to run a tool on
	EventFailedCall                     // a call that must not run; its deltas, if any, are void
)

var kindNames = [...]string{
	EventText:           "text",
	EventThinking:       "thinking",
	EventMarkup:         "markup",
	EventCallStart:      "call_start",
	EventArgumentsDelta: "arguments_delta",
	EventValueDelta:     "value_delta",
	EventCall:           "call",
	EventFailedCall:     "failed_call",
}

// String returns the kind's name, such as "call_start".
func (k Kind) String() string {
	if k == 0 || int(k) >= len(kindNames) {
		return fmt.Sprintf("Kind(%d)", uint8(k))
	}
	return kindNames[k]
}

// A Call is a request to run one tool.
type Call struct {
	// Index counts the reply's calls from 0, failed ones included.
	Index int `json:"index"`
	// ID is the id that the model or provider gave, or else a new one. Where a
	// model writes its id last, it is final only on the EventCall.
	ID string `json:"id"`
	// Name is the tool's name, spelled as the toolset declares it.
	Name   string `json:"name"`
	Format Format `json:"format"`
	// Arguments is one valid JSON object in valid UTF-8. Numbers keep their digits.
	Arguments json.RawMessage `json:"arguments"`
	// Repairs names the model's slips that were mended.
	Repairs []Repair `json:"repairs"`
	// Payload is the provider's own JSON for a native call, where it holds more
	// than the fields above and must be sent back (Gemini's thoughtSignature).
	Payload json.RawMessage `json:"payload,omitempty"`
}

// Get returns the argument at a gjson path, such as "profile.address.city".
func (c Call) Get(path string) gjson.Result {
	return gjson.GetBytes(c.Arguments, path)
}

// Decode stores the arguments in the value that v points to, as [json.Unmarshal] does.
func (c Call) Decode(v any) error {
	if err := json.Unmarshal(c.Arguments, v); err != nil {
		return fmt.Errorf("toolcall: arguments of %q: %w", c.Name, err)
	}
	return nil
}

// A Repair names a slip of the model's that has only one sensible reading.
type Repair string

// The repairs. With [Options.Strict], a call that needs one fails.
const (
	RepairName          Repair = "name"           // the name differed in case, separators or a "functions." prefix
	RepairMissingClose  Repair = "missing_close"  // a closing tag, or an envelope's last brace, was missing
	RepairStrayClose    Repair = "stray_close"    // a surplus closing tag was dropped
	RepairUnquotedWords Repair = "unquoted_words" // several bare words were read as one string
	RepairLooseJSON     Repair = "loose_json"     // the JSON had comments, single quotes or the like
	RepairCoerced       Repair = "coerced"        // a value was converted to its declared type
	RepairUnclosedBlock Repair = "unclosed_block" // the call ended thinking or a code block that never closed
)

// A CallError describes a call that must not run. The reply goes on after it.
type CallError struct {
	// Index is the call's place among the reply's calls.
	Index int `json:"index"`
	// ID is the id of the call, so that a result can answer it.
	ID   string `json:"id"`
	Code Code   `json:"code"`
	// Message tells the model what to mend, and is fit to send back as it is.
	Message string `json:"message"`
	// Tool and Parameter are empty where they are not known.
	Tool      string `json:"tool"`
	Parameter string `json:"parameter"`
	// Offset is where Raw, the call as the model wrote it, starts in the reply.
	Offset int    `json:"offset"`
	Raw    string `json:"raw"`
}

// Error returns the code and the message.
func (e *CallError) Error() string {
	return "toolcall: " + string(e.Code) + ": " + e.Message
}

// A Code says why a call failed.
type Code string

// The reasons for which a call fails.
const (
	CodeSyntax            Code = "syntax"             // the call breaks its format's rules
	CodeTruncated         Code = "truncated"          // the reply ended inside the call
	CodeAmbiguous         Code = "ambiguous"          // the call has two readings
	CodeUnknownTool       Code = "unknown_tool"       // the toolset has no such tool
	CodeDuplicateArgument Code = "duplicate_argument" // an argument is given twice
	CodeMissingArgument   Code = "missing_argument"   // a required argument is absent
	CodeInvalidArgument   Code = "invalid_argument"   // an argument does not fit its schema
	CodeTooDeep           Code = "too_deep"           // the arguments nest past Options.MaxDepth
	CodeStrict            Code = "strict"             // the call needs a repair, and Options.Strict is set
)
