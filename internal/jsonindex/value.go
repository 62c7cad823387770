package jsonindex

import (
	"iter"
	"strconv"
)

// A Value is one value of a parsed document. The zero Value stands for one that
// is absent, and every method works on it, so look-ups can be chained.
type Value struct {
	index *Index
	node  int32
}

// A Kind is the JSON type of a Value.
type Kind uint8

// The kinds. Null includes a value that is absent.
const (
	Null Kind = iota
	Bool
	Number
	String
	Array
	Object
)

var kindByFirstByte = [256]Kind{
	't': Bool, 'f': Bool, '"': String, '[': Array, '{': Object, '-': Number,
	'0': Number, '1': Number, '2': Number, '3': Number, '4': Number,
	'5': Number, '6': Number, '7': Number, '8': Number, '9': Number,
}

// Kind returns v's type.
func (v Value) Kind() Kind {
	if v.index == nil {
		return Null
	}
	return kindByFirstByte[v.index.data[v.index.nodes[v.node].start]]
}

// Exists reports whether v is present and not null.
func (v Value) Exists() bool { return v.Kind() != Null }

// Span returns the offsets of v in its document.
func (v Value) Span() (start, end int) {
	if v.index == nil {
		return 0, 0
	}
	n := &v.index.nodes[v.node]
	return int(n.start), int(n.end)
}

// Raw returns v as it is written.
func (v Value) Raw() []byte {
	if v.index == nil {
		return nil
	}
	start, end := v.Span()
	return v.index.data[start:end]
}

// Key returns, as it is written, the key under which v stands in an object.
func (v Value) Key() []byte {
	if v.index == nil {
		return nil
	}
	n := &v.index.nodes[v.node]
	return v.index.data[n.keyStart:n.keyEnd]
}

// Get returns the first member of an object that has the key.
func (v Value) Get(key string) Value {
	if v.Kind() != Object {
		return Value{}
	}
	x := v.index
	nodes, size := x.nodes[:x.nodes[v.node].next], int32(len(key))
	if x.escapedKeys {
		return v.getEscaped(key)
	}
	for i := int(v.node) + 1; i < len(nodes); i = int(nodes[i].next) {
		if n := &nodes[i]; n.keyEnd-n.keyStart == size && string(x.data[n.keyStart:n.keyEnd]) == key {
			return Value{x, int32(i)}
		}
	}
	return Value{}
}

func (v Value) getEscaped(key string) Value {
	for _, member := range v.All() {
		if decodeString(member.Key()) == key {
			return member
		}
	}
	return Value{}
}

// All yields the elements of an array or the members of an object, with their places.
func (v Value) All() iter.Seq2[int, Value] {
	return func(yield func(int, Value) bool) {
		if v.index == nil {
			return
		}
		nodes := v.index.nodes
		for place, i := 0, v.node+1; i < nodes[v.node].next && yield(place, Value{v.index, i}); i = nodes[i].next {
			place++
		}
	}
}

// First returns the first element of an array or member of an object.
func (v Value) First() Value {
	if v.index == nil || v.index.nodes[v.node].next == v.node+1 {
		return Value{}
	}
	return Value{v.index, v.node + 1}
}

// Escaped returns the bytes between a string's quotes, or nil for any other value.
func (v Value) Escaped() []byte {
	if v.Kind() != String {
		return nil
	}
	raw := v.Raw()
	return raw[1 : len(raw)-1]
}

// Is reports whether v is the given string, written with no escapes.
func (v Value) Is(word string) bool { return string(v.Escaped()) == word }

// Text returns a copy of a string, decoded, or "" for any other value.
func (v Value) Text() string { return decodeString(v.Escaped()) }

// True reports whether v is true.
func (v Value) True() bool { return string(v.Raw()) == "true" }

// Int returns an integer, or otherwise for any other value.
func (v Value) Int(otherwise int) int {
	if v.Kind() == Number {
		if n, err := strconv.Atoi(string(v.Raw())); err == nil {
			return n
		}
	}
	return otherwise
}
