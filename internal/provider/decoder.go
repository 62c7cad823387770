package provider

import (
	"fmt"
	"io"

	"github.com/toolcall/toolcall/internal/jsonindex"
	"github.com/toolcall/toolcall/internal/sse"
)

// A Decoder reads one response body into a Sink.
type Decoder struct {
	config Config
	sink   Sink
	// err is the first error met inside a payload. From then on its readers
	// pass nothing on, which spares them a check at every step.
	err    error
	result error // what Next returns, once the reply is over

	in      *sse.Buffer
	peekErr error // why peek last failed
	framing framing
	events  *sse.Reader
	status  string // the status line of a response saved with its headers
	blanks  []byte // data that came before the first event of plain text

	protocol   Protocol // Any until a payload shows it
	sawJSON    bool
	recognised bool   // a payload of the protocol has been read
	stranger   string // the start of the first payload that was not
	index      jsonindex.Index

	channels [2]jsonindex.Unescaper
	calls    queue
	// The last payload, if it was one delta and nothing more, and where that delta went.
	template    jsonindex.Template
	last        delta
	deltas      int // in the payload being read
	hasUsage    bool
	unreadUsage []byte // the last payload that matched the template, if that has usage

	ending      Ending
	marked      bool // the end mark has come, though usage may follow
	done        bool // nothing follows
	usage       Usage
	streamed    bool // a Chat Completions delta has come
	told        told
	cacheWrites int // the part of Anthropic's input tokens that Usage has no field for
}

// A channel is one of a reply's two kinds of prose.
type channel uint8

const (
	textChannel channel = iota
	thinkingChannel
)

// A delta is a string that adds to a channel or, if call is set, to its arguments.
type delta struct {
	value   jsonindex.Value
	channel channel
	call    *queuedCall
}

// NewDecoder returns a Decoder that has not yet read from body.
func NewDecoder(body io.Reader, sink Sink, config Config) *Decoder {
	config.MaxEventBytes = min(config.MaxEventBytes, jsonindex.MaxBytes)
	d := &Decoder{config: config, sink: sink, in: sse.NewBuffer(body, config.MaxEventBytes), protocol: config.Protocol}
	if d.protocol == Auto {
		d.protocol = Any
	}
	d.calls = queue{sink: sink, limit: config.MaxQueuedBytes, err: &d.err}
	return d
}

// Ending returns how the reply ended. After a failure its Stop is unknown.
func (d *Decoder) Ending() Ending { return d.ending }

// Usage returns the token counts, which may lag until the reply is over.
func (d *Decoder) Usage() Usage { return d.usage }

// Next reads one payload, or one read of plain text, into the sink. When the
// reply is over, and the sink has all of it, it returns io.EOF, a [*Failure],
// or the error of [Config.Unknown]. A sink's error it returns at once.
func (d *Decoder) Next() error {
	if d.result != nil {
		return d.result
	}
	var err error
	switch d.framing {
	case framedSSE:
		err = d.nextEvent()
	case framedJSON:
		err = d.nextObject()
	case framedText:
		err = d.nextText()
	default:
		if d.framing, err = d.sniff(); d.framing == framedSSE {
			d.events = sse.NewReader(d.in)
		}
	}
	if err != nil || d.err != nil {
		d.result = d.finish(err)
	}
	return d.result
}

// finish gives the sink what waited for the end, and returns the reply's result.
func (d *Decoder) finish(err error) error {
	if failure, ok := d.err.(*Failure); ok {
		err, d.err = failure, nil
	}
	d.catchUp()
	failed := err != io.EOF || d.err != nil
	if failed {
		d.ending.Stop, d.ending.Short = StopUnknown, true
	} else if d.ending.Stop == StopEnd && d.calls.count > 0 {
		d.ending.Stop = StopToolCalls
	}
	d.write(thinkingChannel, d.channels[thinkingChannel].Flush())
	d.write(textChannel, d.channels[textChannel].Flush())
	if d.err == nil {
		d.err = d.sink.EndText(d.ending.forParser())
	}
	d.calls.finish(d.ending.forParser(), failed)
	if d.err != nil {
		return d.err
	}
	if failure, ok := err.(*Failure); ok && d.status != "" && failure.Kind != Reported {
		failure.Message += " (" + d.status + ")"
	}
	return err
}

