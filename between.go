package toolcall

import (
	"github.com/toolcall/toolcall/internal/dialect"
	"github.com/toolcall/toolcall/internal/fence"
	"github.com/toolcall/toolcall/internal/scan"
)

// around is the markup that is open round the latest call, from the inside out.
type around struct {
	row     *dialect.Row
	list    dialect.List
	marked  bool // the row's own closer has not come yet
	wrapper *dialect.Wrapper
}

// insideMarkup reports whether whitespace after a call is markup.
func (p *Parser) insideMarkup() bool {
	a := &p.around
	return a.list != dialect.NoList || a.marked && !a.row.Endless || a.wrapper != nil || p.unwrapped.IsOpen()
}

// lexAfterCall reads the closers and further calls that follow a call. Anything
// else ends the markup round it, and is prose.
func (p *Parser) lexAfterCall() bool {
	c := &p.cur
	if p.stillSpeculating() {
		return false
	}
	inside := p.insideMarkup()
	c.Seek(0)
	c.Skip(scan.Space)
	next := c.Pos

	after, unwrapped := p.around, p.unwrapped
	closed := after.closer(c, &unwrapped)
	cutCloser := c.Short
	sibling := !closed && p.probeSibling(next)
	other := false
	if !closed && !sibling && inside {
		c.Pos = next
		other = p.probeCall()
	}
	switch {
	case c.Waiting():
		return false
	case closed:
		p.around, p.unwrapped = after, unwrapped
		p.markup(c.Pos)
		p.lineStart, p.last = true, '\n'
		return true
	case sibling || other:
		if !inside {
			p.pos = next
		}
		return p.enterCall()
	case cutCloser && inside:
		p.markup(len(c.Buf))
	default:
		p.cutWhileUndecided()
	}
	p.around, p.state = around{}, inProse
	return true
}

// closer passes the closer of anything that is open, and with it closes all
// that is inside.
func (a *around) closer(c *scan.Cursor, unwrapped *fence.Fence) bool {
	start := c.Pos
	switch a.list {
	case dialect.Array, dialect.KeyedList:
		if dialect.SkipComments(c); c.Byte(',') {
			dialect.SkipComments(c)
		}
		if c.Byte(']') {
			if a.list == dialect.KeyedList {
				a.list = dialect.AfterList
			} else {
				a.list = dialect.NoList
			}
			return true
		}
		c.Pos = start
	case dialect.AfterList:
		if c.Byte('}') {
			a.list = dialect.NoList
			return true
		}
	}
	switch {
	case a.marked && (c.MatchAny(a.row.Close, nil) || trail(c, a.row)):
		a.list, a.marked = dialect.NoList, false
	case c.MatchAny(a.row.WrapperClose(), nil), a.wrapper != nil && c.MatchAny(a.wrapper.Close, nil):
		*a = around{row: dialect.None}
	case unwrapped.Run(c) && !scan.Alnum.Has(c.Peek()): // a label would open the next block
		*a, *unwrapped = around{row: dialect.None}, fence.Fence{}
	default:
		c.Pos = start
		return false
	}
	return true
}

// trail passes the fence that closes a call's arguments. A label would open the next block.
func trail(c *scan.Cursor, row *dialect.Row) bool {
	start := c.Pos
	var tag scan.Tag
	if c.Match(row.Trail, nil, &tag) && !(scan.Alnum | scan.Backtick).Has(c.Peek()) {
		return true
	}
	c.Pos = start
	return false
}

// probeSibling reports whether another envelope or Python call, which needs no
// opener of its own, commits at pos.
func (p *Parser) probeSibling(pos int) bool {
	c, a, o := &p.cur, &p.around, &p.opening
	listed := a.list == dialect.Array || a.list == dialect.KeyedList
	if a.row.Shape == dialect.Element && !p.unwrapped.JSON {
		return false
	}
	c.Pos = pos
	loose := listed && dialect.SkipComments(c)
	if c.Byte(',') || c.Byte(';') {
		c.Skip(scan.Space)
		loose = listed && dialect.SkipComments(c) || loose
	}
	*o = dialect.Opening{Row: a.row, List: a.list, Loose: loose}
	switch {
	case a.row.Shape == dialect.Python:
		return (listed || a.marked && !a.row.Endless) && o.PythonCall(c)
	case a.row.Shape == dialect.Envelopes && (listed || a.marked && !a.row.Endless):
		if !listed {
			o.List, o.Loose = dialect.OpenList(c)
		}
		o.Start, o.Body = c.Pos, c.Pos
		return c.Peek() == '{'
	case a.row.Shape == dialect.Envelopes && a.marked && a.row != dialect.JSON:
		return p.probeEnvelopes(a.row, true)
	case p.unwrapped.JSON, a.marked && a.row.Format == dialect.JSON.Format:
		return p.probeJSON(p.unwrapped.Tool)
	}
	return false
}
