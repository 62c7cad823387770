package transport

import (
	"github.com/toolcall/toolcall/internal/jsonindex"
	"github.com/toolcall/toolcall/internal/jsonscan"
)

// A repeater spares the parsing of an event that differs from the one before
// only in its text, as nearly all do.
type repeater struct {
	template      jsonindex.Template
	before, after []byte // the last match's data round its text
	spliced       []byte
}

// learn takes as its model the event that holds text, which must need no other change.
func (r *repeater) learn(text jsonindex.Value) {
	r.template.Learn(text, func(key []byte) bool { return string(key) == "obfuscation" || string(key) == "created" })
}

func (r *repeater) forget() { r.template.Forget() }

// match returns the text of an event like the model, still escaped, or nil.
func (r *repeater) match(data []byte) []byte {
	escaped := r.template.Match(data)
	if escaped != nil {
		start := cap(data) - cap(escaped)
		r.before, r.after = data[:start], data[start+len(escaped):]
	}
	return escaped
}

// with returns the last match with other text.
func (r *repeater) with(text []byte) []byte {
	r.spliced = append(jsonscan.AppendEscaped(append(r.spliced[:0], r.before...), text), r.after...)
	return r.spliced
}