// inputEnded returns the result of a body that gives no more, for the reason err.
func (d *Decoder) inputEnded(err error) error {
	switch {
	case err == sse.ErrTooLarge:
		return &Failure{Kind: TooLarge, Message: fmt.Sprintf("one event is larger than %d bytes (MaxEventBytes)", d.config.MaxEventBytes)}
	case err == sse.ErrColoured:
		return malformed("%v", err)
	case d.marked:
		return io.EOF
	case err != io.EOF:
		return &Failure{Kind: Cut, Message: "reading the body", Cause: err}
	case d.framing == unsniffed:
		return &Failure{Kind: Cut, Message: "the body is empty"}
	case d.recognised || d.stranger == "":
		return &Failure{Kind: Cut, Message: "the body ended before the provider's end mark"}
	case d.protocol == Any:
		return malformed("the JSON is of no known provider: %s", d.stranger)
	}
	return malformed("the JSON is not of the protocol %q: %s", d.protocol, d.stranger)
}

// repeat reads data if it differs from the last payload only in its delta, and reports whether it did.
func (d *Decoder) repeat(data []byte) bool {
	escaped := d.template.Match(data)
	if len(escaped) == 0 {
		return false
	}
	if d.hasUsage {
		d.unreadUsage = append(d.unreadUsage[:0], data...)
	}
	if call := d.last.call; call != nil {
		d.calls.add(call, call.unescaper.Decode(escaped))
	} else {
		d.write(d.last.channel, d.channels[d.last.channel].Decode(escaped))
	}
	return true
}

// catchUp reads the running totals in the last payload that repeat took, since only the last count.
func (d *Decoder) catchUp() {
	if len(d.unreadUsage) == 0 {
		return
	}
	if payload, err := d.index.Parse(d.unreadUsage); err == nil {
		d.readUsage(payload)
	}
	d.unreadUsage = d.unreadUsage[:0]
}

// readUsage reads the counts of the protocols that may send them with every delta, and reports whether there were any.
func (d *Decoder) readUsage(payload jsonindex.Value) bool {
	return d.protocol == Chat && d.chatUsage(payload) || d.protocol == Gemini && d.geminiUsage(payload)
}

// varies reports whether a member changes from event to event, and has no bearing on the reply.
func varies(key []byte) bool {
	switch string(key) {
	case "obfuscation", "sequence_number", "created", "created_at", "p",
		"usage", "usageMetadata", "timings", "tokens", "tokens_predicted", "reasoning_details":
		return true
	}
	return false
}

// payload reads one JSON payload. If unended, the input stopped in it or straight after it.
func (d *Decoder) payload(event, data []byte, unended bool) error {
	d.template.Forget()
	d.catchUp()
	d.sawJSON, d.deltas, d.last = true, 0, delta{}
	payload, err := d.index.Parse(data)
	switch {
	case err == jsonindex.ErrUnfinished && unended:
		return nil // the next read tells why
	case err != nil:
		return malformed("a payload is not valid JSON (%v): %s", err, excerpt(data))
	}
	if d.protocol == Any {
		d.protocol = identify(payload)
	}
	d.hasUsage = d.readUsage(payload)
	known := d.read(payload)
	// An error may share its payload with text and a stop reason, so it is looked for last.
	if failure := ErrorIn(payload); failure != nil {
		return failure
	}
	if known {
		d.recognised = true
	} else if err := d.unknown(event, payload); err != nil {
		return err
	}
	if d.done {
		return io.EOF
	}
	if d.deltas == 1 && d.last.value.Exists() && !d.marked {
		d.template.Learn(d.last.value, varies)
	}
	return nil
}

// read hands a payload to the protocol's reader, and reports whether that knew it.
func (d *Decoder) read(payload jsonindex.Value) bool {
	switch d.protocol {
	case Anthropic:
		return d.anthropic(payload)
	case Chat:
		return d.chat(payload)
	case Responses:
		return d.responses(payload)
	case Gemini:
		return d.gemini(payload)
	case Ollama:
		return d.ollama(payload)
	case LlamaCpp:
		return d.llamaCpp(payload)
	}
	return false
}

