package toolcall

import (
	"fmt"
	"unicode/utf8"

	"github.com/toolcall/toolcall/internal/args"
	"github.com/toolcall/toolcall/internal/dialect"
	"github.com/toolcall/toolcall/internal/jsonscan"
	"github.com/toolcall/toolcall/internal/scan"
)

// needInput waits for more of a call. If the input is over, the call is cut.
func (p *Parser) needInput() bool {
	if !p.cur.EOF {
		return false
	}
	b := &p.call.args
	b.Fail(args.Truncated, b.Path(), p.cutMessage())
	return p.endCall(len(p.cur.Buf))
}

// cutMessage tells a reply that was cut short from one in which the model left
// something open, since a shorter call would not mend that.
func (p *Parser) cutMessage() string {
	k := p.call
	if !p.stop.normal() || k.row == dialect.Native {
		return "The reply ended before the call did. Write the whole call again; if it is very long, split the work into several calls."
	}
	open := "the call"
	if path := k.args.Path(); path != "" {
		open = "the value of " + args.Quote([]byte(path))
	}
	advice := `Close every quote and bracket, and write a backslash in quotes as \\.`
	if p.state == inElement && k.phase != elementInJSON {
		advice = k.row.Advice() + " Then close the call."
	}
	return fmt.Sprintf("The reply ended inside %s. Write the whole call again. %s", open, advice)
}

// mayLackCloser reports, at the end of the input, whether a call that lacks only
// its closer runs: a stop sequence eats the closer, but so does a token limit.
func (p *Parser) mayLackCloser(wholeObject bool) bool {
	if !p.stop.normal() && (p.stop != StopUnknown || !wholeObject) {
		return false
	}
	p.call.args.Repairs |= args.MissingClose
	return true
}

// failSyntax gives up on the call's structure at pos.
func (p *Parser) failSyntax(pos int, message string) bool {
	p.call.args.Fail(args.Syntax, "", message)
	p.state, p.pos = inBroken, pos
	return true
}

// failJSON gives up on a call in which a scanner met Invalid or TooDeep.
func (p *Parser) failJSON(s *jsonscan.Scanner, tooDeep bool) bool {
	b := &p.call.args
	if tooDeep {
		b.FailTooDeep()
	}
	notation := "JSON"
	if p.call.row.Shape == dialect.Python {
		notation = "Python literal"
	}
	// Only what came before the fault is certain to have arrived.
	const context = 24
	before := scan.Space.Trim(p.cur.Buf[max(0, s.Pos-context):s.Pos])
	for len(before) > 0 && !utf8.RuneStart(before[0]) {
		before = before[1:]
	}
	b.Fail(args.Syntax, b.Path(), fmt.Sprintf("The %s is not valid: after %s there must be %s.", notation, args.Quote(before), s.Expected))
	p.state, p.pos = inBroken, s.Pos
	return true
}

// readBroken ends a call whose structure is lost at its next closer, or where
// the next call of its kind starts.
func (p *Parser) readBroken() bool {
	c, k := &p.cur, p.call
	scope := &k.raw.Scope
	stops := &k.row.Stops
	if k.row.Format == dialect.JSON.Format {
		stops = &p.set.Stops
	}
	for {
		if p.pos = p.finder.Next(c, stops, p.pos); p.pos == len(c.Buf) {
			return c.EOF && p.endCall(p.pos)
		}
		c.Seek(p.pos)
		end := -1
		switch {
		case c.MatchAny(k.row.Close, scope):
			end = c.Pos
		case k.row.Format == dialect.JSON.Format:
			if p.unwrapped.Closer(c) {
				end = p.pos
			}
		case (k.row.Endless || c.FirstOnLine(p.pos)) && p.pos > 0 && k.row.Reopens(c, scope, p.tools):
			end = p.pos
		}
		if c.Waiting() {
			return false
		}
		if end >= 0 {
			p.around.list, p.around.marked = dialect.NoList, false
			return p.endCall(end)
		}
		// A run is judged once, at its start.
		p.pos = c.RunEnd(p.pos)
	}
}
