package toolcall

import (
	"bytes"
	"fmt"
	"math/bits"
	"math/rand/v2"
	"strings"
	"unsafe"

	"github.com/toolcall/toolcall/internal/args"
	"github.com/toolcall/toolcall/internal/dialect"
	"github.com/toolcall/toolcall/internal/envelope"
	"github.com/toolcall/toolcall/internal/jsonscan"
	"github.com/toolcall/toolcall/internal/rawvalue"
	"github.com/toolcall/toolcall/internal/scan"
	"github.com/toolcall/toolcall/internal/schema"
)

// callState is the state inside a call. The window starts at the call's first
// byte and keeps it whole, so offsets into it stay good until the call ends.
type callState struct {
	parser *Parser
	record *callRecord
	row    *dialect.Row
	// phase is the machine's own state; each machine names its values.
	phase   uint8
	started bool // a call start was sent
	sent    int  // how much of args.Out went out as deltas

	args        args.Builder
	json        jsonscan.Scanner
	raw         rawvalue.Reader
	envelope    envelope.Reader
	speculation speculation
	words       words
}

func (p *Parser) callState() *callState {
	if p.call == nil {
		p.call = &callState{parser: p, speculation: speculation{at: -1}}
		p.call.args.Listener = p.call
	}
	return p.call
}

// enterCall hands over to the machine for the call that p.opening describes.
// What lies between pos and the call is markup.
func (p *Parser) enterCall() bool {
	o := &p.opening
	p.markup(o.Start)
	o.Rebase()
	if o.Wrapper == nil {
		o.Wrapper = p.around.wrapper
	}
	ownsCloser := o.Row.Shape == dialect.Compact || o.Row.Shape == dialect.Element
	p.around = around{row: o.Row, list: o.List, marked: !ownsCloser, wrapper: o.Wrapper}
	p.beginCall(o.Row)
	p.pos = o.Body

	name := p.cur.Bytes(o.Name)
	switch o.Row.Shape {
	case dialect.Envelopes:
		p.beginEnvelope()
		return true
	case dialect.Object:
		if o.Row == dialect.JSONMode {
			name = scan.View(p.defaultTool)
		}
		p.state = inObject
	case dialect.Compact:
		p.state = inCompact
	case dialect.Element:
		p.state = inElement
	case dialect.Python:
		p.state = inPython
	}
	p.startCall(name, p.cur.Bytes(o.ID))
	return true
}

func (p *Parser) beginCall(row *dialect.Row) {
	k := p.callState()
	k.record = &callRecord{offset: p.cur.Base}
	k.record.started.Index, k.record.started.Format = p.nextIndex, Format(row.Format)
	p.nextIndex++
	k.row, k.phase, k.started, k.sent = row, 0, false, 0
	k.json.Pos, k.raw.Pos = 0, 0
	k.args.Reset(nil, p.maxDepth)
}

// startCall looks the name up and, if it is a tool's, sends the call start.
func (p *Parser) startCall(name, id []byte) {
	k := p.call
	call := &k.record.started
	call.ID = k.record.keepID(id)
	tool, repaired := p.tools.Find(name)
	switch {
	case tool != nil:
		call.Name = tool.Name
		k.args.Reset(tool.Root, p.maxDepth)
		if repaired {
			k.args.Repairs |= args.Name
		}
	case p.tools != nil:
		call.Name = strings.ToValidUTF8(string(name), "\uFFFD")
		k.args.Fail(args.UnknownTool, "", p.unknownTool(name))
		return
	case !schema.ValidName(name):
		k.args.Fail(args.Syntax, "", fmt.Sprintf("%s is not a tool's name. A name is letters, digits and _ . : / - only.", args.Quote(name)))
		return
	default:
		call.Name = k.args.Intern(name)
	}
	p.ensureID()
	k.started = true
	p.send(newEvent(EventCallStart, nil, k.record, k.reached()))
}

func (p *Parser) unknownTool(name []byte) string {
	nearest := p.tools.Nearest(name)
	if len(nearest) == 0 {
		return fmt.Sprintf("There is no tool named %s, nor any other. Answer without one.", args.Quote(name))
	}
	return fmt.Sprintf("There is no tool named %s. The nearest names are: %s.", args.Quote(name), strings.Join(nearest, ", "))
}

