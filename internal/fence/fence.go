// Package fence reads the lines that open and close a Markdown code block.
package fence

import (
	"bytes"

	"github.com/toolcall/toolcall/internal/scan"
)

// A Fence is a run of backticks or tildes. The zero Fence is none.
type Fence struct {
	Mark   scan.Class
	Length int
	// JSON says that the label allows envelopes, and Tool that it names tool calls.
	JSON, Tool bool
}

// A Line says what follows a run on its line.
type Line uint8

// The kinds of line. The first two certainly open a block.
const (
	LabelOnly   Line = iota // a label or nothing
	WithContent             // a label or nothing, then "{", "[" or "<"
	WithWords               // anything else: a span, if another backtick follows on the line
	NoFence                 // the run is too short, or in mid-line with more than a label
)

const maxLabel = 64

var (
	jsonLabels = [...]string{"", "json", "jsonc", "json5"}
	toolLabels = [...]string{"tool_call", "tool_calls", "tool_code", "tool_use", "tool", "function_call"}
)

// Read passes the run at the cursor and its label.
func Read(c *scan.Cursor, firstOnLine bool) (Fence, Line) {
	f := Fence{Mark: scan.Backtick}
	if c.Peek() == '~' {
		f.Mark = scan.Tilde
	}
	f.Length = c.Skip(f.Mark)
	if f.Length < 3 || !firstOnLine && (f.Mark == scan.Tilde || !scan.Alnum.Has(c.Peek())) {
		return f, NoFence
	}
	c.Skip(scan.Blank)
	label, _ := c.Take(scan.Label, maxLabel)
	f.Tool = among(c.Bytes(label), toolLabels[:])
	f.JSON = f.Tool || among(c.Bytes(label), jsonLabels[:])
	switch {
	case c.LineEnd():
		return f, LabelOnly
	case !firstOnLine:
		return f, NoFence
	case c.Peek() == '{' || c.Peek() == '[' || c.Peek() == '<':
		return f, WithContent
	}
	return f, WithWords
}

func among(label []byte, labels []string) bool {
	for _, l := range labels {
		if scan.EqualFold(label, l) {
			return true
		}
	}
	return false
}

// IsOpen reports whether there is a fence.
func (f Fence) IsOpen() bool { return f.Length > 0 }

// Run passes a run that is long enough to close the block.
func (f Fence) Run(c *scan.Cursor) bool {
	start := c.Pos
	if f.IsOpen() && c.Skip(f.Mark) >= f.Length {
		return true
	}
	c.Pos = start
	return false
}

// Closer passes such a run if it is the last thing on its line.
func (f Fence) Closer(c *scan.Cursor) bool {
	start := c.Pos
	if !f.Run(c) {
		return false
	}
	end := c.Pos
	closes := c.LineEnd()
	if c.Pos = start; closes {
		c.Pos = end
	}
	return closes
}

// SkipBlock passes the block's content and its closer, if that has arrived.
func (f Fence) SkipBlock(c *scan.Cursor) bool {
	for mark := c.Buf[c.Pos-1]; ; {
		n := bytes.IndexByte(c.Buf[c.Pos:], mark)
		if n < 0 {
			return false
		}
		at := c.Pos + n
		if c.Pos = at; c.FirstOnLine(at) && f.Closer(c) {
			return !c.Waiting()
		}
		c.Seek(c.RunEnd(at))
	}
}

// ShortSpan returns the length of the code span that opens text, if it is short
// and stands between single backticks; else 0.
func ShortSpan(text []byte) int {
	const short = 64
	for i := 1; i < min(len(text)-1, short) && text[i] != '\n'; i++ {
		if text[i] == '`' {
			if text[i+1] == '`' {
				break
			}
			return i + 1
		}
	}
	return 0
}
