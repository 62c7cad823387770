package transport

import (
	"bytes"
	"math/rand/v2"

	"github.com/toolcall/toolcall"
)

// An output holds what a reply has ready for the caller, until it is cleared.
type output struct {
	lead  []byte // the text before the first call
	calls []readyCall

	// Whitespace waits for text to follow, since a provider's own calls come with
	// none round them and Anthropic refuses a blank text block in the history.
	space  []byte
	inText bool

	said []byte // this attempt's prose
	echo echo
}

type readyCall struct {
	*toolcall.Call
	after []byte // the text up to the next call
}

const whitespace = " \t\r\n"

func isBlank(text []byte) bool { return len(bytes.TrimSpace(text)) == 0 }

// prose adds the model's words, less what the last attempt has already said.
func (o *output) prose(text []byte) {
	o.said = append(o.said, text...)
	o.text(o.echo.filter(text))
}

func (o *output) text(text []byte) {
	if !o.inText {
		if o.space = append(o.space, text...); isBlank(text) {
			return
		}
		text, o.space, o.inText = o.space, o.space[:0], true
	}
	to := &o.lead
	if len(o.calls) > 0 {
		to = &o.calls[len(o.calls)-1].after
	}
	*to = append(*to, text...)
}

func (o *output) call(call *toolcall.Call) {
	o.calls = append(o.calls, readyCall{Call: call})
	o.space, o.inText, o.echo = o.space[:0], false, echo{}
}

func (o *output) end(hasCalls bool) {
	if !hasCalls && len(o.space) > 0 {
		o.inText = true
		o.text(o.space)
	}
}

func (o *output) restart() {
	if !isBlank(o.said) {
		o.echo.earlier = bytes.TrimLeft(o.said, whitespace)
	}
	o.echo.matched = 0
	o.said, o.space, o.inText = nil, o.space[:0], false
}

func (o *output) clear() { o.lead, o.calls = o.lead[:0], o.calls[:0] }

// An echo drops the start of a new attempt as far as it repeats the last one.
type echo struct {
	earlier []byte // empty once the two have parted
	matched int
}

func (e *echo) filter(text []byte) []byte {
	if len(e.earlier) == 0 {
		return text
	}
	if e.matched == 0 {
		text = bytes.TrimLeft(text, whitespace)
	}
	for len(text) > 0 && e.matched < len(e.earlier) && text[0] == e.earlier[e.matched] {
		text, e.matched = text[1:], e.matched+1
	}
	if len(text) == 0 {
		return nil
	}
	earlier := e.earlier
	if e.earlier = nil; isBlank(earlier[e.matched:]) {
		return text
	}

	// Whole sentences are dropped, and the one in which they part is sent from its start.
	again := append(bytes.Clone(earlier[:e.matched]), text...)
	start := e.matched
	for start > 0 && !(bytes.ContainsAny(again[start-1:start], ".!?:") && bytes.ContainsAny(again[start:start+1], whitespace)) {
		start--
	}
	if start == 0 && !isBlank(earlier[len(earlier)-1:]) {
		return append([]byte("\n"), again...)
	}
	return again[start:]
}

// newID returns an id that every provider accepts. One that the model wrote may
// be neither valid nor unique.
func newID(prefix string) string {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789"
	id := []byte(prefix)
	for range 24 {
		id = append(id, letters[rand.N(len(letters))])
	}
	return string(id)
}
