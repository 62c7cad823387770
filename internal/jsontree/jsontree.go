// Package jsontree reads a JSON document into a tree in one pass, keeping the
// order of keys and the digits of numbers. Walking a document with gjson would
// scan each byte once for every level above it.
package jsontree

import (
	"bytes"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"
)

// Kind is the type of a value.
type Kind uint8

// The kinds of value. A nil *Value is Absent.
const (
	Absent Kind = iota
	Null
	Boolean
	Number
	String
	Array
	Object
)

// String returns the kind with its article, for error messages.
func (k Kind) String() string {
	return [...]string{"nothing", "null", "a boolean", "a number", "a string", "an array", "an object"}[k]
}

// A Value is a JSON value. Its methods work on nil, which stands for an absent one.
type Value struct {
	// Key is the value's name in its parent, if that is an object.
	Key string
	// Raw is the value as written, and Offset where it starts in the document.
	Raw    string
	Offset int

	children []*Value
	byKey    map[string]*Value
}

// Parse reads one JSON document, nested 10,000 levels at most. Its error is a
// [*json.SyntaxError].
func Parse(data []byte) (*Value, error) {
	if !json.Valid(data) {
		return nil, json.Unmarshal(data, new(json.RawMessage))
	}
	r := reader{text: string(data)}
	return r.value(), nil
}

// Kind returns the value's type.
func (v *Value) Kind() Kind {
	if v == nil {
		return Absent
	}
	switch v.Raw[0] {
	case 'n':
		return Null
	case 't', 'f':
		return Boolean
	case '"':
		return String
	case '[':
		return Array
	case '{':
		return Object
	}
	return Number
}

// Given reports whether the value is neither absent nor null.
func (v *Value) Given() bool { return v.Kind() > Null }

// Is reports whether the value is written exactly as raw.
func (v *Value) Is(raw string) bool { return v != nil && v.Raw == raw }

// Text returns a string's text, and "" for any other kind.
func (v *Value) Text() string {
	if v.Kind() != String {
		return ""
	}
	return unquote(v.Raw)
}

// Children returns an array's items or an object's members, in order.
func (v *Value) Children() []*Value {
	if v == nil {
		return nil
	}
	return v.children
}

// Get returns an object's last member of that name, or nil.
func (v *Value) Get(key string) *Value {
	if v.Kind() != Object {
		return nil
	}
	if v.byKey != nil {
		return v.byKey[key]
	}
	for i := len(v.children) - 1; i >= 0; i-- {
		if v.children[i].Key == key {
			return v.children[i]
		}
	}
	return nil
}

// First returns the member under the first of keys that is given, or nil.
func (v *Value) First(keys ...string) *Value {
	for _, key := range keys {
		if member := v.Get(key); member.Given() {
			return member
		}
	}
	return nil
}

// Minified returns the value without whitespace, and "" for an absent one.
func (v *Value) Minified() string {
	switch v.Kind() {
	case Absent:
		return ""
	case Array, Object:
		var out bytes.Buffer
		_ = json.Compact(&out, []byte(v.Raw)) // Parse has validated it
		return out.String()
	}
	return v.Raw
}

func unquote(raw string) string {
	if !strings.Contains(raw, `\`) {
		return raw[1 : len(raw)-1]
	}
	if !strings.Contains(raw, `\u`) {
		return gjson.Parse(raw).Str
	}
	// gjson drops the escape that follows a lone surrogate.
	var text string
	_ = json.Unmarshal([]byte(raw), &text) // Parse has validated it
	return text
}

// A reader walks text that is known to be valid.
type reader struct {
	text string
	at   int
}

// Past this many members, an object is indexed.
const maxScanned = 16

func (r *reader) value() *Value {
	first := r.skipSeparators()
	v := &Value{Offset: r.at}
	switch first {
	case '"':
		r.quoted()
	case '[', '{':
		r.container(v, first == '{')
	default:
		for r.at < len(r.text) && r.text[r.at] > ' ' && strings.IndexByte(",]}", r.text[r.at]) < 0 {
			r.at++
		}
	}
	v.Raw = r.text[v.Offset:r.at]
	return v
}

func (r *reader) container(v *Value, keyed bool) {
	r.at++
	for c := r.skipSeparators(); c != ']' && c != '}'; c = r.skipSeparators() {
		key := ""
		if keyed {
			key = unquote(r.quoted())
		}
		child := r.value()
		child.Key = key
		v.children = append(v.children, child)
	}
	r.at++
	if keyed && len(v.children) > maxScanned {
		v.byKey = make(map[string]*Value, len(v.children))
		for _, member := range v.children {
			v.byKey[member.Key] = member
		}
	}
}

func (r *reader) quoted() string {
	start := r.at
	for r.at++; r.text[r.at] != '"'; r.at++ {
		if r.text[r.at] == '\\' {
			r.at++
		}
	}
	r.at++
	return r.text[start:r.at]
}

func (r *reader) skipSeparators() (next byte) {
	for r.text[r.at] <= ' ' || r.text[r.at] == ',' || r.text[r.at] == ':' {
		r.at++
	}
	return r.text[r.at]
}
