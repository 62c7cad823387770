// Package envelope reads the JSON object that names a tool and holds its
// arguments, and decides whether an object is one.
package envelope

import (
	"strings"

	"github.com/toolcall/toolcall/internal/jsonscan"
	"github.com/toolcall/toolcall/internal/scan"
	"github.com/toolcall/toolcall/internal/schema"
)

// A Step is something that a Reader found.
type Step uint8

// The steps. End, Invalid and TooDeep repeat.
const (
	More      Step = iota
	Name           // Reader.Name is known
	Arguments      // the arguments start at Reader.ArgumentsAt
	Foreign        // a key, or a value's type, that envelopes do not have
	End
	Invalid
	TooDeep
)

type role uint8

const (
	foreign role = iota
	name
	function // a name, or an object round the name and arguments
	arguments
	id
	ignored
)

type key struct {
	text string
	role role
}

var keys = [...]key{
	{"name", name}, {"arguments", arguments}, {"id", id}, {"type", ignored}, {"function", function},
	{"tool", name}, {"tool_name", name}, {"action", name},
	{"parameters", arguments}, {"args", arguments}, {"params", arguments}, {"input", arguments}, {"action_input", arguments},
}

// A Reader reads one envelope. Its offsets count from the opening brace.
type Reader struct {
	JSON     jsonscan.Scanner
	Name, ID []byte
	found
}

// found is what a Reset clears.
type found struct {
	HasName bool
	// ArgumentsAt is 0 until the arguments' first byte is seen.
	ArgumentsAt int
	// HasForeign says that some key is none of an envelope's.
	HasForeign bool
	// Definition says that there is a description, as in a tool's definition.
	Definition bool
	// Repeated is the name's or the arguments' key, if it came twice.
	Repeated string

	depth     int // where the envelope's keys are: 1, or 2 inside "function"
	role      role
	awaiting  bool // a key has been read and its value has not begun
	seen      uint16
	notObject bool // the arguments are no object, nor a string that may hold one
	sawText   bool
	asked     bool
	verdict   Verdict
}

// Reset starts on an envelope whose arguments may nest maxDepth deep.
func (r *Reader) Reset(maxDepth int) {
	r.JSON.Reset(jsonscan.Syntax{}, 0, maxDepth+2)
	r.Name, r.ID, r.found = r.Name[:0], r.ID[:0], found{depth: 1}
}

// SkipArguments goes on after arguments that the caller read, up to end.
func (r *Reader) SkipArguments(end int) {
	if r.JSON.Pos == r.ArgumentsAt {
		r.JSON.SkipValue(end)
	}
}

// LacksLastBrace reports, after More or Invalid, whether a closing brace there would
// have completed the envelope.
func (r *Reader) LacksLastBrace() bool {
	return r.JSON.Depth() == 1 && r.JSON.AfterValue()
}

// Next reads on to the next step.
func (r *Reader) Next(buf []byte) Step {
	s := &r.JSON
	for {
		if r.awaiting && r.role == arguments && s.AtValue(buf) {
			r.awaiting, r.ArgumentsAt = false, s.Pos
			r.notObject = strings.IndexByte(`{"'nN`, buf[s.Pos]) < 0
			return Arguments
		}
		depth := s.Depth()
		token := s.Next(buf)
		switch token {
		case jsonscan.More:
			return More
		case jsonscan.Done:
			return End
		case jsonscan.Invalid:
			return Invalid
		case jsonscan.TooDeep:
			return TooDeep
		}
		if depth == r.depth {
			if step := r.member(token); step != More {
				return step
			}
		}
	}
}

// member follows a token at the level of the envelope's keys.
func (r *Reader) member(token jsonscan.Token) Step {
	text := r.JSON.Text
	r.awaiting = false
	switch token {
	case jsonscan.Key:
		return r.key(text)
	case jsonscan.EndObject:
		r.depth = 1
	case jsonscan.BeginString:
	case jsonscan.StringPart, jsonscan.EndString:
		switch r.role {
		case name, function:
			r.Name = append(r.Name, text...)
			if token == jsonscan.EndString {
				r.HasName = true
				return Name
			}
		case id:
			r.ID = append(r.ID, text...)
		case arguments:
			if text = scan.Space.Trim(text); len(text) > 0 && !r.sawText {
				r.sawText, r.notObject = true, text[0] != '{'
			}
		}
	default:
		switch {
		case r.role == function && token == jsonscan.BeginObject && r.depth == 1:
			r.depth = 2
		case r.role == id && token == jsonscan.Literal && string(text) != "null":
			r.ID = append(r.ID, text...)
		case r.role == name || r.role == function:
			r.HasForeign = true
			return Foreign
		}
	}
	return More
}

