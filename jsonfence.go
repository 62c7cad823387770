package toolcall

import (
	"fmt"

	"github.com/toolcall/toolcall/internal/args"
	"github.com/toolcall/toolcall/internal/dialect"
	"github.com/toolcall/toolcall/internal/envelope"
	"github.com/toolcall/toolcall/internal/scan"
)

// speculation tracks the JSON object that may be an envelope. Unlike a tag, it
// can stay undecided for long, so it is read once, as it arrives.
type speculation struct {
	at        int // the object's offset in the reply
	place     envelope.Place
	undecided bool
	refused   bool
	// reread counts the bytes that were read as JSON and then again as text.
	reread, farthest int
}

// probeJSON reports whether a call in the format json commits at the cursor.
func (p *Parser) probeJSON(toolLabel bool) bool {
	c := &p.cur
	switch {
	case p.selected&dialect.JSONBit == 0:
		return false
	case p.defaultTool != "" && c.Peek() == '{':
		p.opening = dialect.Opening{Row: dialect.JSONMode, Start: c.Pos, Body: c.Pos}
		return true
	}
	return p.probeEnvelopes(dialect.JSON, toolLabel)
}

// probeEnvelopes reports whether an envelope, or a list's first, commits at the cursor.
func (p *Parser) probeEnvelopes(row *dialect.Row, labelled bool) bool {
	c := &p.cur
	if b := c.Peek(); b != '{' && b != '[' {
		return false
	}
	list, loose := dialect.OpenList(c)
	if c.Peek() != '{' || c.Waiting() {
		return false
	}
	place := envelope.Alone
	if labelled {
		place = envelope.Labelled
	} else if list != dialect.NoList {
		place = envelope.Listed
	}
	if !p.speculateAt(c.Pos, place) {
		return false
	}
	verdict := p.speculate()
	if verdict == envelope.Undecided {
		c.Stall(scan.Await{})
	}
	p.opening = dialect.Opening{Row: row, Start: c.Pos, Body: c.Pos, List: list, Loose: loose}
	return verdict == envelope.Call
}

// speculateAt points the envelope reader at the object at pos. It refuses once
// objects that swallow their own closing fences have had the input read several
// times over, which keeps the time linear.
func (p *Parser) speculateAt(pos int, place envelope.Place) bool {
	const times, allowance = 4, 64 << 10
	k := p.callState()
	s, at := &k.speculation, p.cur.Base+pos
	if s.at != at || s.place != place {
		if s.at >= 0 && !s.refused {
			read := k.envelope.Reread()
			s.reread, s.farthest = s.reread+read, max(s.farthest, s.at+read)
		}
		s.at, s.place, s.undecided = at, place, false
		s.refused = place != envelope.Marked && s.reread > times*max(s.farthest, at)+allowance
		k.envelope.Reset(p.maxDepth)
	}
	return !s.refused
}

func (p *Parser) speculate() envelope.Verdict {
	k := p.call
	s := &k.speculation
	verdict := k.envelope.Decide(p.cur.Buf[s.at-p.cur.Base:], s.place, p.tools)
	s.undecided = verdict == envelope.Undecided && !p.cur.EOF
	return verdict
}

// stillSpeculating reads on in an undecided object without first matching again
// all that leads up to it.
func (p *Parser) stillSpeculating() bool {
	if p.call == nil || !p.call.speculation.undecided {
		return false
	}
	p.speculate()
	if s := &p.call.envelope.JSON; s.Depth() > 1 && s.InString() != nil && p.call.speculation.undecided {
		p.cur.AwaitQuote()
	}
	return p.call.speculation.undecided
}

// resumeAfterBareJSON returns where prose goes on after the reply's first bytes
// proved to be no call. What was read as JSON is not searched for openers.
func (p *Parser) resumeAfterBareJSON() int {
	c := &p.cur
	if p.call == nil || p.call.speculation.at < c.Base+p.pos {
		return p.pos
	}
	return min(p.call.speculation.at-c.Base+p.call.envelope.Reread(), len(c.Buf))
}

// The phases of an envelope.
const (
	envelopeStart     = iota // {
	envelopeNamed            // {"name":"f"
	envelopeArguments        // {"name":"f","arguments":
	envelopeRest             // {"name":"f","arguments":{}
)

func (p *Parser) beginEnvelope() {
	if p.call.speculation.at != p.cur.Base || !p.call.envelope.Committed() {
		p.speculateAt(0, envelope.Marked)
	}
	p.state = inEnvelope
}

// readEnvelope reads on from where the envelope committed. Arguments that came
// before that are read a second time, now with their schema.
func (p *Parser) readEnvelope() bool {
	c, k := &p.cur, p.call
	e := &k.envelope
	if k.phase == envelopeStart && e.HasName {
		p.pos, k.phase = e.JSON.Pos, envelopeNamed
		p.startCall(e.Name, e.ID)
	}
	if k.phase == envelopeNamed && e.ArgumentsAt > 0 {
		p.startJSON(e.ArgumentsAt)
		k.phase = envelopeArguments
	}
	if k.phase == envelopeArguments {
		if done, progress := p.readJSON(); !done {
			return progress
		}
		e.SkipArguments(k.json.Pos)
		k.phase = envelopeRest
	}
	switch step := e.Next(c.Buf); step {
	case envelope.More:
		return p.endCutEnvelope()
	case envelope.End:
		return p.endEnvelope(e.JSON.Pos)
	case envelope.Invalid, envelope.TooDeep:
		c.Seek(e.JSON.Pos)
		closes := step == envelope.Invalid && e.LacksLastBrace() && (c.MatchAny(k.row.Close, nil) || p.unwrapped.Run(c))
		switch {
		case c.Waiting() || c.Short && !closes:
			return p.endCutEnvelope()
		case !closes:
			return p.failJSON(&e.JSON, step == envelope.TooDeep)
		}
		k.args.Repairs |= args.MissingClose
		return p.endEnvelope(e.JSON.Pos)
	}
	return true
}

// endCutEnvelope is needInput, but a normal end stands for the closer that a
// stop sequence ate, and so for a last brace that is missing before it.
func (p *Parser) endCutEnvelope() bool {
	if e := &p.call.envelope; p.cur.EOF && e.ArgumentsAt > 0 && e.LacksLastBrace() && p.mayLackCloser(false) {
		return p.endEnvelope(len(p.cur.Buf))
	}
	return p.needInput()
}

func (p *Parser) endEnvelope(end int) bool {
	b, e := &p.call.args, &p.call.envelope
	const shape = `Write a call as {"name": "…", "arguments": {…}}.`
	switch {
	case !e.HasName:
		b.Fail(args.Syntax, "", "The object names no tool. "+shape)
	case e.ArgumentsAt == 0 && e.HasForeign:
		b.Fail(args.Syntax, "", `The arguments are not under the key "arguments". `+shape)
	case e.Definition:
		b.Fail(args.Ambiguous, "", `With a "description", this looks like a tool's definition. `+shape)
	case e.Repeated != "":
		b.Fail(args.Ambiguous, "", fmt.Sprintf("The key %q is given twice. Write one object for each call.", e.Repeated))
	case e.ArgumentsAt == 0:
		b.Empty()
	}
	if e.JSON.Loose || p.opening.Loose {
		b.Repairs |= args.LooseJSON
	}
	return p.endCall(end)
}
