package scan

// A Span is a range of offsets into a Cursor's Buf.
type Span struct{ Start, End int }

// Len returns the span's length.
func (s Span) Len() int { return s.End - s.Start }

// A Cursor matches markup in input that is still arriving.
//
// A decision starts with Seek, tries what it likes, and then asks Waiting. If
// any try ran into the end of the input, the answer is void and the decision is
// made again with more. That is why no split of the input can change a result.
// Repeating a decision is cheap: tags are short, and long runs are remembered.
type Cursor struct {
	Buf  []byte
	Base int // the offset of Buf[0] in the whole input
	Pos  int
	// EOF says that Buf reaches the end of the input.
	EOF bool
	// Short says that a try since Seek ran into the end of Buf.
	Short bool
	// Await describes the first such try.
	Await Await

	runs   *runMemo
	blanks Span // the latest run of blanks read backwards, in whole-input offsets
}

// An Await describes input that would leave a decision waiting, so that making
// it again can be put off: a part of Literal, or else bytes of Class.
type Await struct {
	Literal string
	Class   Class
	// Bytes bounds how far it may be put off.
	Bytes int
}

// maxAwait is how much input a decision may be put off for.
const maxAwait = 64

// Take reports whether text would leave the decision waiting, and passes it if so.
func (a *Await) Take(text []byte) bool {
	if len(text) >= len(a.Literal) {
		return a.Class.All(text)
	}
	for i, b := range text {
		if b != a.Literal[i] {
			return false
		}
	}
	a.Literal = a.Literal[len(text):]
	return true
}

// Stall notes that a try ran into the end of Buf.
func (c *Cursor) Stall(a Await) {
	if !c.Short {
		c.Short, c.Await = true, a
	}
}

// AwaitTagEnd says that nothing comes of a waiting decision before the next ">".
func (c *Cursor) AwaitTagEnd() { c.Await = Await{Class: notTagEnd, Bytes: maxAwait} }

// AwaitQuote notes a try that ran into the end of Buf inside a quoted string.
func (c *Cursor) AwaitQuote() { c.Stall(Await{Class: notQuote, Bytes: 8 * maxAwait}) }

// runMemo remembers long runs, in whole-input offsets. It has room for more
// than any one decision crosses.
type runMemo struct {
	runs [16]struct {
		Span
		class Class
	}
	oldest int
}

// shortRun is the length up to which reading a run again beats looking it up.
const shortRun = 32

// Reset readies the cursor for a new input.
func (c *Cursor) Reset() {
	if c.runs != nil {
		*c.runs = runMemo{}
	}
	*c = Cursor{runs: c.runs}
}

// Drop forgets the first n bytes of Buf.
func (c *Cursor) Drop(n int) {
	c.Buf = c.Buf[n:]
	c.Base += n
}

// Seek starts a decision at pos.
func (c *Cursor) Seek(pos int) { c.Pos, c.Short = pos, false }

// Waiting reports whether the decision needs more input.
func (c *Cursor) Waiting() bool { return c.Short && !c.EOF }

// Bytes returns a span's bytes.
func (c *Cursor) Bytes(s Span) []byte { return c.Buf[s.Start:s.End] }

// Ended reports whether the cursor is at the end of Buf.
func (c *Cursor) Ended() bool {
	if c.Pos < len(c.Buf) {
		return false
	}
	c.Stall(Await{})
	return true
}

// Peek returns the next byte, or 0 at the end.
func (c *Cursor) Peek() byte {
	if c.Ended() {
		return 0
	}
	return c.Buf[c.Pos]
}

// Byte passes the next byte if it is b.
func (c *Cursor) Byte(b byte) bool {
	if c.Peek() != b {
		return false
	}
	c.Pos++
	return true
}

// Literal passes lower if it comes next, in any ASCII case.
func (c *Cursor) Literal(lower string) bool {
	rest := c.Buf[c.Pos:]
	for i := range len(lower) {
		if i == len(rest) {
			c.Stall(Await{Literal: lower[i:], Bytes: maxAwait})
			return false
		}
		if b := rest[i]; b != lower[i] && Lower(b) != lower[i] {
			return false
		}
	}
	c.Pos += len(lower)
	return true
}

// Again passes the text of an earlier span if it comes next, in any ASCII case.
func (c *Cursor) Again(s Span) bool {
	rest := c.Buf[c.Pos:]
	for i, b := range c.Bytes(s) {
		if i == len(rest) {
			c.Stall(Await{})
			return false
		}
		if Lower(rest[i]) != Lower(b) {
			return false
		}
	}
	c.Pos += s.Len()
	return true
}

// Take passes a run of 1 to limit bytes of the class.
func (c *Cursor) Take(class Class, limit int) (Span, bool) {
	rest := c.Buf[c.Pos:]
	n := class.Run(rest[:min(len(rest), limit+1)])
	if n > limit {
		return Span{}, false
	}
	if n == len(rest) {
		c.Stall(Await{Class: class, Bytes: limit - n + 1})
	}
	c.Pos += n
	return Span{c.Pos - n, c.Pos}, n > 0
}

// Skip passes a run of the class, however long, and returns its length.
func (c *Cursor) Skip(class Class) int {
	start := c.Pos
	for c.Pos < len(c.Buf) {
		if !class.Has(c.Buf[c.Pos]) {
			return c.Pos - start
		}
		if c.Pos++; c.Pos-start == shortRun {
			c.skipLong(class)
		}
	}
	c.Stall(Await{Class: class, Bytes: maxAwait})
	return c.Pos - start
}

func (c *Cursor) skipLong(class Class) {
	if c.runs == nil {
		c.runs = new(runMemo)
	}
	m, at := c.runs, c.Base+c.Pos
	slot := -1
	for i := range m.runs {
		if run := &m.runs[i]; run.class == class && run.Start <= at && at <= run.End {
			slot = i
			break
		}
	}
	if slot < 0 {
		slot, m.oldest = m.oldest, (m.oldest+1)%len(m.runs)
		m.runs[slot].class, m.runs[slot].Span = class, Span{at, at}
	}
	run := &m.runs[slot]
	c.Pos = min(run.End-c.Base, len(c.Buf))
	c.Pos += class.Run(c.Buf[c.Pos:])
	run.End = c.Base + c.Pos
}

// RunEnd returns the end of the run of backticks or tildes at pos, or else pos+1.
func (c *Cursor) RunEnd(pos int) int {
	mark := c.Buf[pos]
	for pos++; pos < len(c.Buf) && c.Buf[pos] == mark && (Backtick | Tilde).Has(mark); {
		pos++
	}
	return pos
}

// LineEnd reports whether only blanks are left on the line, and passes them.
func (c *Cursor) LineEnd() bool {
	c.Skip(Blank)
	return c.Ended() || Break.Has(c.Buf[c.Pos])
}

// BlanksBefore returns the start of the run of blanks that ends at pos.
func (c *Cursor) BlanksBefore(pos int) int {
	i := pos
	for i > 0 && Blank.Has(c.Buf[i-1]) {
		if at := c.Base + i; c.blanks.Start < at && at <= c.blanks.End {
			i = max(c.blanks.Start-c.Base, 0)
			break
		}
		i--
	}
	if pos-i > shortRun {
		c.blanks = Span{c.Base + i, c.Base + pos}
	}
	return i
}

// FirstOnLine reports whether a line break and only blanks come before pos.
func (c *Cursor) FirstOnLine(pos int) bool {
	i := c.BlanksBefore(pos)
	return i > 0 && c.Buf[i-1] == '\n'
}
