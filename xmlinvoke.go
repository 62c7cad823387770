package toolcall

import (
	"bytes"

	"github.com/toolcall/toolcall/internal/args"
	"github.com/toolcall/toolcall/internal/rawvalue"
	"github.com/toolcall/toolcall/internal/scan"
)

// The phases of an element: an invoke block, or a dialect of that shape.
const (
	elementStart     = iota // <invoke name="f">
	elementBetween          // …</parameter>
	elementInValue          // <parameter name="a">
	elementInJSON           // <invoke name="f">{
	elementAfterJSON        // <invoke name="f">{}
)

func (p *Parser) readElement() bool {
	k := p.call
	switch k.phase {
	case elementStart:
		return p.startElement()
	case elementInJSON:
		done, progress := p.readJSON()
		if done {
			k.phase = elementAfterJSON
		}
		return progress
	case elementInValue:
		switch k.raw.Read(p.endedNormally()) {
		case rawvalue.More:
			return p.needInput()
		case rawvalue.Restart:
			return p.failUnclosed(k.raw.Pos)
		}
		k.args.EndValue()
		p.pos, k.phase = k.raw.Pos, elementBetween
	}
	return p.readElementTag()
}

func (p *Parser) startElement() bool {
	c, k, o := &p.cur, p.call, &p.opening
	k.raw.Call = rawvalue.Call{Cursor: c, Row: k.row, Scope: scan.Scope{Prefix: o.Prefix, Name: o.Name}, Tools: p.tools, Args: &k.args}
	if o.SelfClosed {
		k.args.BeginObject()
		return p.endElement(p.pos)
	}
	c.Seek(p.pos)
	c.Skip(scan.Space)
	isJSON := k.row.JSONBody && c.Peek() == '{'
	c.MatchAny(k.row.Lead, nil)
	if c.Waiting() {
		return false
	}
	if p.pos = c.Pos; isJSON {
		p.startJSON(p.pos)
		k.phase = elementInJSON
		return true
	}
	k.args.BeginObject()
	k.phase = elementBetween
	return true
}

// readElementTag reads the tag that comes where a parameter may begin.
func (p *Parser) readElementTag() bool {
	c, k := &p.cur, p.call
	row, scope := k.row, &k.raw.Scope
	c.Seek(p.pos)
	c.Skip(scan.Space)
	at := c.Pos
	var tag scan.Tag
	switch {
	case c.Ended():
	case c.MatchAny(row.Close, scope):
		return !c.Waiting() && p.endElement(c.Pos)
	case k.phase == elementBetween && c.Match(row.Parameter, scope, &tag):
		return !c.Waiting() && p.startParameter(&tag, at)
	case c.Match(row.ParameterClose, scope, &tag) && !c.Waiting():
		k.args.Repairs |= args.StrayClose
		p.pos = c.Pos
		return true
	case c.MatchAny(row.WrapperClose(), nil) && !c.Waiting():
		k.args.Repairs |= args.MissingClose
		return p.endElement(p.pos)
	}
	switch {
	case c.Waiting():
		row.AwaitTag(c)
		return false
	case !c.Short:
		return p.failElementTag(at)
	}
	// Part of a closer counts as none; part of anything else was cut.
	c.Seek(at)
	if c.Ended() || c.MatchAny(row.Close, scope) || c.MatchAny(row.WrapperClose(), nil) || c.Match(row.ParameterClose, scope, &tag) || c.Short {
		if p.mayLackCloser(k.phase == elementAfterJSON) {
			return p.endElement(len(c.Buf))
		}
	}
	return p.needInput()
}

func (p *Parser) failElementTag(at int) bool {
	c, k := &p.cur, p.call
	c.Seek(at)
	var tag scan.Tag
	reopens := k.row.OpensCall(c, &k.raw.Scope, p.tools, &tag) && c.FirstOnLine(at)
	switch {
	case c.Waiting():
		return false
	case reopens:
		return p.failUnclosed(at)
	}
	return p.failSyntax(at, "Something other than a parameter or the call's closing tag stands inside the call. "+k.row.Advice())
}

// failUnclosed ends a call at the opener of the next.
func (p *Parser) failUnclosed(next int) bool {
	p.call.args.Fail(args.Syntax, "", "The call is not closed before the next one starts. End each call with its closing tag.")
	return p.endCall(next)
}

func (p *Parser) startParameter(tag *scan.Tag, at int) bool {
	c, k := &p.cur, p.call
	if !tag.Named {
		return p.failSyntax(at, `A parameter has no name. Give each one a name attribute, such as name="path".`)
	}
	k.args.Key(c.Bytes(tag.Name))
	if p.pos = c.Pos; tag.SelfClosed {
		if bytes.Contains(c.Buf[at:p.pos], []byte(" value=")) {
			k.args.FailValue(args.Ambiguous, "The value of %s is in an attribute. Write it between the parameter's opening and closing tags.")
		}
		k.args.BeginText(args.Raw)
		k.args.EndText()
		return true
	}
	k.raw.Start(tag, p.pos)
	k.phase = elementInValue
	return true
}

func (p *Parser) endElement(end int) bool {
	if p.call.phase != elementAfterJSON {
		p.call.args.End()
	}
	return p.endCall(end)
}
