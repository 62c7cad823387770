package toolcall

import (
	"unicode"
	"unicode/utf8"

	"github.com/toolcall/toolcall/internal/dialect"
	"github.com/toolcall/toolcall/internal/fence"
	"github.com/toolcall/toolcall/internal/scan"
)

// lexer is the state outside a call. The window up to pos is text or thinking
// that has not been sent yet.
type lexer struct {
	kind Kind // EventText or EventThinking
	// lineStart and last describe what came before the window. A call and
	// thinking count as a line's end.
	lineStart bool
	last      rune
	leadEnd   int // the offset of the reply's first byte that is no whitespace or thinking

	finder  scan.Finder
	opening dialect.Opening
	quote   quote
	// unwrapped is the code block whose calls run, if one is open.
	unwrapped fence.Fence
	around    around

	rescue    rescue
	shadow    *Parser
	shadowFed int
}

const byteOrderMark = "\uFEFF"

// skipLead passes the whitespace that opens a reply, and reports whether something follows.
func (p *Parser) skipLead() bool {
	c := &p.cur
	if c.Base == 0 && p.pos == 0 {
		if c.Seek(0); c.Literal(byteOrderMark) {
			p.pos = c.Pos
			p.flush()
			p.lineStart, p.last = true, '\n'
		}
	}
	p.pos += scan.Space.Run(c.Buf[p.pos:])
	return p.pos < len(c.Buf)
}

// lexLead looks for what is a call only where it opens the reply.
func (p *Parser) lexLead() bool {
	c := &p.cur
	if c.Base == 0 && p.pos == 0 && p.selected&p.set.Harmony != 0 {
		// The reply may start inside a header, whose first space is then markup.
		if c.Seek(0); p.set.ProbeHeader(c, &p.opening) && !c.Waiting() {
			p.leadEnd = 0
			return p.enter()
		} else if c.Waiting() {
			return false
		}
	}
	if !p.skipLead() || p.stillSpeculating() {
		return p.pause()
	}
	p.leadEnd = c.Base + p.pos
	c.Seek(p.pos)
	found := p.set.ProbeLead(c, p.selected, p.tools, &p.opening) || p.probeJSON(false)
	switch {
	case c.Waiting():
		return p.pause()
	case found:
		return p.enter()
	}
	p.pos = p.resumeAfterBareJSON()
	p.state = inProse
	return true
}

// lexProse skips to the next byte that may open something, and judges it.
func (p *Parser) lexProse() bool {
	c := &p.cur
	stops := &p.set.Stops
	if p.unwrapped.JSON {
		stops = &p.set.BraceStops
	}
	if p.stillSpeculating() {
		return p.pause()
	}
	for {
		if p.pos = p.finder.Next(c, stops, p.pos); p.pos == len(c.Buf) {
			return p.pause()
		}
		if next := p.skipHarmless(); next > p.pos {
			p.pos = next
			continue
		}
		selected := p.selected
		if !p.firstOnLine(p.pos) {
			selected &^= p.set.Thinking
		}
		c.Seek(p.pos)
		b := c.Buf[p.pos]
		found := p.set.Probe(c, selected, p.tools, &p.opening) ||
			b == '{' && p.unwrapped.JSON && p.runeBefore(p.pos) == '\n' && p.probeJSON(p.unwrapped.Tool)
		switch {
		case c.Waiting():
			return p.pause()
		case found:
			return p.enter()
		case p.cutWhileUndecided():
		case b == '`' || b == '~':
			return p.lexRun(b)
		default:
			p.pos++
		}
	}
}

// skipHarmless returns the end of what plainly opens nothing at pos: a near miss,
// or a short code span. Markdown is full of both.
func (p *Parser) skipHarmless() int {
	buf, pos := p.cur.Buf, p.pos
	switch {
	case p.set.MayOpen(buf[pos:], p.selected) || buf[pos] == '{':
		return pos
	case buf[pos] != '`' && buf[pos] != '~':
		return pos + 1
	case buf[pos+1] == buf[pos]:
		return pos
	case buf[pos] == '~':
		return pos + 1
	case pos > 0 && (buf[pos-1] == ' ' || buf[pos-1] == '('):
		return pos + fence.ShortSpan(buf[pos:])
	}
	return pos
}

