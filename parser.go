package toolcall

import (
	"errors"
	"fmt"

	"github.com/toolcall/toolcall/internal/rawvalue"
	"github.com/toolcall/toolcall/internal/scan"
)

var (
	// ErrLimit is wrapped by the error for input that is past a limit in [Options].
	ErrLimit = errors.New("toolcall: limit exceeded")
	// ErrOptions is wrapped by the error for [Options] that make no sense.
	ErrOptions = errors.New("toolcall: bad options")
	// ErrFinished is the error for writing to a [Parser] that has finished.
	ErrFinished = errors.New("toolcall: the parser has finished; Reset it for the next reply")
)

// A Parser takes one reply in pieces of any size and reports events as soon as
// they are certain. It starts no goroutine and is not safe for concurrent use.
//
// Its first error, including one from the callback, stops it: every later call
// returns that error until Reset.
type Parser struct {
	emit func(Event) error
	err  error
	lane lane

	// cur.Buf is the window: the input from the first byte that no event has yet
	// accounted for. It is the caller's own slice if nothing was held before it.
	cur  scan.Cursor
	held []byte
	pos  int // how far the window has been read

	state      state
	stop       Stop
	nextIndex  int
	nativeName string
	config
	lexer
	call *callState // made at the first need, so that prose alone costs little
}

// A state names the machine that reads the next byte.
type state uint8

const (
	inLead         state = iota // only whitespace and thinking so far
	inProse                     // text
	inSpan                      // `code
	inBlock                     // ```⏎code
	inThinkingLead              // thinking that the chat template opened
	inThinking                  // <think>
	afterCall                   // a call, which markup or another call may follow

	inCompact   // <call>name
	inElement   // <invoke name="…">
	inEnvelope  // {"name":
	inObject    // a name, with a JSON object to come
	inPython    // name(
	inBroken    // a call whose structure is lost
	afterNative // a native call's whole arguments
)

// NewParser returns a parser that calls emit for each event, from within Write
// and Finish. The callback must not use the parser. If the options are bad, the
// parser's first error wraps [ErrOptions].
func NewParser(opts Options, emit func(Event) error) *Parser {
	p := &Parser{emit: emit}
	p.config.init(&opts)
	if emit == nil {
		p.invalid = fmt.Errorf("%w: the callback is nil", ErrOptions)
	}
	p.Reset()
	return p
}

// Reset readies the parser for a new reply, and keeps its options and buffers.
func (p *Parser) Reset() {
	p.err, p.lane.kind, p.held, p.pos, p.nextIndex = p.invalid, noLane, p.held[:0], 0, 0
	p.cur.Reset()
	p.lexer = lexer{kind: EventText, lineStart: true, last: '\n', shadow: p.shadow}
	p.state = inLead
	if p.startInThinking {
		p.state, p.kind, p.quote = inThinkingLead, EventThinking, quote{anyCloser: true, inLead: true}
	}
	if p.call != nil {
		p.call.speculation, p.call.raw = speculation{at: -1}, rawvalue.Reader{}
		p.call.started = false
	}
}

// WriteString is Write for a string, which it does not copy.
func (p *Parser) WriteString(s string) (int, error) {
	return p.Write(scan.View(s))
}

// Write takes the next piece of the reply.
func (p *Parser) Write(data []byte) (int, error) {
	if uint(len(data)-1) < maxLaneWrite {
		switch p.lane.kind {
		case textLane:
			return p.writeText(data)
		case rawLane, quotedLane, bareLane:
			if len(data) <= maxValueWrite {
				return p.writeValue(data)
			}
		case waitLane:
			return p.writeWaiting(data)
		}
	}
	return p.write(data)
}

func (p *Parser) write(data []byte) (int, error) {
	written := 0
	for written < len(data) && p.err == nil {
		written += p.feed(data[written:])
	}
	return written, p.err
}

// maxAppend keeps a few held bytes from dragging a huge write into the buffer.
const maxAppend = 32 << 10

// feed reads as much of data as the limit allows, and returns how much that is.
func (p *Parser) feed(data []byte) int {
	room := p.maxBytes - len(p.held)
	if room == 0 {
		p.stopWith(fmt.Errorf("%w: the call or undecided text at byte %d is longer than %d bytes (MaxCallBytes)", ErrLimit, p.cur.Base, p.maxBytes))
		return 0
	}
	data = data[:min(len(data), room)]
	window, base, direct := data, p.cur.Base, len(p.held) == 0
	if !direct {
		data = data[:min(len(data), maxAppend)]
		p.held = scan.Append(p.held, data)
		window = p.held
	}
	p.cur.Buf, p.cur.Short = window[:scan.WholeRunes(window)], false
	p.run()
	if used := p.cur.Base - base; direct || used > 0 {
		p.held = scan.Append(p.held[:0], window[used:])
	}
	p.chooseLane()
	return len(data)
}

// Finish says that the reply has ended, and how, and reports what was held back.
// A second Finish or Close does nothing.
func (p *Parser) Finish(stop Stop) error {
	if p.err == nil {
		p.lane.kind = noLane
		p.cur.Buf, p.cur.EOF, p.stop = p.held, true, stop
		p.run()
		if p.err == nil {
			p.err = ErrFinished
		}
	}
	if p.err == ErrFinished {
		return nil
	}
	return p.err
}

// Close is Finish with [Options.Stop], which is unknown unless set.
func (p *Parser) Close() error { return p.Finish(p.defaultStop) }

// run steps the machines until one needs more input. At the end of the input
// none does before the window is empty.
func (p *Parser) run() {
	for p.err == nil && p.step() {
	}
	if p.state >= inCompact {
		p.sendArguments()
	}
}

func (p *Parser) step() (progress bool) {
	switch p.state {
	case inLead:
		return p.lexLead()
	case inProse:
		return p.lexProse()
	case inSpan:
		return p.lexSpan()
	case inBlock, inThinking:
		return p.lexQuoted()
	case inThinkingLead:
		return p.lexThinkingLead()
	case afterCall:
		return p.lexAfterCall()
	case inCompact:
		return p.readCompact()
	case inElement:
		return p.readElement()
	case inEnvelope:
		return p.readEnvelope()
	case inObject:
		return p.readObject()
	case inPython:
		return p.readPython()
	case inBroken:
		return p.readBroken()
	}
	return p.readAfterNative()
}

// send passes an event to the callback, unless an error has stopped the parser.
func (p *Parser) send(ev Event) {
	if p.err == nil {
		p.err = p.emit(ev)
	}
}

// consume drops the window's first n bytes, which an event has accounted for.
func (p *Parser) consume(n int) {
	p.cur.Drop(n)
	p.pos = 0
}

// endedNormally reports whether the input is over and the model ended it.
func (p *Parser) endedNormally() bool { return p.cur.EOF && p.stop.normal() }
