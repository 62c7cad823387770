package transport

import (
	"slices"
	"strings"

	"github.com/toolcall/toolcall/internal/jsonedit"
	"github.com/toolcall/toolcall/internal/jsonindex"
)

// Both protocols write a message's content as a string or as a list of parts,
// and spell a text part and a cache mark alike.

// A part is a piece of content that we write, or one of the caller's that we keep.
type part struct {
	text      string
	kept      jsonindex.Value
	cacheMark []byte
}

func (p part) json() []byte {
	switch {
	case !p.kept.Exists():
		return object(setString("type", "text"), setString("text", p.text), set("cache_control", p.cacheMark))
	case p.cacheMark != nil:
		return jsonedit.Edit(p.kept, set("cache_control", p.cacheMark))
	}
	return p.kept.Raw()
}

func (p part) isPlainText() bool { return !p.kept.Exists() && p.cacheMark == nil }

func (p part) hasCacheMark() bool { return p.cacheMark != nil || cacheMarkOf(p.kept) != nil }

func cacheMarkOf(v jsonindex.Value) []byte { return jsonedit.Given(v.Get("cache_control")) }

func partsOf(content jsonindex.Value) []part {
	var parts []part
	for _, item := range itemsOf(content) {
		if item.Kind() != jsonindex.String {
			parts = append(parts, part{kept: item})
		} else if text := item.Text(); text != "" {
			parts = append(parts, part{text: text})
		}
	}
	return parts
}

// textOf returns the text of a string, or of a list's text parts.
func textOf(content jsonindex.Value) string {
	var text strings.Builder
	for _, p := range partsOf(content) {
		text.WriteString(p.text + p.kept.Get("text").Text())
	}
	return text.String()
}

func listOf(parts []part) []byte {
	items := make([][]byte, len(parts))
	for i, p := range parts {
		items[i] = p.json()
	}
	return jsonedit.Array(items...)
}

// contentOf writes a string, which every server reads, unless the parts need a list.
func contentOf(parts []part, separator string) []byte {
	texts := make([]string, len(parts))
	for i, p := range parts {
		if !p.isPlainText() {
			return listOf(parts)
		}
		texts[i] = p.text
	}
	return jsonedit.String(strings.Join(texts, separator))
}

// withPrompt adds the prompt to a system prompt. Providers cache tools ahead of
// the system prompt, so where there are cache marks the prompt comes first: the
// marks then cover it, and stay in their order.
func withPrompt(system jsonindex.Value, prompt string, cacheMark []byte) []byte {
	parts := append(partsOf(system), part{text: prompt, cacheMark: cacheMark})
	if last := len(parts) - 1; slices.ContainsFunc(parts, part.hasCacheMark) {
		parts = slices.Concat(parts[last:], parts[:last])
	}
	return contentOf(parts, "\n\n")
}

// startingLine makes text start a line after what came before it.
func startingLine(before, text string) string {
	if before == "" || strings.HasSuffix(before, "\n") {
		return text
	}
	return "\n" + text
}

func message(role string, content []byte) []byte {
	return object(setString("role", role), set("content", content))
}
