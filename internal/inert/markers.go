// Package inert spells outside text so that, inside a prompt, it stays text: it
// opens no call, thinking or code block, and closes no wrapper.
package inert

import "strings"

// Tag returns the name of the tag that text starts with, in lower case and
// without a slash or namespace prefix, or "". A special token's name is "|".
func Tag(text string) string {
	if !strings.HasPrefix(text, "<") {
		return ""
	}
	// Backslashes are skipped so that text which looks escaped is escaped again.
	rest := strings.TrimLeft(text[1:], `\/`)
	if strings.HasPrefix(rest, "｜") || len(rest) > 1 && rest[0] == '|' && rest[1] > ' ' { // "<| " is an operator
		return "|"
	}
	end := strings.IndexFunc(rest, func(r rune) bool { return !isWordRune(r) && r != ':' && r != '-' && r != '.' })
	if end >= 0 {
		rest = rest[:end]
	}
	rest = strings.TrimRight(rest, ":-.")
	return strings.ToLower(rest[strings.LastIndexByte(rest, ':')+1:])
}

func isWordRune(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '_'
}

// startsMarker reports whether text starts with a marker of a default format, a
// model's special token, or a tag that prompts and results are wrapped in.
func startsMarker(text string) bool {
	if text[0] == '[' {
		rest := strings.TrimLeft(text[1:], `\/`)
		return hasPrefixFold(rest, "TOOL_CALLS]") || hasPrefixFold(rest, "THINK]")
	}
	switch Tag(text) {
	case "|", "call", "invoke", "function", "functions", "function_calls", "function_results", "result",
		"tool_call", "tool_calls", "start_function_call", "think", "thinking":
		return true
	}
	return false
}

func hasPrefixFold(text, prefix string) bool {
	return len(text) >= len(prefix) && strings.EqualFold(text[:len(prefix)], prefix)
}

// startsFence reports whether text starts with enough backticks or tildes to open a block.
func startsFence(text string) bool {
	return strings.HasPrefix(text, "```") || strings.HasPrefix(text, "~~~")
}

// HasMarker reports whether [Markers] would change text.
func HasMarker(text string) bool {
	for i := range len(text) {
		if (text[i] == '<' || text[i] == '[') && startsMarker(text[i:]) {
			return true
		}
	}
	return false
}
