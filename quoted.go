package toolcall

import (
	"errors"

	"github.com/toolcall/toolcall/internal/dialect"
	"github.com/toolcall/toolcall/internal/fence"
	"github.com/toolcall/toolcall/internal/scan"
)

// quote describes the open code span, code block or thinking, in which calls do not run.
type quote struct {
	fence fence.Fence
	line  fence.Line // what the run began, while its line is still being read
	// closedOnLine says that a block opened and closed on one line, whose rest is quoted too.
	closedOnLine bool

	thinking  *dialect.Row // nil if no opener was seen
	anyCloser bool
	inLead    bool
}

var spanStops = scan.NewStops("`\n")

// lexSpan reads a code span, or the first line of what may be a code block.
func (p *Parser) lexSpan() bool {
	c, q := &p.cur, &p.quote
	if p.pos = p.finder.Next(c, spanStops, p.pos); p.pos == len(c.Buf) {
		return p.pause()
	}
	if c.Buf[p.pos] == '\n' {
		if p.state = inProse; q.line != fence.NoFence && !q.closedOnLine {
			p.state, p.rescue = inBlock, watching
		}
		return true
	}
	c.Seek(p.pos)
	length := c.Skip(scan.Backtick)
	if c.Waiting() {
		return p.pause()
	}
	p.pos = c.Pos
	if q.line == fence.WithContent {
		q.closedOnLine = q.closedOnLine || length >= q.fence.Length
	} else if q.line = fence.NoFence; length == q.fence.Length {
		p.state = inProse
	}
	return true
}

// lexThinkingLead drops an opener that the model writes though the template did.
func (p *Parser) lexThinkingLead() bool {
	c := &p.cur
	if !p.skipLead() {
		return p.pause()
	}
	c.Seek(p.pos)
	found := p.set.Probe(c, p.selected&p.set.Thinking, p.tools, &p.opening)
	if c.Waiting() {
		return p.pause()
	}
	p.state, p.rescue = inThinking, watching
	if found {
		p.leadEnd = c.Base + p.pos
		return p.enter()
	}
	return true
}

// beginReasoning makes all the input one block of thinking that no text closes,
// for the reasoning that a provider sends apart.
func (p *Parser) beginReasoning() {
	p.state, p.kind, p.quote, p.rescue = inThinking, EventThinking, quote{}, watching
}

// lexQuoted reads a code block or thinking up to its closer.
func (p *Parser) lexQuoted() bool {
	c := &p.cur
	if p.stillSpeculating() {
		return p.pause()
	}
	for {
		if p.pos = p.finder.Next(c, &p.set.Stops, p.pos); p.pos == len(c.Buf) {
			return p.pauseQuoted()
		}
		c.Seek(p.pos)
		if b := c.Buf[p.pos]; p.state == inBlock && b != '`' && b != '~' && !p.set.MayOpen(c.Buf[p.pos:], p.selected) {
			p.pos++
			continue
		}
		closed := p.quoteCloser()
		switch {
		case c.Waiting():
			return p.pauseQuoted()
		case closed:
			return p.closeQuote()
		case p.rescue == watching && !p.watchForCall():
			return p.pause()
		}
		// A run is judged once, at its start.
		p.pos = c.RunEnd(p.pos)
	}
}

func (p *Parser) quoteCloser() bool {
	c, q := &p.cur, &p.quote
	switch {
	case p.state == inBlock:
		return q.fence.Mark.Has(c.Buf[p.pos]) && p.firstOnLine(p.pos) && q.fence.Closer(c) || p.set.EndsReply(c, p.selected)
	case q.thinking != nil:
		return c.MatchAny(q.thinking.Close, nil)
	}
	return q.anyCloser && p.set.ClosesThinking(c, p.selected)
}

func (p *Parser) closeQuote() bool {
	end, wasBlock := p.cur.Pos, p.state == inBlock
	p.state, p.rescue = inProse, noRescue
	if wasBlock && p.quote.fence.Mark.Has(p.cur.Buf[p.pos]) {
		p.pos = end
		return true
	}
	p.markup(end)
	p.kind, p.lineStart, p.last = EventText, true, '\n'
	if p.quote.inLead {
		p.state = inLead
	}
	return true
}

// rescue tracks the one case in which quoted calls run: the quote never closes,
// the reply ends normally, and from the first call on there are only calls.
type rescue uint8

const (
	noRescue  rescue = iota
	watching         // for the quote's first call
	holding          // the window starts at that call
	replaying        // the window is being read again, and its calls run
)

// watchForCall starts to hold the input if a call opens at pos. It reports
// false if it needs more input to tell.
func (p *Parser) watchForCall() bool {
	c := &p.cur
	c.Seek(p.pos)
	found := p.probeCall()
	if b := c.Buf[p.pos]; !found && p.state == inThinking && (b == '`' || b == '~') {
		f, line := fence.Read(c, p.firstOnLine(p.pos))
		found = line <= fence.WithContent && p.probeBlock(f, false)
	}
	switch {
	case c.Waiting():
		return false
	case !found:
	case p.isShadow || p.runeBefore(p.pos) == '`':
		p.rescue = noRescue
	default:
		p.flush()
		p.rescue, p.shadowFed = holding, 0
	}
	return true
}

// pauseQuoted is pause, except while calls are held.
func (p *Parser) pauseQuoted() bool {
	if p.rescue != holding {
		return p.pause()
	}
	if p.cur.EOF && !p.stop.normal() || !p.onlyCallsHeld() {
		p.rescue = noRescue
		return p.pause()
	}
	if !p.cur.EOF {
		return false
	}
	p.state, p.rescue, p.pos = inProse, replaying, 0
	p.lineStart, p.finder, p.unwrapped = true, scan.Finder{}, fence.Fence{}
	return true
}

// onlyCallsHeld gives the shadow, a second parser, what it has not seen of the
// window. That way held text is released as soon as it is more than calls.
func (p *Parser) onlyCallsHeld() bool {
	if p.shadow == nil {
		p.shadow = newShadow(p.config)
	}
	if p.shadowFed == 0 {
		p.shadow.Reset()
		p.shadow.state, p.shadow.leadEnd = inProse, -1
	}
	_, err := p.shadow.Write(p.cur.Buf[p.shadowFed:])
	p.shadowFed = len(p.cur.Buf)
	if p.cur.EOF {
		err = p.shadow.Finish(p.stop)
	}
	return err == nil
}

var errNotOnlyCalls = errors.New("not only calls")

func newShadow(c config) *Parser {
	c.isShadow, c.startInThinking, c.newID = true, false, nil
	shadow := &Parser{config: c}
	shadow.emit = func(ev Event) error {
		switch ev.Kind {
		case EventText, EventThinking:
			if !scan.Space.All(ev.Data()) {
				return errNotOnlyCalls
			}
		case EventFailedCall:
			// An opener that runs on to the end of the input was only mentioned.
			if shadow.cur.EOF && ev.Failed().Code != CodeStrict {
				return errNotOnlyCalls
			}
		}
		return nil
	}
	return shadow
}
