// Package rawvalue finds the end of a value that stands unescaped between tags.
// Such a value may hold its own closer, whole parameters and whole calls, so
// each tag in it is judged by what the value has opened and by what comes next.
package rawvalue

import (
	"bytes"
	"strings"

	"github.com/toolcall/toolcall/internal/args"
	"github.com/toolcall/toolcall/internal/dialect"
	"github.com/toolcall/toolcall/internal/scan"
	"github.com/toolcall/toolcall/internal/schema"
)

// An Outcome is how far a Read got.
type Outcome uint8

// The outcomes.
const (
	More    Outcome = iota // the input is used up
	Ended                  // the value is written, and the call goes on at Pos
	Restart                // another call starts at Pos, though this one is not closed
	data                   // the tag at Pos is part of the value
)

// A Call is what a Reader needs to know of the call round the value.
type Call struct {
	Cursor *scan.Cursor
	Row    *dialect.Row
	Scope  scan.Scope
	Tools  *schema.Set
	Args   *args.Builder
}

// A Reader reads the values of one call, and writes them to its Args.
type Reader struct {
	Call
	// Pos is how far the input is read, and Sent how far it is written.
	Pos, Sent int
	finder    scan.Finder
	value
}

type value struct {
	phase    phase
	spelling args.Spelling
	start    int
	// open counts the parameter tags that the value has opened outside calls of
	// its own. suspect is the count at the first of them that looks like a real
	// parameter, or 0.
	open, suspect int
	// calls and callParameters count the same for calls of the value's own.
	calls, callParameters int
	// orphan says that the value holds a closer that closes nothing, and so may
	// have been meant to end there.
	orphan bool
	// misspelled says that such a closer is followed by a malformed parameter.
	misspelled bool
	// lookalikes counts the open parameter tags of other formats, which share the closer.
	lookalikes int
	ownCloser  scan.Span // the latest closer that bears the parameter's name
	cdata      scan.Span
}

type phase uint8

const (
	atStart    phase = iota
	inText           // sent on as it comes
	inCDATA          // tags are data
	afterCDATA       // kept, since only its end shows if the section is all of it
)

const cdataEnd = "]]>"

// Start begins the value of the parameter whose opener, tag, ends at pos.
func (r *Reader) Start(tag *scan.Tag, pos int) {
	r.Scope.Key, r.Pos = tag.Name, pos
	r.value = value{start: pos}
	switch mark := r.Cursor.Bytes(tag.String); {
	case scan.EqualFold(mark, "true"):
		r.spelling = args.MarkedString
	case scan.EqualFold(mark, "false"):
		r.spelling = args.MarkedJSON
	}
}

// InText reports whether all the input is read, so that anything but the row's
// stops is more of the value. The caller may then write that itself, and move Sent.
func (r *Reader) InText() bool { return r.phase == inText && r.Pos == len(r.Cursor.Buf) }

// TakeCertain reads such input, and returns what is now certain to be the value's.
func (r *Reader) TakeCertain() []byte {
	r.Pos = len(r.Cursor.Buf)
	from := r.Sent
	if r.Sent = r.Pos; scan.Space.Has(r.Cursor.Buf[r.Pos-1]) {
		r.Sent = max(from, r.certain())
	}
	return r.Cursor.Buf[from:r.Sent]
}

// Read reads on. normalEnd says that the input is over and ended normally.
func (r *Reader) Read(normalEnd bool) Outcome {
	c := r.Cursor
	if r.phase == atStart && !r.begin() || r.phase == inCDATA && !r.skipCDATA() {
		return More
	}
	for r.Pos = max(r.Pos, r.Sent); ; {
		r.Pos = r.finder.Next(c, &r.Row.Stops, r.Pos)
		outcome := More
		if r.Pos < len(c.Buf) {
			c.Seek(r.Pos)
			outcome = r.tag(normalEnd)
		}
		if outcome == More {
			r.sendCertain()
		}
		if outcome != data {
			return outcome
		}
	}
}

