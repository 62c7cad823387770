package toolcall

import (
	"github.com/toolcall/toolcall/internal/scan"
)

// The phases of a Python call.
const (
	pythonStart      = iota // f(
	pythonBetween           // f(1,
	pythonInValue           // f(a=
	pythonAfterValue        // f(a=1
)

func (p *Parser) readPython() bool {
	c, k := &p.cur, p.call
	switch k.phase {
	case pythonStart:
		k.words.reset()
		k.args.BeginObject()
		k.phase = pythonBetween
	case pythonInValue:
		done, progress := p.readJSONValue()
		if done {
			k.phase = pythonAfterValue
		}
		return progress
	}
	c.Seek(p.pos)
	c.Skip(scan.Space)
	switch {
	case c.Ended():
		return p.needInput()
	case c.Byte(')'):
		return p.endWords(c.Pos)
	case k.phase == pythonBetween:
		return p.startPythonArgument()
	case c.Byte(','):
		p.pos, k.phase = c.Pos, pythonBetween
		return true
	}
	return p.failSyntax(c.Pos, "An argument is an expression, and nothing is evaluated. Write each value as a literal, such as 6, 'text' or [1, 2].")
}

func (p *Parser) startPythonArgument() bool {
	c, k := &p.cur, p.call
	start := c.Pos
	key := c.Buf[start : start+c.Skip(scan.Word)]
	c.Skip(scan.Space)
	keyed := len(key) > 0 && c.Byte('=')
	if c.Short {
		return p.needInput()
	}
	if keyed {
		p.endPositionals()
		k.args.Key(key)
		k.words.target, start = toBuilder, c.Pos
	} else if problem := p.nextPositional(); problem != "" {
		return p.failSyntax(start, problem)
	}
	k.words.start, k.phase = start, pythonInValue
	p.startJSON(start)
	return true
}
