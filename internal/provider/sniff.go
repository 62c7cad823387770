package provider

import (
	"bytes"
	"slices"
	"strings"

	"github.com/toolcall/toolcall/internal/jsonindex"
	"github.com/toolcall/toolcall/internal/sse"
)

// A framing is how a body is divided.
type framing uint8

const (
	unsniffed framing = iota
	framedText
	framedSSE
	framedJSON // one object, several in a row, or an array of them
)

// sniff reads as few bytes as will show the body's framing.
func (d *Decoder) sniff() (framing, error) {
	if d.config.Protocol == Text {
		return framedText, nil
	}
	if d.hasAt(0, "\xff\xfe") || d.hasAt(0, "\xfe\xff") || d.hasAt(0, "\x00") || d.hasAt(0, "d\x00") || d.hasAt(0, "e\x00") {
		return 0, malformed("the body is UTF-16 or binary; convert it to UTF-8")
	}
	if d.hasAt(0, "\x1f\x8b") {
		return 0, malformed("the body is gzip-compressed; decompress it first")
	}
	start := 0
	if d.hasAt(0, sse.BOM) || strings.HasPrefix(sse.BOM, string(d.in.Bytes())) { // whole, or cut
		start = min(len(sse.BOM), len(d.in.Bytes()))
	}
	mayBeText := d.config.Protocol == Auto
	for start = d.skipSpace(start); d.hasAt(start, "HTTP/1.") || d.hasAt(start, "HTTP/2 ") || d.hasAt(start, "HTTP/3 "); {
		start, mayBeText = d.skipSpace(d.skipHeaders(start)), false
	}
	if _, ok := d.peek(start); !ok {
		return 0, d.inputEnded(d.peekErr)
	}
	if d.isWebPage(start) {
		return 0, malformed("the body is an HTML or XML page: %s", excerpt(d.pageTitle(start)))
	}

	found := framedText
	if d.isJSON(start, mayBeText) {
		found = framedJSON
	} else if d.isSSE(start, mayBeText) {
		found = framedSSE
	}
	if found != framedText {
		d.in.Discard(start)
	} else if !mayBeText {
		d.lineEnd(start)
		return 0, malformed("the body is neither server-sent events nor JSON: %s", excerpt(d.in.Bytes()[start:]))
	}
	return found, nil
}

// peek waits for the unread byte at offset i.
func (d *Decoder) peek(i int) (byte, bool) {
	for i >= len(d.in.Bytes()) {
		if d.peekErr = d.in.Fill(); d.peekErr != nil {
			return 0, false
		}
	}
	return d.in.Bytes()[i], true
}

// hasAt reports whether word stands at offset i. It reads no further than the first difference.
func (d *Decoder) hasAt(i int, word string) bool {
	for j := range len(word) {
		if c, ok := d.peek(i + j); !ok || c != word[j] {
			return false
		}
	}
	return true
}

// skipWhile returns the offset of the first byte from i on that fails the test, or of the input's end.
func (d *Decoder) skipWhile(i int, test func(byte) bool) int {
	for c, ok := d.peek(i); ok && test(c); c, ok = d.peek(i) {
		i++
	}
	return i
}

func (d *Decoder) skipSpace(i int) int { return d.skipWhile(i, jsonindex.IsSpace) }

func (d *Decoder) lineEnd(i int) int {
	return d.skipWhile(i, func(c byte) bool { return c != '\n' && c != '\r' })
}

// wordAt returns the run of name bytes at offset i, cut to a length that no word of interest has.
func (d *Decoder) wordAt(i int) string {
	room := 32
	end := d.skipWhile(i, func(c byte) bool {
		room--
		return room > 0 && (c|0x20-'a' < 26 || c-'0' < 10 || c == '_' || c == '-')
	})
	return string(d.in.Bytes()[i:end])
}

