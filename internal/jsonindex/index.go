// Package jsonindex reads strict JSON that arrives whole, as a provider's
// payloads do. One pass both validates a payload and notes where its values
// lie, so that looking one up reads no byte again and allocates nothing.
package jsonindex

import (
	"errors"
	"fmt"
	"math"
)

// MaxBytes is the size of the largest document, less a margin for framing.
const MaxBytes = math.MaxInt32 - 1<<10

// ErrUnfinished reports JSON that is valid as far as it goes.
var ErrUnfinished = errors.New("the JSON is unfinished")

// An Index holds one parsed document. The zero value is ready, and reuses its memory.
type Index struct {
	data        []byte
	nodes       []node // every value, in the order in which they start
	escapedKeys bool
}

type node struct {
	keyStart, keyEnd int32 // inside the quotes
	start, end       int32
	// next is the first node after this one's contents. While a container is
	// open it is the parent, so nesting needs no stack and has no limit.
	next int32
}

// Parse validates data and returns its root. Values borrow data, and last until
// the next Parse. Bytes that are not UTF-8 pass, since an event may end in half a character.
func (x *Index) Parse(data []byte) (Value, error) {
	x.data, x.nodes, x.escapedKeys = data, x.nodes[:0], false
	switch at, ok := x.parse(); {
	case ok:
		return Value{x, 0}, nil
	case at >= len(data):
		return Value{}, ErrUnfinished
	default:
		return Value{}, fmt.Errorf("unexpected %q at byte %d", data[at:at+1], at)
	}
}

// parse fills in the nodes, or returns the offset of the first wrong byte.
func (x *Index) parse() (i int, ok bool) {
	data := x.data
	open, closer := int32(-1), byte(0)
	for {
		var n node
		if i = SkipSpace(data, i); closer == '}' {
			if i, ok = x.key(i, &n); !ok {
				return i, false
			}
		}
		if i == len(data) {
			return i, false
		}
		n.start = int32(i)
		if c := data[i]; c == '{' || c == '[' {
			n.next, open, closer = open, int32(len(x.nodes)), closerOf(c)
			x.nodes = append(x.nodes, n)
			if i = SkipSpace(data, i+1); i == len(data) || data[i] != closer {
				continue
			}
		} else {
			if i, ok = scalarEnd(data, i); !ok {
				return i, false
			}
			n.end, n.next = int32(i), int32(len(x.nodes)+1)
			x.nodes = append(x.nodes, n)
			i = SkipSpace(data, i)
		}
		for open >= 0 && i < len(data) && data[i] == closer {
			closed := &x.nodes[open]
			open, closed.end, closed.next = closed.next, int32(i+1), int32(len(x.nodes))
			if open >= 0 {
				closer = closerOf(data[x.nodes[open].start])
			}
			i = SkipSpace(data, i+1)
		}
		if open < 0 {
			return i, i == len(data)
		}
		if i == len(data) || data[i] != ',' {
			return i, false
		}
		i++
	}
}

func closerOf(opener byte) byte { return opener + ('}' - '{') }

// key reads a key and its colon into n, and returns the offset of the value.
func (x *Index) key(i int, n *node) (int, bool) {
	data := x.data
	if i == len(data) || data[i] != '"' {
		return i, false
	}
	end, escaped, ok := stringEnd(data, i+1)
	if !ok {
		return end, false
	}
	n.keyStart, n.keyEnd, x.escapedKeys = int32(i+1), int32(end-1), x.escapedKeys || escaped
	if i = SkipSpace(data, end); i == len(data) || data[i] != ':' {
		return i, false
	}
	return SkipSpace(data, i+1), true
}
