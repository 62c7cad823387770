package dialect

import (
	"bytes"
	"math/bits"

	"github.com/toolcall/toolcall/internal/scan"
	"github.com/toolcall/toolcall/internal/schema"
)

// An Opening is an opener that has committed.
type Opening struct {
	Row *Row
	// Start is where the call begins; what comes before it is markup. Body is
	// where its machine goes on.
	Start, Body int
	scan.Tag
	// Wrapper is the wrapper that was opened before the call, if any.
	Wrapper *Wrapper
	List    List
	// Loose says that what leads up to an envelope is not strict JSON.
	Loose bool
}

// Rebase makes the opening's offsets count from its Start.
func (o *Opening) Rebase() {
	for _, span := range [...]*scan.Span{&o.Name, &o.ID, &o.Prefix} {
		if span.Len() == 0 {
			*span = scan.Span{}
		} else {
			*span = scan.Span{Start: span.Start - o.Start, End: span.End - o.Start}
		}
	}
	o.Start, o.Body = 0, o.Body-o.Start
}

// Probe reports whether one of the selected openers commits at the cursor, and
// describes it in o. Like any decision, it is void if the cursor is Waiting.
func (s *Set) Probe(c *scan.Cursor, selected Mask, tools *schema.Set, o *Opening) bool {
	start := c.Pos
	if !s.MayOpen(c.Buf[start:], selected) {
		return false
	}
	for m := s.candidates(c, selected); m != 0 && !c.Waiting(); m &= m - 1 {
		i := bits.TrailingZeros64(uint64(m))
		r := s.rows[i]
		c.Pos = start
		if !c.Match(r.Open, nil, &o.Tag) {
			continue
		}
		if r.Shape == Wrapping {
			c.Skip(scan.Space)
			inner := c.Pos
			if s.Probe(c, selected&s.inside[i], tools, o) {
				o.Wrapper = r.Wrapper
				return true
			}
			r.awaitTagAt(c, inner)
			continue
		}
		o.Row, o.Start, o.Body, o.Wrapper, o.List, o.Loose = r, start, c.Pos, nil, NoList, false
		if o.commits(c, tools) {
			return true
		}
	}
	c.Pos = start
	return false
}

// ProbeLead is Probe for a list of Python calls, which needs no marker where it opens the reply.
func (s *Set) ProbeLead(c *scan.Cursor, selected Mask, tools *schema.Set, o *Opening) bool {
	start := c.Pos
	if selected&barePythonBit != 0 && c.Peek() == '[' {
		*o = Opening{Row: barePython}
		if o.commits(c, tools) && (o.declared(c, tools) || pythonArgumentNext(c)) {
			return true
		}
	}
	c.Pos = start
	return false
}

func (o *Opening) declared(c *scan.Cursor, tools *schema.Set) bool {
	tool, _ := tools.Find(c.Bytes(o.Name))
	return tool != nil
}

// doubted reports whether whitespace before an undeclared name makes it likely prose.
func (o *Opening) doubted(c *scan.Cursor, tools *schema.Set) bool {
	return o.Row.SpaceDoubts && scan.Space.Has(c.Buf[o.Name.Start-1]) && !o.declared(c, tools)
}

// commits reports whether what follows the opener is what its shape calls for.
func (o *Opening) commits(c *scan.Cursor, tools *schema.Set) bool {
	switch r := o.Row; r.Shape {
	case Compact:
		return o.compactName(c, tools)
	case Element:
		commits := o.Named && (r.Certain || o.elementBody(c, tools))
		r.awaitTagAt(c, o.Body)
		return commits
	case Envelopes:
		c.Skip(scan.Space)
		o.List, o.Loose = OpenList(c)
		o.Start, o.Body = c.Pos, c.Pos
		return c.Peek() == '{'
	case Object:
		if r.NameInID {
			if o.Name = nameInID(c, o.ID); !r.Certain && !schema.ValidName(c.Bytes(o.Name)) {
				return false
			}
		}
		if r.Certain {
			return true
		}
		c.Skip(scan.Space)
		return (c.Peek() == '{' || c.MatchAny(r.Close, nil)) && !o.doubted(c, tools) || c.Ended() && o.declared(c, tools)
	case Python:
		if c.Skip(scan.Space); c.Byte('[') {
			o.List = Array
			c.Skip(scan.Space)
		}
		return o.PythonCall(c)
	case Header:
		return o.header(c, r.Open.Lead() == channelMark)
	case Thinking:
		if r.TrimBreaks {
			o.Body += LineBreak(c)
		}
	}
	return true
}