// skipHeaders passes the status line and headers that curl -i saves, and keeps the status for messages.
func (d *Decoder) skipHeaders(start int) int {
	end := d.lineEnd(start)
	d.status = excerpt(d.in.Bytes()[start:end])
	for end > start {
		if start = end; d.hasAt(start, "\r") {
			start++
		}
		if d.hasAt(start, "\n") {
			start++
		}
		end = d.lineEnd(start)
	}
	return end
}

func (d *Decoder) isWebPage(start int) bool {
	if !d.hasAt(start, "<") {
		return false
	}
	if start++; d.hasAt(start, "!") || d.hasAt(start, "?") {
		start++
	}
	tag := strings.ToLower(d.wordAt(start))
	return slices.Contains([]string{"doctype", "html", "head", "body", "title", "h1", "xml"}, tag)
}

// pageTitle returns a page's title, if it has been read, or else the page.
func (d *Decoder) pageTitle(start int) []byte {
	page := d.in.Bytes()[start:]
	if _, rest, ok := bytes.Cut(page, []byte("<title>")); ok {
		page, _, _ = bytes.Cut(rest, []byte("<"))
	}
	return page
}

// isSSE looks for a data field among lines that are all comments or fields.
func (d *Decoder) isSSE(start int, mayBeText bool) bool {
	known := false // a line so far is one that prose is unlikely to open with
	for i := start; ; i = d.skipSpace(d.lineEnd(i)) {
		if mayBeText && i == start && !slices.ContainsFunc(fieldOpeners, func(f string) bool { return d.hasAt(i, f) }) {
			return false
		}
		name := d.wordAt(i)
		after, more := d.peek(i + len(name))
		switch {
		case !more:
			// The input ended in what may be the name of a field.
			return known || name != "" && !mayBeText && slices.ContainsFunc(fieldOpeners, func(f string) bool { return strings.HasPrefix(f, name) })
		case after != ':':
			return known && d.hasAt(i, `{"error"`)
		case name == "data", name == "error" && d.hasAt(i, "error: {"):
			return true
		case name == "event", name == "" && d.hasAt(i, ": "):
			known = true
		case name == "", name == "id", name == "retry":
			known = known || !mayBeText
		}
		if known && !mayBeText {
			return true
		}
	}
}

// fieldOpeners are the ways in which an event stream is known to begin.
var fieldOpeners = []string{"data:", "event:", ":", "id:", "retry:", "error: {"}

// isJSON reports whether the body opens with a provider's JSON, and not with JSON that a model wrote.
func (d *Decoder) isJSON(start int, mayBeText bool) bool {
	if d.hasAt(start, "[") {
		start = d.skipSpace(start + 1)
	}
	if _, more := d.peek(start); !more {
		return true
	}
	if !d.hasAt(start, "{") || !mayBeText {
		return d.hasAt(start, "{")
	}
	quote := d.skipSpace(start + 1)
	if c, more := d.peek(quote); !more || c != '"' {
		return !more
	}
	key := d.wordAt(quote + 1)
	if _, more := d.peek(quote + 1 + len(key)); !more {
		return true
	}
	if slices.Contains(envelopeKeys, key) {
		return false // decided early, so that the call's arguments stream
	}
	if d.config.Unknown != nil {
		return true
	}
	if object, err := d.objectAt(start); err == nil {
		if payload, err := d.index.Parse(object); err == nil {
			return identify(payload) != Any || ErrorIn(payload) != nil || isGatewayError(payload)
		}
	}
	return slices.Contains(payloadKeys, key)
}

// envelopeKeys open a call that a model writes as JSON, and no provider's payload.
var envelopeKeys = []string{
	"name", "tool", "tool_name", "action", "function", "tool_calls",
	"arguments", "parameters", "args", "params", "input", "action_input",
}

// payloadKeys open providers' payloads. They decide only where the first one is cut or invalid.
var payloadKeys = []string{
	"id", "object", "model", "created", "choices", "type", "candidates", "promptFeedback",
	"usageMetadata", "index", "content", "message", "response", "error",
}
