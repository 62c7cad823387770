package toolcall

import (
	"unicode/utf8"

	"github.com/toolcall/toolcall/internal/args"
	"github.com/toolcall/toolcall/internal/jsonscan"
	"github.com/toolcall/toolcall/internal/scan"
)

// A lane is a short cut for a small write that is only more of the same, as
// most tokens are. It gives the events that the machines would give, without
// entering them. Any write that does not qualify goes the long way.
type lane struct {
	kind  laneKind
	stops *scan.Stops
	// end is the size that the held input must stay below.
	end int
	// A value's lanes work on the machine's own state: how far the value is
	// written and, in quotes, its decoder.
	pos      *int
	quoted   *jsonscan.String
	topLevel bool // the value has value deltas
}

type laneKind uint8

const (
	noLane     laneKind = iota
	textLane            // text or thinking, with nothing held
	rawLane             // a string between tags
	quotedLane          // a string in quotes
	bareLane            // a string that is a bare word
	waitLane            // markup that is still undecided
)

// Past these sizes of a write, the machines' word and vector scans beat a lane's byte loops.
const maxLaneWrite, maxValueWrite = 64, 16

// quotedStops holds, for each byte that opens a string's closer, where plain text ends.
var quotedStops = [...]*scan.Stops{'"': scan.NewStops(`"\`), '\'': scan.NewStops(`'\`), '<': scan.NewStops("<")}

var bareStops = scan.NewStops(" ,<")

// chooseLane picks the lane for the next write, after the machines have run.
func (p *Parser) chooseLane() {
	c, l := &p.cur, &p.lane
	l.kind, l.end = noLane, p.maxBytes
	switch {
	case p.err != nil || len(p.held) != len(c.Buf) || p.rescue == holding || p.maxBytes < maxLaneWrite:
	case c.Short && (p.state != inCompact || p.call.phase != compactInBare):
		l.kind, l.end = waitLane, min(l.end, len(p.held)+c.Await.Bytes)
	case p.state >= inCompact:
		p.chooseValueLane()
	case len(p.held) > 0:
	case p.state == inSpan:
		l.kind, l.stops = textLane, spanStops
	case p.state == inProse && !p.unwrapped.JSON || p.state == inBlock || p.state == inThinking:
		l.kind, l.stops = textLane, &p.set.Stops
	}
}

func (p *Parser) chooseValueLane() {
	k, l := p.call, &p.lane
	if !k.args.Streaming() || !k.started || k.args.Fault.Code != args.OK {
		return
	}
	k.record.parameter, l.topLevel = k.args.Parameter()
	l.end = min(l.end, cap(p.held))
	switch {
	case p.state == inElement && k.phase == elementInValue:
		if k.raw.InText() {
			l.kind, l.stops, l.pos = rawLane, &k.row.Stops, &k.raw.Sent
		}
		return
	case p.state == inCompact && k.phase == compactInBare:
		l.kind, l.stops, l.pos = bareLane, bareStops, &k.words.bare.sent
		return
	case p.state == inCompact && k.phase == compactInQuoted:
		l.quoted, l.pos = &k.words.quoted, &p.pos
	default:
		l.quoted, l.pos = k.json.InString(), &k.json.Pos
	}
	if l.quoted != nil {
		l.kind, l.stops = quotedLane, quotedStops[l.quoted.Quote()]
	}
}

// writeText is the text lane.
func (p *Parser) writeText(data []byte) (int, error) {
	n := len(data)
	traits := p.lane.stops.Traits(data)
	last := rune(data[n-1])
	if traits&(scan.Stop|scan.Multibyte) != 0 {
		if traits&scan.Stop != 0 || scan.WholeRunes(data) < n {
			return p.write(data)
		}
		last, _ = utf8.DecodeLastRune(data)
	}
	if p.last = last; p.lineStart || traits&scan.Control != 0 {
		p.lineStart = scan.EndsAtLineStart(data, p.lineStart)
	}
	p.cur.Base += n
	if err := p.emit(newEvent(p.kind, data, nil, p.cur.Base)); err != nil {
		return n, p.stopWith(err)
	}
	return n, nil
}

// writeValue is the lanes of a value, for text that needs no escaping.
// It calls nothing before the callback, which keeps its values in registers.
func (p *Parser) writeValue(data []byte) (int, error) {
	k, n, from := p.call, len(data), len(p.held)
	out := &k.args.Out
	sent := len(*out)
	if from+n > p.lane.end || sent+n > cap(*out) || *p.lane.pos != from {
		return p.writeEscaped(data)
	}
	var traits scan.Traits
	stops, held, delta := p.lane.stops, p.held[from:from+n], (*out)[sent:sent+n]
	for i, b := range data {
		traits |= stops.Of(b)
		held[i], delta[i] = b, b
	}
	if traits != 0 {
		return p.writeEscaped(data)
	}
	p.held, *out, *p.lane.pos = p.held[:from+n], (*out)[:sent+n], from+n
	return n, p.sendDeltas(data)
}

// writeEscaped is the same lanes for any other text that cannot end the value.
func (p *Parser) writeEscaped(data []byte) (int, error) {
	k, l, from := p.call, &p.lane, len(p.held)
	traits := l.stops.Traits(data)
	if l.kind == bareLane || l.kind == rawLane && traits&scan.Stop != 0 ||
		from+len(data) > l.end || traits&scan.Multibyte != 0 && !utf8.Valid(data) {
		return p.write(data)
	}
	p.held = scan.AppendShort(p.held, data)
	var text []byte
	if l.kind == rawLane {
		p.cur.Buf = p.held
		text = k.raw.TakeCertain()
	} else if piece, next, ok := l.quoted.ReadShort(p.held, *l.pos); ok {
		text, *l.pos = piece, next
	} else {
		p.held = p.held[:from]
		return p.write(data)
	}
	if len(text) == 0 {
		return len(data), nil
	}
	if out := k.args.Out; cap(out)-len(out) < 2*maxValueWrite {
		k.args.Out = scan.Grow(out, 2*maxValueWrite)
	}
	k.args.Out = jsonscan.AppendEscaped(k.args.Out, text)
	return len(data), p.sendDeltas(text)
}

func (p *Parser) sendDeltas(text []byte) error {
	var err error
	if p.lane.topLevel {
		err = p.emit(newEvent(EventValueDelta, text, p.call.record, p.cur.Base+len(p.held)))
	}
	if k := p.call; err == nil {
		delta := k.args.Out[k.sent:]
		k.sent = len(k.args.Out)
		err = p.emit(newEvent(EventArgumentsDelta, delta, k.record, p.cur.Base+len(p.held)))
	}
	if err != nil {
		p.stopWith(err)
	}
	return err
}

// writeWaiting is the wait lane: it holds what cannot settle the open decision.
func (p *Parser) writeWaiting(data []byte) (int, error) {
	if len(p.held)+len(data) >= p.lane.end || !p.cur.Await.Take(data) {
		return p.write(data)
	}
	p.held = scan.AppendShort(p.held, data)
	return len(data), nil
}

func (p *Parser) stopWith(err error) error {
	p.err, p.lane.kind = err, noLane
	return err
}