// LineBreak passes one line break, if it comes next, and returns its length.
func LineBreak(c *scan.Cursor) int {
	start := c.Pos
	_ = c.Byte('\n') || c.Literal("\r\n")
	return c.Pos - start
}

// compactName commits at a name straight after the opener. After whitespace the
// name must be declared or have arguments, for "the <call> tag" is prose.
func (o *Opening) compactName(c *scan.Cursor, tools *schema.Set) bool {
	spaced := c.Skip(scan.Space) > 0
	var ok bool
	if o.Name, ok = c.ToolName(); !ok {
		return false
	}
	o.Body = c.Pos
	if !spaced || o.declared(c, tools) {
		return true
	}
	c.Skip(scan.Space)
	return c.Peek() == '{' || c.Skip(scan.Word|scan.Bracket) > 0 && c.Peek() == '='
}

func (o *Opening) elementBody(c *scan.Cursor, tools *schema.Set) bool {
	r, scope := o.Row, scan.Scope{Prefix: o.Prefix, Name: o.Name}
	if o.SelfClosed {
		return true
	}
	var next scan.Tag
	if r.Declared {
		tool, _ := tools.Find(c.Bytes(o.Name))
		if tool == nil {
			return false
		}
		c.Skip(scan.Space)
		return c.MatchAny(r.Close, &scope) || c.Match(r.Parameter, &scope, &next) && tool.Root.Property(c.Bytes(next.Name)) != nil
	}
	c.Skip(scan.Space)
	switch {
	case c.MatchAny(r.Signs, &scope), c.Match(r.Parameter, &scope, &next):
		return true
	case c.MatchAny(r.Close, &scope), r.JSONBody && c.Peek() == '{', !r.Keyed && c.Match(r.ParameterClose, &scope, &next):
		return !o.doubted(c, tools)
	}
	// These are slips only where the names are known; elsewhere they are prose.
	tool, _ := tools.Find(c.Bytes(o.Name))
	return tool != nil && (c.MatchAny(r.WrapperClose(), nil) ||
		c.Match(OwnNameOpen, nil, &next) && tool.Root.Property(c.Bytes(next.Name)) != nil || c.Short)
}

// SharesCloser passes the row's first tag alone, if it is a whole one. Other
// formats write <tool_call> too, and their closer is then not this call's.
func (r *Row) SharesCloser(c *scan.Cursor) bool {
	lead := r.Open.Lead()
	return lead[len(lead)-1] == '>' && c.Literal(lead)
}

// OpensCall passes an opener of the row's own, as a value or a broken call may hold.
func (r *Row) OpensCall(c *scan.Cursor, scope *scan.Scope, tools *schema.Set, tag *scan.Tag) bool {
	start := c.Pos
	if !c.Match(r.Open, scope, tag) {
		return false
	}
	if r.Declared {
		if tool, _ := tools.Find(c.Bytes(tag.Name)); tool == nil {
			c.Pos = start
			return false
		}
	}
	return true
}

// PythonCall commits at a name and its parenthesis.
func (o *Opening) PythonCall(c *scan.Cursor) (ok bool) {
	o.Start, o.Tag = c.Pos, scan.Tag{}
	o.Name, ok = c.ToolName()
	ok = ok && c.Byte('(')
	o.Body = c.Pos
	return ok
}

// pythonArgumentNext tells a call from prose such as "[see(above)]".
func pythonArgumentNext(c *scan.Cursor) bool {
	c.Skip(scan.Space)
	if scan.Digit.Has(c.Peek()) || c.Skip(scan.Word) == 0 {
		return true
	}
	c.Skip(scan.Space)
	return c.Peek() == '='
}

// nameInID returns the name in an id such as functions.read_file:0.
func nameInID(c *scan.Cursor, id scan.Span) scan.Span {
	if i := bytes.LastIndexByte(c.Bytes(id), ':'); i >= 0 && scan.Digit.All(c.Bytes(id)[i+1:]) {
		id.End = id.Start + i
	}
	return withoutFunctions(c, id)
}

func withoutFunctions(c *scan.Cursor, name scan.Span) scan.Span {
	if bytes.HasPrefix(c.Bytes(name), []byte(schema.FunctionsPrefix)) {
		name.Start += len(schema.FunctionsPrefix)
	}
	return name
}

// Reopens reports whether another call of the row's kind starts at the cursor.
func (r *Row) Reopens(c *scan.Cursor, scope *scan.Scope, tools *schema.Set) bool {
	if r.Shape == Element {
		var tag scan.Tag
		return r.OpensCall(c, scope, tools, &tag)
	}
	// Rows that share a marker differ in what follows it.
	return r.Open.Lead() != "" && c.Literal(r.Open.Lead())
}
