package scan

import (
	"bytes"
	"unicode/utf8"
)

// Traits says what kinds of byte a text holds.
type Traits uint8

// The traits.
const (
	Stop      Traits = 1 << iota // one of a set of Stops
	Multibyte                    // not ASCII
	Control                      // below the space
	Escaped                      // a quote or backslash, which JSON escapes
)

// Stops is a small set of bytes to search for.
type Stops struct {
	traits [256]Traits
	list   []byte
}

// NewStops returns the set of those bytes.
func NewStops(members string) *Stops {
	s := &Stops{}
	for _, b := range []byte(members) {
		s.Add(b)
	}
	return s
}

// Add puts b in the set, in both ASCII cases.
func (s *Stops) Add(b byte) {
	for i := range s.traits {
		c := byte(i)
		switch {
		case c >= utf8.RuneSelf:
			s.traits[c] |= Multibyte
		case c < ' ':
			s.traits[c] |= Control
		case c == '"' || c == '\\':
			s.traits[c] |= Escaped
		}
		if Lower(c) == Lower(b) && s.traits[c]&Stop == 0 {
			s.traits[c] |= Stop
			s.list = append(s.list[:len(s.list):len(s.list)], c)
		}
	}
}

// Of returns the traits of one byte.
func (s *Stops) Of(b byte) Traits { return s.traits[b] }

// Traits returns the traits of all of a short text's bytes.
func (s *Stops) Traits(text []byte) (all Traits) {
	for _, b := range text {
		all |= s.traits[b]
	}
	return all
}

// A Finder finds the next of a set of bytes, moving forward through one input.
// It runs a vector search for each byte and remembers how far each got, so a
// frequent byte does not make it search for a rare one again.
type Finder struct {
	stops    *Stops
	absentTo [6]int // whole-input offsets
}

const (
	// near is the distance up to which a table beats starting vector searches.
	near = 16
	// block keeps the searches within the cache, and bounds the work that is
	// lost when a Finder starts over.
	block = 4 << 10
)

// Next returns the offset of the first stop at or after pos, or the length of
// the cursor's Buf.
func (f *Finder) Next(c *Cursor, stops *Stops, pos int) int {
	buf := c.Buf
	end := len(buf)
	if len(stops.list) <= len(f.absentTo) {
		end = min(end, pos+near)
	}
	for ; pos < end; pos++ {
		if stops.traits[buf[pos]]&Stop != 0 {
			return pos
		}
	}
	if f.stops != stops {
		*f = Finder{stops: stops}
	}
	for pos < len(buf) {
		end = min(len(buf), pos+block)
		first := end
		for i, b := range stops.list {
			at := max(f.absentTo[i]-c.Base, pos)
			if at < first && buf[at] != b {
				if n := bytes.IndexByte(buf[at:end], b); n >= 0 {
					at += n
				} else {
					at = end
				}
				f.absentTo[i] = c.Base + at
			}
			first = min(first, at)
		}
		if first < end {
			return first
		}
		pos = end
	}
	return pos
}
