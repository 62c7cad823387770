// Package escape writes text so that a terminal shows it and does not obey it.
package escape

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// IsControl reports whether r can move a terminal's cursor, start a control
// sequence, or reorder the text that follows it.
func IsControl(r rune) bool {
	return unicode.IsControl(r) || '\u202A' <= r && r <= '\u202E' || '\u2066' <= r && r <= '\u2069'
}

// Controls spells each control character as \uXXXX, except tabs and line ends,
// and replaces invalid UTF-8. Minified JSON keeps its meaning.
func Controls(text string) string {
	var out strings.Builder
	copied := 0
	for i, r := range text {
		if ' ' <= r && r <= '~' || r == '\n' || r == '\t' || strings.HasPrefix(text[i:], "\r\n") {
			continue
		}
		switch _, size := utf8.DecodeRuneInString(text[i:]); {
		case IsControl(r):
			fmt.Fprintf(&out, `%s\u%04x`, text[copied:i], r)
			copied = i + size
		case r == utf8.RuneError && size == 1:
			out.WriteString(text[copied:i])
			out.WriteRune(r)
			copied = i + size
		}
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}
