package render

import (
	"strings"

	"github.com/toolcall/toolcall/internal/escape"
	"github.com/toolcall/toolcall/internal/inert"
	"github.com/toolcall/toolcall/internal/jsontree"
)

func (r *Renderer) invoke(name, body string) string {
	return "<" + r.prefix + `invoke name="` + name + "\">\n" + body + r.closer("invoke")
}

func (r *Renderer) closer(tag string) string {
	return "</" + r.prefix + tag + ">"
}

// invokeParameters writes one element an argument, if raw text can carry them all.
func (r *Renderer) invokeParameters(arguments *jsontree.Value) (body string, ok bool) {
	var out strings.Builder
	for _, member := range arguments.Children() {
		value := member.Text()
		if member.Kind() != jsontree.String {
			value = inert.JSON(member)
		}
		if !safeRaw(member.Key) || !safeRaw(value) {
			return "", false
		}
		out.WriteString("<" + r.prefix + `parameter name="` + member.Key + `">` + value + r.closer("parameter") + "\n")
	}
	return out.String(), true
}

// safeRaw reports whether text may stand unescaped. The parser could tell most
// tags in a value from structure, but a model that reads them may not.
func safeRaw(text string) bool {
	for i := range len(text) {
		if text[i] == '<' && inert.Tag(text[i:]) == "parameter" {
			return false
		}
	}
	return !inert.HasMarker(text) && escape.Controls(text) == text
}
