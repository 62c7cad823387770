// Package dialect is the table of spellings: each way to open a call is a row
// that names one of a few shapes, and the parser has one machine a shape.
package dialect

import (
	"github.com/toolcall/toolcall/internal/jsonscan"
	"github.com/toolcall/toolcall/internal/scan"
)

// A Shape says what follows a row's opener.
type Shape uint8

// The shapes. The first five are calls.
const (
	Compact   Shape = iota // positional values and key=value pairs
	Element                // named raw values
	Envelopes              // JSON objects that hold a name and arguments
	Object                 // the arguments as one JSON object
	Python                 // calls as Python writes them

	Wrapping // another row's opener
	Header   // the rest of a harmony message's header
	Thinking // thinking, up to a closer
	Markup   // nothing: the opener stands alone
)

// A Row is one spelling.
type Row struct {
	Format string
	Shape  Shape
	Open   scan.Pattern
	Close  []scan.Pattern
	// Wrapper may stand round this row's calls. On a Wrapping row it is what opens.
	Wrapper *Wrapper
	// Lead may stand between the opener and the arguments.
	Lead []scan.Pattern
	// Trail closes the Lead where the closer is missing.
	Trail scan.Pattern
	// Endless says that the model usually writes no closer.
	Endless bool
	// Certain says that the opener commits whatever follows.
	Certain bool

	// NameInID says that the name is part of the id, as in functions.name:0.
	NameInID bool
	Syntax   jsonscan.Syntax

	// The rest is for elements.
	Parameter, ParameterClose scan.Pattern
	// Signs show that a parameter was meant, however the rest of it is spelled.
	Signs []scan.Pattern
	// Sample is a parameter as a message shows it.
	Sample string
	// Keyed says that a parameter's name is its tag.
	Keyed bool
	// Declared says that the opener is no more than a declared tool's name.
	Declared bool
	// SpaceDoubts says that, with whitespace before it, a name may be prose.
	SpaceDoubts bool
	// TrimBreaks drops one line break on each side of a value.
	TrimBreaks bool
	CDATA      bool
	// JSONBody allows one JSON object in place of the parameters.
	JSONBody bool

	custom bool

	// Stops holds the first bytes of the row's markup.
	Stops scan.Stops
}

// A Wrapper is markup round one or more calls.
type Wrapper struct {
	Close []scan.Pattern
}

// IsCall reports whether the row opens a call.
func (r *Row) IsCall() bool { return r.Shape <= Python }

// WrapperClose returns the closers of the row's wrapper, if it has one.
func (r *Row) WrapperClose() []scan.Pattern {
	if r.Wrapper == nil {
		return nil
	}
	return r.Wrapper.Close
}

// Advice returns a sentence that shows how an element's parameters are written.
func (r *Row) Advice() string { return "Write each argument as " + r.Sample + "." }

// AwaitTag says that a waiting decision inside a call needs one of the row's
// tags. The built-in ones all end in ">".
func (r *Row) AwaitTag(c *scan.Cursor) {
	if !r.custom {
		c.AwaitTagEnd()
	}
}

// awaitTagAt is AwaitTag if the input ends inside the first tag after pos. An
// opener that another tag follows is hardly prose, which must not wait.
func (r *Row) awaitTagAt(c *scan.Cursor, pos int) {
	if !c.Waiting() {
		return
	}
	c.Pos = pos
	if c.Skip(scan.Space); c.Byte('<') && scan.InTag.All(c.Buf[c.Pos:]) {
		r.AwaitTag(c)
	}
}

// finish works out what follows from the row's other fields.
func (r *Row) finish() *Row {
	for _, patterns := range [][]scan.Pattern{{r.Open, r.Parameter, r.ParameterClose}, r.Close} {
		for _, p := range patterns {
			if lead := p.Lead(); lead != "" {
				r.Stops.Add(lead[0])
			}
		}
	}
	r.Syntax.Python = r.Shape == Python
	if r.Shape == Element {
		r.Stops.Add('<') // of a closer that bears the parameter's name
	}
	return r
}
