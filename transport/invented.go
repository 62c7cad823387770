package transport

import (
	"bytes"

	"github.com/toolcall/toolcall/internal/scan"
)

// resultOpeners start a result in our formats and in models' own, in lower case.
// A tag may also have a namespace prefix.
var resultOpeners = []string{
	"<result>", "<result ", "<results>", "<function_result", "<function_response",
	"<tool_result", "<tool_response", "<tool_output", "<observation>",
	"<start_function_response>", "<|tool_response", "<|observation|>", "<｜tool▁output",
	"[tool_result", "\nobservation:",
}

const maxNamespace = 32

// A resultFilter finds where, in the text after a call, the model starts to make up its result.
type resultFilter struct {
	held []byte // may be the start of an opener
	last byte   // the byte before it
}

// scan returns the text that is certainly no result. If one starts, dropped is
// the number of bytes from there to the end of text.
func (f *resultFilter) scan(text []byte) (clean []byte, dropped int) {
	if len(f.held) > 0 {
		text, f.held = append(f.held, text...), nil
	}
	for i, b := range text {
		if b == '\n' || (b == '<' || b == '[') && f.last != '`' { // in a code span it is only mentioned
			if whole, partial := matchOpener(text[i:]); whole {
				return text[:i], len(text) - i
			} else if partial {
				f.held = bytes.Clone(text[i:])
				return text[:i], 0
			}
		}
		f.last = b
	}
	return text, 0
}

// flush returns what was held, now that no more text follows it.
func (f *resultFilter) flush() []byte {
	held := f.held
	*f = resultFilter{}
	return held
}

func matchOpener(text []byte) (whole, partial bool) {
	mark, rest := text[0], text[1:]
	if mark == '<' {
		n := 0
		for n < len(rest) && n <= maxNamespace && 'a' <= scan.Lower(rest[n]) && scan.Lower(rest[n]) <= 'z' {
			n++
		}
		if n == len(rest) {
			return false, true
		}
		if rest[n] == ':' {
			rest = rest[n+1:]
		}
	}
	for _, opener := range resultOpeners {
		if n := min(len(rest), len(opener)-1); opener[0] == mark && scan.EqualFold(rest[:n], opener[1:1+n]) {
			if n == len(opener)-1 {
				return true, false
			}
			partial = true
		}
	}
	return false, partial
}