func (r *Reader) begin() bool {
	c := r.Cursor
	c.Seek(r.start)
	if r.Row.TrimBreaks {
		dialect.LineBreak(c)
	}
	start := c.Pos
	isCDATA := false
	if r.Row.CDATA {
		c.Skip(scan.Space)
		isCDATA = c.Literal("<![cdata[")
	}
	if c.Waiting() {
		return false
	}
	r.start, r.Sent, r.Pos = start, start, start
	if isCDATA {
		r.phase, r.Pos, r.cdata.Start = inCDATA, c.Pos, c.Pos
	} else {
		r.phase = inText
		r.Args.BeginText(r.spelling)
	}
	return true
}

func (r *Reader) skipCDATA() bool {
	buf := r.Cursor.Buf
	n := bytes.Index(buf[r.Pos:], []byte(cdataEnd))
	if n < 0 {
		r.Pos = max(r.Pos, len(buf)-len(cdataEnd)+1)
		return false
	}
	r.cdata.End = r.Pos + n
	r.phase, r.Pos = afterCDATA, r.cdata.End+len(cdataEnd)
	return true
}

func (r *Reader) send(end int) {
	if end > r.Sent {
		text := r.Cursor.Buf[r.Sent:end]
		r.Sent = end
		r.Args.Text(text)
	}
}

func (r *Reader) sendCertain() {
	if r.phase == inText {
		r.send(r.certain())
	}
}

// certain returns the end of what is part of the value however it ends.
func (r *Reader) certain() int {
	if r.Pos > r.start && r.Cursor.Buf[r.Pos-1] == '\r' {
		return r.withoutOwnCloser(r.Pos - 1)
	}
	return r.withoutTail(r.Pos)
}

// withoutTail drops what stands for a missing closer: the last line break and
// indentation, and then a closer that bears the parameter's name.
func (r *Reader) withoutTail(end int) int {
	if blanks := r.Cursor.BlanksBefore(end); r.Cursor.Buf[blanks-1] == '\n' {
		end = r.withoutBreak(blanks)
	}
	return r.withoutOwnCloser(end)
}

func (r *Reader) withoutOwnCloser(end int) int {
	if end == r.ownCloser.End {
		return r.ownCloser.Start
	}
	return end
}

func (r *Reader) withoutBreak(end int) int {
	if buf := r.Cursor.Buf; buf[end-1] == '\n' {
		if end--; buf[end-1] == '\r' {
			end--
		}
	}
	return max(end, r.start)
}

// end writes the rest of the value, which stops at end, and goes on at next.
// Faults are recorded only then: how much was written before depends on how the
// input was split, and with it their path and their order.
func (r *Reader) end(end, next int) Outcome {
	if r.phase == afterCDATA {
		if after := r.cdata.End + len(cdataEnd); scan.Space.All(r.Cursor.Buf[after:max(after, end)]) {
			r.spelling, r.Sent, end = args.MarkedString, r.cdata.Start, r.cdata.End
		}
		r.Args.BeginText(r.spelling)
	}
	r.send(end)
	r.Args.EndText()
	if r.misspelled {
		r.Args.FailValue(args.Ambiguous, "The parameter after %s is malformed. "+strings.ReplaceAll(r.Row.Advice(), "%", "%%"))
	} else if r.suspect > 0 {
		r.Args.FailValue(args.Ambiguous, "The value of %s holds the opening tag of another parameter. Close each parameter before the next one.")
	}
	r.Pos = next
	return Ended
}

// endUnclosed ends a value that lacks its closer at the tag at Pos.
func (r *Reader) endUnclosed() Outcome {
	outcome := r.end(r.withoutTail(r.Pos), r.Pos)
	r.Args.Repairs |= args.MissingClose
	if r.orphan {
		r.Args.FailValue(args.Ambiguous, "It is not clear where the value of %s ends. Close it, and put nothing but parameters between its closing tag and the end of the call.")
	}
	return outcome
}