// cutWhileUndecided makes the rest of the input text if its end may have cut an
// opener short. Reading it again could run a call that the opener only quoted.
func (p *Parser) cutWhileUndecided() bool {
	if !p.cur.Short || p.stop.normal() {
		return false
	}
	p.pos = len(p.cur.Buf)
	return true
}

// lexRun judges a run of backticks or tildes: it may close the unwrapped block,
// or open a block or a span.
func (p *Parser) lexRun(mark byte) bool {
	c := &p.cur
	first := p.firstOnLine(p.pos)
	if mark == '~' && !first {
		p.pos++
		return true
	}
	c.Seek(p.pos)
	if first && p.unwrapped.Closer(c) && !c.Waiting() {
		p.unwrapped = fence.Fence{}
		p.markup(c.Pos)
		return true
	}
	c.Pos = p.pos
	f, line := fence.Read(c, first)
	found := line <= fence.WithContent && p.probeBlock(f, c.Base+p.pos == p.leadEnd)
	switch {
	case c.Waiting():
		return p.pause()
	case found:
		p.unwrapped = f
		return p.enter()
	case line <= fence.WithContent && p.cutWhileUndecided():
		return true
	case line == fence.LabelOnly || line != fence.NoFence && mark == '~':
		// A block that closes within the window needs no watching for calls.
		if c.Seek(p.pos + f.Length); f.SkipBlock(c) {
			p.pos = c.Pos
			return true
		}
		p.state, p.rescue = inBlock, watching
	case line != fence.NoFence || mark == '`' && !followsLetter(p.runeBefore(p.pos)):
		p.state = inSpan
	}
	p.quote = quote{fence: f, line: line}
	p.pos += f.Length
	return true
}

// followsLetter reports whether a backtick after r is an apostrophe. Scripts
// past Cyrillic do not count: many put no space before a code span.
func followsLetter(r rune) bool {
	const pastCyrillic = 0x530
	return r < pastCyrillic && (unicode.IsLetter(r) || unicode.IsDigit(r))
}

// probeBlock reports whether the content of a code block begins with a call that runs.
func (p *Parser) probeBlock(f fence.Fence, opensReply bool) bool {
	c := &p.cur
	if !f.JSON && !opensReply && !p.unwrap {
		return false
	}
	c.Skip(scan.Space)
	if (f.Tool || opensReply || p.unwrap) && p.probeCall() {
		return true
	}
	return f.JSON && p.probeJSON(f.Tool)
}

// probeCall reports whether a tagged call commits at the cursor.
func (p *Parser) probeCall() bool {
	start := p.cur.Pos
	if p.set.Probe(&p.cur, p.selected&p.set.Calls, p.tools, &p.opening) && p.opening.Row.IsCall() {
		return true
	}
	p.cur.Pos = start
	return false
}

// enter hands over to what opened at pos.
func (p *Parser) enter() bool {
	o := &p.opening
	if o.Row.IsCall() {
		return p.enterCall()
	}
	inLeadStill := p.cur.Base+p.pos == p.leadEnd
	p.markup(o.Body)
	p.lineStart, p.last = true, '\n'
	switch {
	case o.Row.Shape == dialect.Thinking:
		p.state, p.kind, p.rescue = inThinking, EventThinking, watching
		p.quote = quote{thinking: o.Row, inLead: inLeadStill}
	case inLeadStill:
		p.state = inLead
	}
	return true
}

// pause sends what is certain, and waits for more input.
func (p *Parser) pause() bool {
	p.flush()
	return false
}

// flush sends the window up to pos as text or thinking.
func (p *Parser) flush() { p.sendSpan(p.kind, p.pos) }

// markup sends the pending text, and the window from there up to end as markup.
func (p *Parser) markup(end int) {
	end -= p.pos
	p.flush()
	p.sendSpan(EventMarkup, end)
}

func (p *Parser) sendSpan(kind Kind, end int) {
	if end == 0 {
		return
	}
	p.lineStart, p.last = p.firstOnLine(end), p.runeBefore(end)
	p.send(newEvent(kind, p.cur.Buf[:end], nil, p.cur.Base+end))
	p.consume(end)
}

func (p *Parser) firstOnLine(pos int) bool {
	if pos = p.cur.BlanksBefore(pos); pos == 0 {
		return p.lineStart
	}
	return p.cur.Buf[pos-1] == '\n'
}

func (p *Parser) runeBefore(pos int) rune {
	if pos == 0 {
		return p.last
	}
	r, _ := utf8.DecodeLastRune(p.cur.Buf[:pos])
	return r
}
