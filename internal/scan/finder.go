package scan

import "bytes"

// Stops is a small set of bytes to search for.
type Stops struct {
	Has  [256]bool
	list []byte
}

// Add puts b in the set, in both ASCII cases.
func (s *Stops) Add(b byte) {
	for candidate := range len(s.Has) {
		if c := byte(candidate); Lower(c) == Lower(b) && !s.Has[c] {
			s.Has[c] = true
			s.list = append(s.list[:len(s.list):len(s.list)], c)
		}
	}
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
		if stops.Has[buf[pos]] {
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
