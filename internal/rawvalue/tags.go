package rawvalue

import (
	"bytes"

	"github.com/toolcall/toolcall/internal/dialect"
	"github.com/toolcall/toolcall/internal/scan"
)

// tag judges what may be a tag at Pos.
func (r *Reader) tag(normalEnd bool) Outcome {
	c, row := r.Cursor, r.Row
	var tag scan.Tag
	switch {
	case c.Match(row.ParameterClose, &r.Scope, &tag):
		return r.parameterCloser()
	case c.MatchAny(row.Close, &r.Scope):
		return r.callCloser(normalEnd)
	case row.OpensCall(c, &r.Scope, r.Tools, &tag) && r.isOwnCall(&tag):
		if c.Waiting() {
			return More
		}
		if !tag.SelfClosed {
			r.calls++
		}
		return r.pass(c.Pos)
	}
	switch c.Pos = r.Pos; {
	case c.Match(row.Parameter, &r.Scope, &tag):
		return r.parameterOpener(&tag)
	case row.SharesCloser(c) && !c.Waiting():
		r.calls++
		return r.pass(c.Pos)
	case c.Match(dialect.OwnNameClose, &r.Scope, &tag) && !c.Waiting():
		r.ownCloser = scan.Span{Start: r.Pos, End: c.Pos}
		return r.pass(c.Pos)
	case c.MatchAny(row.Signs, &r.Scope) && !c.Waiting():
		r.lookalikes++
	case c.Waiting():
		return More
	}
	return r.pass(r.Pos + 1)
}

func (r *Reader) pass(end int) Outcome {
	r.Pos = end
	return data
}

// isOwnCall reports whether this call's closer would also close that opener.
func (r *Reader) isOwnCall(opener *scan.Tag) bool {
	return !r.Row.Declared || bytes.EqualFold(r.Cursor.Bytes(opener.Name), r.Cursor.Bytes(r.Scope.Name))
}

func (r *Reader) pending(opener *scan.Tag) bool {
	return opener.Named && r.Args.Pending(r.Cursor.Bytes(opener.Name))
}

func (r *Reader) parameterOpener(tag *scan.Tag) Outcome {
	c := r.Cursor
	if c.Waiting() {
		return More
	}
	// Where the name is the tag, another parameter's opener has another closer.
	sharesCloser := !tag.SelfClosed && (!r.Row.Keyed || bytes.EqualFold(c.Bytes(tag.Name), c.Bytes(r.Scope.Key)))
	if r.calls > 0 {
		if sharesCloser {
			r.callParameters++
		}
		return r.pass(c.Pos)
	}
	first, pending := c.FirstOnLine(r.Pos), r.pending(tag)
	switch {
	case first && pending:
		return r.endUnclosed()
	case sharesCloser:
		if r.open++; r.suspect == 0 && (first || pending) {
			r.suspect = r.open
		}
	case r.Row.Keyed && (pending || first && r.Args.Root() == nil):
		r.orphan = true
	}
	return r.pass(c.Pos)
}

// maxStrays bounds the look-ahead over surplus closers.
const maxStrays = 3

func (r *Reader) parameterCloser() Outcome {
	c := r.Cursor
	after := c.Pos
	if c.Waiting() {
		return More
	}
	if r.callParameters > 0 {
		r.callParameters--
		return r.pass(after)
	}
	c.Skip(scan.Space)
	next := c.Pos
	ends := r.structureNext()
	restart := !ends && r.open == 0 && r.callNext(next) && c.FirstOnLine(next)
	if !ends && !restart && r.open == 0 {
		ends = r.straysThenStructure(after, next)
	}
	misspelled := !ends && !restart && r.open == 0 && r.lookalikes == 0 && r.misspelledOpener(next)
	switch {
	case c.Waiting():
		r.Row.AwaitTag(c)
		return More
	case restart:
		r.sendCertain()
		r.Pos = next
		return Restart
	case ends && r.Row.TrimBreaks:
		return r.end(r.withoutBreak(r.Pos), after)
	case ends:
		return r.end(r.Pos, after) // the call's machine drops the strays
	case misspelled:
		r.misspelled = true
	case r.open == 0:
		r.orphan, r.lookalikes = true, max(r.lookalikes-1, 0)
	default:
		if r.suspect == r.open {
			r.suspect = 0
		}
		r.open--
	}
	return r.pass(after)
}

// structureNext reports whether the cursor is at something that can only follow
// a whole parameter. So it is at the end of the input, where that cuts a tag too.
func (r *Reader) structureNext() bool {
	c := r.Cursor
	if c.Ended() || c.MatchAny(r.Row.Close, &r.Scope) || c.MatchAny(r.Row.WrapperClose(), nil) {
		return true
	}
	var tag scan.Tag
	if c.Match(r.Row.Parameter, &r.Scope, &tag) {
		return tag.Named && (r.open == 0 || r.pending(&tag))
	}
	return c.Short
}

// misspelledOpener reports whether what stands at pos was meant to open a
// parameter, though it does not. Taken as data, it would run as part of this value.
func (r *Reader) misspelledOpener(pos int) bool {
	c := r.Cursor
	c.Pos = pos
	var tag scan.Tag
	return c.MatchAny(r.Row.Signs, &r.Scope) || c.Match(dialect.OwnNameOpen, nil, &tag) && r.pending(&tag)
}

func (r *Reader) callNext(pos int) bool {
	var tag scan.Tag
	r.Cursor.Pos = pos
	return r.Row.OpensCall(r.Cursor, &r.Scope, r.Tools, &tag) && tag.Named
}

// straysThenStructure reports whether surplus closers, each alone on the next
// line, lead from the closer that ends at after to what follows a parameter.
func (r *Reader) straysThenStructure(after, next int) bool {
	c := r.Cursor
	var tag scan.Tag
	for range maxStrays {
		c.Pos = after
		c.Skip(scan.Blank)
		if dialect.LineBreak(c) == 0 {
			return false
		}
		if c.Skip(scan.Blank); c.Pos != next || !c.Match(r.Row.ParameterClose, &r.Scope, &tag) {
			return false
		}
		if after = c.Pos; !c.LineEnd() {
			return false
		}
		c.Skip(scan.Space)
		if next = c.Pos; r.structureNext() {
			return true
		}
	}
	return false
}

func (r *Reader) callCloser(normalEnd bool) Outcome {
	c := r.Cursor
	after := c.Pos
	ends := false
	if r.calls == 0 {
		c.Skip(scan.Space)
		next := c.Pos
		ends = c.MatchAny(r.Row.WrapperClose(), nil) || normalEnd && c.Short || r.callNext(next)
	}
	switch {
	case c.Waiting():
		return More
	case ends:
		return r.endUnclosed()
	case r.calls > 0:
		if r.calls--; r.calls == 0 {
			r.callParameters = 0
		}
	}
	return r.pass(after)
}
