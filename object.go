package toolcall

import (
	"bytes"

	"github.com/toolcall/toolcall/internal/args"
	"github.com/toolcall/toolcall/internal/dialect"
	"github.com/toolcall/toolcall/internal/jsonscan"
	"github.com/toolcall/toolcall/internal/scan"
)

// The phases of a call whose name is known and whose arguments are one JSON object.
const (
	objectStart    = iota // the name
	objectSawEmpty        // a native call's "{}" or null, which the real arguments may follow
	objectInJSON          // {
)

func (p *Parser) readObject() bool {
	c, k := &p.cur, p.call
	if k.phase == objectInJSON {
		done, progress := p.readJSON()
		return progress && (!done || p.endCall(p.pos))
	}
	if k.row == dialect.Native {
		return p.startNative()
	}
	c.Seek(p.pos)
	c.Skip(scan.Space)
	if c.MatchAny(k.row.Lead, nil) {
		c.Skip(scan.Space)
	}
	start := c.Pos
	isObject := c.Peek() == '{'
	isEmpty := !isObject && c.MatchAny(k.row.Close, nil)
	switch {
	case c.Waiting() || c.Short && !isObject && !isEmpty:
		return p.needInput()
	case isEmpty:
		k.args.Empty()
		return p.endCall(start)
	case !isObject:
		return p.failSyntax(start, args.WantObject)
	}
	p.startJSON(start)
	k.phase = objectInJSON
	return true
}

// startJSON points call.json at the value that starts at pos.
func (p *Parser) startJSON(pos int) {
	p.call.json.Reset(p.call.row.Syntax, pos, p.maxDepth)
}

// readJSON reads on in the value that call.json scans. Unless it is done, the
// machine returns progress.
func (p *Parser) readJSON() (done, progress bool) {
	return p.jsonStopped(p.call.args.Read(&p.call.json, p.cur.Buf))
}

func (p *Parser) jsonStopped(token jsonscan.Token) (done, progress bool) {
	k := p.call
	switch token {
	case jsonscan.Done:
		p.pos = k.json.Pos
		return true, true
	case jsonscan.More:
		return false, p.needInput()
	default:
		return false, p.failJSON(&k.json, token == jsonscan.TooDeep)
	}
}

// beginNative starts a call that a provider has taken apart. The input is then
// the text of its arguments.
func (p *Parser) beginNative(name, id string, payload []byte) error {
	if p.err == nil {
		p.beginCall(dialect.Native)
		p.call.record.started.Payload = bytes.Clone(payload)
		p.state = inObject
		p.startCall(scan.View(name), scan.View(id))
		p.nativeName = p.call.record.started.Name
	}
	return p.err
}

// nativeDone reports whether the native call, or its failure, has been sent.
func (p *Parser) nativeDone() bool { return p.state == afterNative }

// startNative waits out empty arguments, since some servers send "{}" first and
// the real ones after.
func (p *Parser) startNative() bool {
	c, k := &p.cur, p.call
	c.Seek(p.pos)
	c.Skip(scan.Space)
	start := c.Pos
	isEmpty := c.Literal("null") || c.Literal(`""`)
	if !isEmpty && c.Byte('{') {
		c.Skip(scan.Space)
		isEmpty = c.Byte('}')
	}
	switch {
	case c.Waiting():
		return false
	case isEmpty:
		p.pos, k.phase = c.Pos, objectSawEmpty
		return true
	case start < len(c.Buf):
		p.startJSON(start)
		k.phase = objectInJSON
		return true
	case k.phase != objectSawEmpty && (p.stop == StopLength || p.stop == StopFiltered):
		return p.needInput()
	}
	k.args.Empty()
	return p.endCall(start)
}

// readAfterNative reports text that follows a native call's arguments as one more failed call.
func (p *Parser) readAfterNative() bool {
	c := &p.cur
	p.consume(scan.Space.Run(c.Buf))
	if len(c.Buf) == 0 || !c.EOF {
		return false
	}
	p.beginCall(dialect.Native)
	p.call.record.started.Name = p.nativeName
	p.call.args.Fail(args.Syntax, "", "More text follows the arguments of a call. Give each call one JSON object.")
	return p.endCall(len(c.Buf))
}
