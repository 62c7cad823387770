// Package jsonedit writes JSON that differs from a parsed document in a few
// members. Every other value is copied byte for byte.
package jsonedit

import (
	"bytes"
	"encoding/json"
	"strconv"

	"github.com/toolcall/toolcall/internal/jsonindex"
	"github.com/toolcall/toolcall/internal/jsonscan"
	"github.com/toolcall/toolcall/internal/scan"
)

// A Change sets or removes one member of an object.
type Change struct {
	key   string
	value []byte
}

// Set gives the key, which must need no escapes, a value written as JSON. A nil value removes it.
func Set(key string, value []byte) Change { return Change{key, value} }

// Remove removes the key.
func Remove(key string) Change { return Change{key: key} }

// Append appends an object with up to 64 changes, each to another key. Members
// keep their order, and new ones come last. What is no object counts as an empty one.
func Append(dst []byte, object jsonindex.Value, changes ...Change) []byte {
	dst = append(dst, '{')
	start := len(dst)
	var made uint64
	if object.Kind() == jsonindex.Object {
		for _, member := range object.All() {
			value := member.Raw()
			if i := find(changes, member.Key()); i >= 0 {
				if value = changes[i].value; value == nil || made&(1<<i) != 0 {
					continue
				}
				made |= 1 << i
			}
			dst = appendMember(dst, len(dst) > start, member.Key(), value)
		}
	}
	for i, change := range changes {
		if change.value != nil && made&(1<<i) == 0 {
			dst = appendMember(dst, len(dst) > start, scan.View(change.key), change.value)
		}
	}
	return append(dst, '}')
}

func find(changes []Change, key []byte) int {
	if bytes.IndexByte(key, '\\') >= 0 {
		var decoded string
		_ = json.Unmarshal([]byte(`"`+string(key)+`"`), &decoded) // the index has validated it
		key = []byte(decoded)
	}
	for i := range changes {
		if changes[i].key == string(key) {
			return i
		}
	}
	return -1
}

func appendMember(dst []byte, comma bool, key, value []byte) []byte {
	if comma {
		dst = append(dst, ',')
	}
	dst = append(append(dst, '"'), key...)
	return append(append(dst, '"', ':'), value...)
}

// Edit returns a changed copy of an object.
func Edit(object jsonindex.Value, changes ...Change) []byte { return Append(nil, object, changes...) }

// Object returns an object of the members that are set.
func Object(members ...Change) []byte { return Append(nil, jsonindex.Value{}, members...) }

// Array returns an array of items.
func Array(items ...[]byte) []byte {
	size := len("[]")
	for _, item := range items {
		size += len(item) + 1
	}
	out := append(make([]byte, 0, size), '[')
	for i, item := range items {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, item...)
	}
	return append(out, ']')
}

// AppendString appends text as a string.
func AppendString(dst, text []byte) []byte {
	return append(jsonscan.AppendEscaped(append(dst, '"'), text), '"')
}

// String returns text as a string.
func String(text string) []byte { return AppendString(nil, scan.View(text)) }

// Int returns a number.
func Int(n int) []byte { return strconv.AppendInt(nil, int64(n), 10) }

// Parse returns the root of a document with an index of its own, or an absent value if it is not JSON.
func Parse(data []byte) jsonindex.Value {
	root, _ := new(jsonindex.Index).Parse(data)
	return root
}

// Given returns a value as it is written, or nil if it is absent or null.
func Given(v jsonindex.Value) []byte {
	if !v.Exists() {
		return nil
	}
	return v.Raw()
}