func (p *Parser) ensureID() {
	r := p.call.record
	if r.started.ID == "" && p.newID != nil {
		r.started.ID = p.newID()
	}
	if r.started.ID == "" {
		r.started.ID = r.randomID()
	}
}

const (
	newIDPrefix = "call_"
	newIDLength = len(newIDPrefix) + 20
)

// keepID returns the id as a string inside the record, which saves an allocation.
// Only an empty id is ever replaced, so the string's bytes never change.
func (r *callRecord) keepID(id []byte) string {
	if len(id) > len(r.id) {
		return string(id)
	}
	return unsafe.String(&r.id[0], copy(r.id[:], id))
}

func (r *callRecord) randomID() string {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	id := append(r.id[:0], newIDPrefix...)
	for len(id) < newIDLength {
		for n, i := rand.Uint64(), 0; i < 10; n, i = n/uint64(len(letters)), i+1 {
			id = append(id, letters[n%uint64(len(letters))])
		}
	}
	return r.keepID(id)
}

// reached returns the offset in the reply up to which the call has been read.
func (k *callState) reached() int {
	return k.record.offset + max(k.parser.pos, k.json.Pos, k.raw.Pos)
}

// ValueDelta sends a piece of a top-level string.
func (k *callState) ValueDelta(parameter string, text []byte) {
	k.record.parameter = parameter
	k.parser.send(newEvent(EventValueDelta, text, k.record, k.reached()))
}

// sendArguments sends what is new of the arguments, unless the call has failed.
func (p *Parser) sendArguments() {
	k := p.call
	if out := k.args.Out; k.started && k.sent < len(out) && k.args.Fault.Code == args.OK {
		p.send(newEvent(EventArgumentsDelta, out[k.sent:], k.record, k.reached()))
		k.sent = len(out)
	}
}

var (
	repairNames = [...]Repair{
		RepairName, RepairMissingClose, RepairStrayClose, RepairUnquotedWords,
		RepairLooseJSON, RepairCoerced, RepairUnclosedBlock,
	}
	codeNames = [...]Code{
		args.Duplicate: CodeDuplicateArgument, args.Missing: CodeMissingArgument, args.Invalid: CodeInvalidArgument,
		args.Strict: CodeStrict, args.Ambiguous: CodeAmbiguous, args.Syntax: CodeSyntax,
		args.TooDeep: CodeTooDeep, args.UnknownTool: CodeUnknownTool, args.Truncated: CodeTruncated,
	}
)

// endCall sends the window up to end as a call or a failed call.
func (p *Parser) endCall(end int) bool {
	k := p.call
	b, r := &k.args, k.record
	if p.rescue == replaying {
		b.Repairs |= args.UnclosedBlock
	}
	if p.strict && b.Repairs != 0 {
		b.Fail(args.Strict, "", b.Repairs.Advice())
	}
	p.pos, k.json.Pos, k.raw.Pos = end, 0, 0
	p.ensureID()
	if fault := &b.Fault; fault.Code == args.OK {
		p.sendArguments()
		r.done = r.started
		if k.row.Shape == dialect.Envelopes && len(k.envelope.ID) > 0 && string(k.envelope.ID) != r.done.ID {
			r.done.ID = string(k.envelope.ID)
		}
		r.done.Arguments, r.done.Repairs = bytes.Clone(b.Out), namedRepairs(b.Repairs)
		p.send(newEvent(EventCall, nil, r, k.reached()))
	} else {
		r.err = &CallError{
			Index: r.started.Index, ID: r.started.ID, Code: codeNames[fault.Code], Message: fault.Message,
			Tool: r.started.Name, Parameter: fault.Parameter, Offset: r.offset, Raw: string(p.cur.Buf[:end]),
		}
		p.send(newEvent(EventFailedCall, nil, r, k.reached()))
	}
	p.consume(end)
	k.record, k.started = nil, false
	p.lineStart, p.last = true, '\n'
	switch {
	case k.row == dialect.Native:
		p.state = afterNative
	case k.row.Shape == dialect.Compact && !p.insideMarkup():
		p.state = inProse
	default:
		p.state = afterCall
	}
	return true
}

func namedRepairs(set args.Repairs) []Repair {
	names := make([]Repair, 0, bits.OnesCount8(uint8(set)))
	for ; set != 0; set &= set - 1 {
		names = append(names, repairNames[bits.TrailingZeros8(uint8(set))])
	}
	return names
}