// identify returns the protocol that a payload belongs to, or Any.
func identify(payload jsonindex.Value) Protocol {
	switch {
	case isChat(payload):
		return Chat
	case isAnthropic(payload):
		return Anthropic
	case isResponses(payload):
		return Responses
	case isGemini(payload):
		return Gemini
	case isOllama(payload):
		return Ollama
	case isLlamaCpp(payload):
		return LlamaCpp
	}
	return Any
}

// unknown deals with a payload that no reader knew.
func (d *Decoder) unknown(event []byte, payload jsonindex.Value) error {
	if d.config.Unknown == nil {
		if len(event) == 0 && !d.recognised && d.framing == framedJSON && isGatewayError(payload) {
			return reported(payload)
		}
		if d.stranger == "" && !payload.Get("type").Is("ping") {
			d.stranger = excerpt(payload.Raw())
		}
		return nil
	}
	piece, err := d.config.Unknown(string(event), payload.Raw())
	if err != nil {
		return fmt.Errorf("toolcall: ReadPayload: %w", err) // wrapped, so that an io.EOF is no clean end
	}
	d.recognised = true
	d.write(thinkingChannel, []byte(piece.Thinking))
	d.write(textChannel, []byte(piece.Text))
	if piece.Done {
		d.ending, d.done = Ending{Stop: piece.Stop}, true
	}
	return nil
}

// prose passes on a string of text or thinking. Any other value is skipped.
func (d *Decoder) prose(to channel, value jsonindex.Value) {
	if escaped := value.Escaped(); len(escaped) > 0 {
		d.content()
		d.write(to, d.channels[to].Decode(escaped))
	}
}

// proseDelta is prose for a string that the next payload is likely to replace with another.
func (d *Decoder) proseDelta(to channel, value jsonindex.Value) {
	if len(value.Escaped()) > 0 {
		d.prose(to, value)
		d.last = delta{value: value, channel: to}
	}
}

// content notes that the payload adds to the reply, which no earlier stop reason can then have ended.
func (d *Decoder) content() {
	d.deltas++
	d.marked = false
}

func (d *Decoder) write(to channel, text []byte) {
	if len(text) == 0 {
		return
	}
	if d.calls.head != nil {
		d.calls.nextBlock()
	}
	switch {
	case d.err != nil:
	case to == textChannel:
		d.err = d.sink.Text(text)
	default:
		d.err = d.sink.Thinking(text)
	}
}

// arguments adds to a call's arguments, which come as JSON in a string or as JSON itself.
func (d *Decoder) arguments(call *queuedCall, value jsonindex.Value) {
	d.content()
	if value.Kind() == jsonindex.String {
		d.calls.add(call, call.unescaper.Decode(value.Escaped()))
	} else if value.Exists() {
		d.calls.add(call, value.Raw())
	}
}

// argumentsDelta is to arguments as proseDelta is to prose.
func (d *Decoder) argumentsDelta(call *queuedCall, value jsonindex.Value) {
	d.arguments(call, value)
	if len(value.Escaped()) > 0 {
		d.last = delta{value: value, call: call}
	}
}

// wholeCall passes on a call that comes in one piece.
func (d *Decoder) wholeCall(head Call, arguments jsonindex.Value) {
	call := d.calls.push(head)
	d.arguments(call, arguments)
	d.calls.seal(call)
}

// stopped notes a stop reason. One that says the reply was cut short is never overruled.
func (d *Decoder) stopped(word string) {
	if word != "" && !d.ending.Short {
		d.ending = EndingOf(word)
	}
}

func (d *Decoder) fail(failure *Failure) {
	if d.err == nil {
		d.err = failure
	}
}

// firstChoice returns the alternative numbered 0, of those that a request for several gets.
func firstChoice(alternatives jsonindex.Value) jsonindex.Value {
	for _, alternative := range alternatives.All() {
		if alternative.Get("index").Int(0) == 0 {
			return alternative
		}
	}
	return jsonindex.Value{}
}
