package dialect

import (
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"

	"github.com/toolcall/toolcall/internal/scan"
)

// A Mask selects rows of a Set.
type Mask uint64

// Two formats, or parts of them, have no opener and so no row.
const (
	JSONBit       Mask = 1 << 63
	barePythonBit Mask = 1 << 62
	maxRows            = 62
)

// maxCustomRows is promised to users. When the built-in rows need its share of
// maxRows, Mask must grow instead.
const maxCustomRows = 12

// A Set is rows indexed by their first bytes. It never changes.
type Set struct {
	// Stops holds the bytes at which prose may turn into something else, and
	// BraceStops those and "{".
	Stops, BraceStops scan.Stops
	// Always selects the rows that belong to no format, or to the user's.
	Always Mask
	// Calls selects the rows that can lead to a call, and Thinking those that open thinking.
	Calls, Thinking Mask
	// Harmony selects the rows of that format.
	Harmony Mask

	rows    []*Row
	formats map[string]Mask
	// byFirst is indexed by an opener's first byte, and byTag by the byte after
	// its "<" and prefix.
	byFirst, byTag [256]Mask
	prefixed       Mask
	// heads is indexed by a hash of an opener's first bytes; headless selects
	// the rows whose first bytes vary.
	heads    [256]Mask
	headless Mask
	inside   [maxRows]Mask // for a Wrapping row, the rows that it may wrap
}

func newSet(builtin []Row) *Set {
	rows := make([]*Row, len(builtin))
	for i := range builtin {
		rows[i] = builtin[i].finish()
	}
	return index(rows)
}

// With returns a set in which more rows come first, and are always selected.
func (s *Set) With(more []*Row) (*Set, error) {
	if len(more) > maxCustomRows {
		return nil, fmt.Errorf("there is room for %d dialects and wrappers, not %d", maxCustomRows, len(more))
	}
	for _, r := range more {
		r.finish()
	}
	extended := index(slices.Concat(more, s.rows))
	extended.Always |= 1<<len(more) - 1
	return extended, nil
}

func index(rows []*Row) *Set {
	s := &Set{rows: rows, formats: map[string]Mask{"json": JSONBit, "pythonic": barePythonBit}}
	for _, b := range []byte("<[`~") {
		s.Stops.Add(b)
	}
	for i, r := range rows {
		bit := Mask(1) << i
		s.indexOpener(r.Open, bit)
		switch {
		case r.Shape == Wrapping:
			s.Calls |= bit
			for j, inner := range rows {
				if inner.Wrapper == r.Wrapper && inner.IsCall() {
					s.inside[i] |= 1 << j
					s.formats[inner.Format] |= bit
				}
			}
			continue
		case r.Shape == Thinking:
			s.Thinking |= bit
		case r.Shape != Markup:
			s.Calls |= bit
		}
		if r.Format == "" {
			s.Always |= bit
		} else {
			s.formats[r.Format] |= bit
		}
	}
	s.Harmony = s.formats["harmony"]
	s.BraceStops = s.Stops
	s.BraceStops.Add('{')
	return s
}

func (s *Set) indexOpener(open scan.Pattern, bit Mask) {
	lead := open.Lead()
	s.Stops.Add(lead[0])
	if head := lead + open.AfterPrefix(); len(head) >= headSize {
		s.heads[hashHead([]byte(head))] |= bit
	} else {
		s.headless |= bit
	}
	switch after := open.AfterPrefix(); {
	case after != "":
		s.prefixed |= bit
		s.byTag[after[0]] |= bit
	case lead == "<":
		for b := range s.byTag {
			s.byTag[b] |= bit
		}
	case lead[0] == '<':
		s.byTag[lead[1]] |= bit
	default:
		s.byFirst[lead[0]] |= bit
	}
}

// Format returns the rows of a format, which are none if there is no such format.
func (s *Set) Format(name string) Mask { return s.formats[name] }

// ClosesThinking passes the closer of any selected kind of thinking.
func (s *Set) ClosesThinking(c *scan.Cursor, selected Mask) bool {
	for m := selected & s.Thinking; m != 0; m &= m - 1 {
		if c.MatchAny(s.rows[bits.TrailingZeros64(uint64(m))].Close, nil) {
			return true
		}
	}
	return selected&s.Harmony != 0 && c.MatchAny(harmonyEnds, nil)
}

const headSize = 4

func hashHead(text []byte) byte {
	const caseBits = 0x20202020
	return byte((binary.LittleEndian.Uint32(text) | caseBits) * 0x9E3779B1 >> 24)
}

// MayOpen is a quick test that rules out most of the stops in prose and code.
func (s *Set) MayOpen(text []byte, selected Mask) bool {
	if len(text) < headSize || (s.heads[hashHead(text)]|s.headless)&selected != 0 {
		return true
	}
	return text[0] == '<' && selected&s.prefixed != 0 && scan.MayBePrefix(text[1:])
}

// candidates returns the selected rows whose openers may start at the cursor.
func (s *Set) candidates(c *scan.Cursor, selected Mask) Mask {
	start := c.Pos
	found := s.byFirst[scan.Lower(c.Peek())]
	isTag := c.Byte('<')
	if isTag {
		found = s.byTag[scan.Lower(c.Peek())]
	}
	if text := c.Buf[start:]; len(text) >= headSize {
		found &= s.heads[hashHead(text)] | s.headless
	}
	if isTag && selected&s.prefixed != 0 && c.SkipPrefix().Len() > 0 {
		found |= s.byTag[scan.Lower(c.Peek())] & s.prefixed
	}
	c.Pos = start
	return found & selected
}
