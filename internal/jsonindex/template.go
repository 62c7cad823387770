package jsonindex

import "bytes"

// A Template recognises a document that repeats an earlier one but for one
// string and some scalars of no interest. Most events of a stream do, and
// comparing bytes is several times faster than parsing them. What matches is
// valid JSON, since only whole scalars differ. The zero value matches nothing.
type Template struct {
	model []byte
	holes []hole
	tail  []byte // from the last hole to the closing brace
}

// A hole is the span of a scalar that may differ from the model's.
type hole struct {
	start, end int
	wanted     bool
}

// Learn takes the object that holds the string wanted as its model. Besides that
// string, every scalar may differ that is or lies in a member for whose key varies is true.
func (t *Template) Learn(wanted Value, varies func(key []byte) bool) {
	x := wanted.index
	t.model, t.holes = append(t.model[:0], x.data...), t.holes[:0]
	var varyingEnd int32 // the nodes before this one lie in a member that varies
	for i, n := range x.nodes {
		v := Value{x, int32(i)}
		if v.node >= varyingEnd && varies(x.data[n.keyStart:n.keyEnd]) {
			varyingEnd = n.next
		}
		if v == wanted || v.node < varyingEnd && v.Kind() < Array {
			t.holes = append(t.holes, hole{int(n.start), int(n.end), v == wanted})
		}
	}
	var ok bool
	if t.tail, ok = beforeLastBrace(t.model[t.holes[len(t.holes)-1].end:]); !ok {
		t.Forget()
	}
}

// Forget makes t match nothing.
func (t *Template) Forget() { t.holes = t.holes[:0] }

// Match returns the bytes between the wanted string's quotes, or nil if data does not match.
func (t *Template) Match(data []byte) (escaped []byte) {
	from := 0
	for _, h := range t.holes {
		fixed := t.model[from:h.start]
		if len(data) <= len(fixed) || !bytes.Equal(data[:len(fixed)], fixed) {
			return nil
		}
		data = data[len(fixed):]
		end, ok := scalarEnd(data, 0)
		if !ok || h.wanted && data[0] != '"' {
			return nil
		}
		if h.wanted {
			escaped = data[1 : end-1]
		}
		data, from = data[end:], h.end
	}
	if tail, ok := beforeLastBrace(data); !ok || !bytes.Equal(tail, t.tail) {
		return nil
	}
	return escaped
}

// beforeLastBrace returns what stands before a document's closing brace, less
// the spaces with which Anthropic pads every event there.
func beforeLastBrace(b []byte) ([]byte, bool) {
	b, ok := bytes.CutSuffix(trimSpaces(b), []byte("}"))
	return trimSpaces(b), ok
}

func trimSpaces(b []byte) []byte {
	for len(b) > 0 && b[len(b)-1] == ' ' {
		b = b[:len(b)-1]
	}
	return b
}