func (r *Reader) key(text []byte) Step {
	r.role, r.awaiting = foreign, true
	for i, k := range keys {
		if k.text != string(text) {
			continue
		}
		taken := k.role == arguments && r.ArgumentsAt > 0 || (k.role == name || k.role == function) && r.HasName
		switch {
		case taken && r.seen>>i&1 != 0:
			r.Repeated = k.text
		case k.role == id && len(r.ID) > 0:
			r.role = ignored
		case !taken:
			r.role = k.role
			r.seen |= 1 << i
		}
		break
	}
	if r.role != foreign {
		return More
	}
	r.HasForeign = true
	r.Definition = r.Definition || string(text) == "description"
	return Foreign
}

// A Place is where an object stands, which sets how readily it is a call.
type Place uint8

// The places.
const (
	Alone    Place = iota // in a JSON block, or opening the reply
	Listed                // the same, as the first item of an array
	Labelled              // under a tool label: any object with a name
	Marked                // after a dialect's marker, or a call in the same array: any object, without asking Decide
)

// A Verdict says whether an object is a call.
type Verdict uint8

// The verdicts.
const (
	Undecided Verdict = iota
	Call
	Text
)

// Decide reads until the object commits as a call or is ruled out.
func (r *Reader) Decide(buf []byte, place Place, tools *schema.Set) Verdict {
	for r.asked = true; r.verdict == Undecided; {
		step := r.Next(buf)
		switch {
		case place == Labelled && step == Name:
			r.verdict = Call
		case place == Labelled && step >= End:
			r.verdict = Text
		case place != Labelled:
			r.verdict = r.judge(buf, step, place, tools)
		}
		if step == More {
			break
		}
	}
	return r.verdict
}

// Committed reports whether Decide found a call.
func (r *Reader) Committed() bool { return r.verdict == Call }

// Reread returns how much of the object was read in vain. It does not depend on
// how the input was split: an object is ruled out at the start of a token.
func (r *Reader) Reread() int {
	switch {
	case r.verdict == Text:
		return r.JSON.Start
	case r.verdict == Undecided && r.asked:
		return r.JSON.Pos
	}
	return 0
}

func (r *Reader) judge(buf []byte, step Step, place Place, tools *schema.Set) Verdict {
	hasArguments := r.ArgumentsAt > 0
	if step == Invalid && r.LacksLastBrace() && (scan.Backtick | scan.Tilde).Has(buf[r.JSON.Pos]) {
		step = End
	}
	switch step {
	case More:
		return r.judgePartial(buf)
	case Name, Arguments:
		tool, _ := tools.Find(r.Name)
		switch {
		case step == Name && tool == nil && (tools != nil || !schema.ValidName(r.Name)):
			return Text
		case r.HasName && hasArguments && tool != nil:
			return Call
		}
		return Undecided
	case End:
		tool, _ := tools.Find(r.Name)
		if tools == nil && r.HasName && hasArguments && !r.notObject ||
			tool != nil && place == Alone && (tool.Root == nil || len(tool.Root.Required) == 0) {
			return Call
		}
	}
	return Text
}

// judgePartial rules a call out as soon as an unfinished key or name can.
func (r *Reader) judgePartial(buf []byte) Verdict {
	if r.JSON.Depth() != r.depth {
		return Undecided
	}
	if !r.HasName && (len(r.Name) > scan.MaxName || !scan.Name.All(r.Name)) {
		return Text
	}
	partial := r.JSON.PartialKey(buf)
	for _, k := range keys {
		if len(partial) <= len(k.text) && string(partial) == k.text[:len(partial)] {
			return Undecided
		}
	}
	return Text
}
