package inert

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/toolcall/toolcall/internal/escape"
	"github.com/toolcall/toolcall/internal/jsontree"
)

// JSON returns a value minified, with its strings spelled as by [String].
func JSON(v *jsontree.Value) string {
	return string(appendJSON(nil, v))
}

func appendJSON(out []byte, v *jsontree.Value) []byte {
	switch v.Kind() {
	case jsontree.String:
		return appendQuoted(out, v.Text(), '"', false)
	case jsontree.Array, jsontree.Object:
		out = append(out, v.Raw[0])
		for i, child := range v.Children() {
			if i > 0 {
				out = append(out, ',')
			}
			if v.Kind() == jsontree.Object {
				out = append(appendQuoted(out, child.Key, '"', false), ':')
			}
			out = appendJSON(out, child)
		}
		return append(out, v.Raw[len(v.Raw)-1])
	}
	return append(out, v.Raw...)
}

// String returns text as a JSON string that holds no marker, fence or control character.
func String(text string) string {
	return string(appendQuoted(nil, text, '"', false))
}

// Quoted returns text as a quoted value of the compact format, which saves
// escapes by holding line breaks and by a choice of quote.
func Quoted(text string) string {
	quote := '"'
	if strings.Count(text, `"`) > strings.Count(text, `'`) {
		quote = '\''
	}
	return string(appendQuoted(nil, text, quote, true))
}

func appendQuoted(out []byte, text string, quote rune, multiline bool) []byte {
	out = append(out, byte(quote))
	for i, r := range text {
		short := strings.IndexRune("\n\t\r", r)
		switch {
		case r == quote || r == '\\':
			out = append(out, '\\', byte(r))
		case short >= 0 && i == 2 && text[1] == ':': // "C:\new" is refused as a likely Windows path
			out = fmt.Appendf(out, `\u%04x`, r)
		case multiline && (r == '\n' || r == '\t'):
			out = append(out, byte(r))
		case short >= 0:
			out = append(out, '\\', "ntr"[short])
		case escape.IsControl(r), (r == '<' || r == '[') && startsMarker(text[i:]), !multiline && startsFence(text[i:]):
			out = fmt.Appendf(out, `\u%04x`, r)
		default:
			out = utf8.AppendRune(out, r)
		}
	}
	return append(out, byte(quote))
}
