package inert

import (
	"strings"

	"github.com/toolcall/toolcall/internal/escape"
)

// Markers adds a backslash after the first character of each marker, as in
// <\/result>. Other text, HTML included, is left as it is.
func Markers(text string) string {
	var out strings.Builder
	out.Grow(len(text))
	for i := range len(text) {
		out.WriteByte(text[i])
		if (text[i] == '<' || text[i] == '[') && startsMarker(text[i:]) {
			out.WriteByte('\\')
		}
	}
	return out.String()
}

// Prose escapes markers, control characters and fences. A code span that the
// text leaves open ends with its line.
func Prose(text string) string {
	text = Markers(escape.Controls(text))
	var out strings.Builder
	for i := range len(text) {
		out.WriteByte(text[i])
		if startsFence(text[i:]) {
			out.WriteByte('\\')
		}
	}
	return out.String()
}

// Fenced puts text that holds a fence inside a longer one. Unlike escaping, that
// leaves a Markdown file as the model must quote it in order to edit it.
func Fenced(text string) string {
	longest, run := 0, 0
	for i := range len(text) {
		if run++; text[i] != '`' {
			run = 0
		}
		longest = max(longest, run)
	}
	if longest < 3 && !strings.Contains(text, "~~~") {
		return text
	}
	fence := strings.Repeat("`", max(longest+1, 3))
	return fence + "text\n" + text + "\n" + fence
}
