package provider

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/toolcall/toolcall/internal/jsonindex"
)

// A Failure is a fault of the body itself.
type Failure struct {
	Kind FailureKind
	// Message is safe to print, except for Reported, where it is as the provider sent it.
	Message    string
	Type, Code string // of a Reported failure
	Cause      error  // the read error behind a Cut, if any
}

// FailureKind tells failures apart.
type FailureKind uint8

// The kinds of failure.
const (
	Cut       FailureKind = iota + 1 // the body ended before its end mark
	Reported                         // the provider sent an error
	Malformed                        // the body follows no protocol
	TooLarge                         // a limit was passed
)

// Error returns the message.
func (f *Failure) Error() string { return f.Message }

func malformed(format string, args ...any) *Failure {
	return &Failure{Kind: Malformed, Message: fmt.Sprintf(format, args...)}
}

// Printable returns at most limit bytes of s, with all that a terminal might act on escaped.
func Printable(s string, limit int) string {
	var b strings.Builder
	for i, r := range s {
		switch {
		case i >= limit:
			return b.String() + "…"
		case strconv.IsPrint(r):
			b.WriteRune(r)
		default:
			b.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		}
	}
	return b.String()
}

// excerpt returns the start of data, for a message.
func excerpt(data []byte) string {
	const limit = 120
	return Printable(strings.TrimSpace(string(data[:min(len(data), 2*limit)])), limit)
}

// ErrorIn returns the error that a payload reports, or nil.
func ErrorIn(payload jsonindex.Value) *Failure {
	inner := payload.Get("error")
	switch {
	case hasContent(inner):
		return reported(inner)
	case len(inner.Escaped()) > 0:
		return &Failure{Kind: Reported, Message: inner.Text(), Type: payload.Get("error_type").Text()}
	case payload.Get("type").Is("error"), payload.Get("object").Is("error"):
		return reported(payload)
	}
	return nil
}

// hasContent tells an error object from the blank one that some servers put in every payload.
func hasContent(object jsonindex.Value) bool {
	for _, member := range object.All() {
		if raw := string(member.Raw()); raw != "null" && raw != `""` && raw != "0" {
			return true
		}
	}
	return false
}

// isGatewayError reports whether a payload of no protocol is the kind of error
// body that a web framework or gateway writes, such as {"detail":"Not Found"}.
func isGatewayError(payload jsonindex.Value) bool {
	for _, member := range payload.All() {
		switch string(member.Key()) {
		case "message", "detail", "code", "status", "statusCode", "title", "type", "instance", "request_id":
		default:
			return false
		}
	}
	return payload.Get("detail").Exists() || payload.Get("message").Kind() == jsonindex.String
}

// reported reads an error object. One with no message is given whole, so that nothing is lost.
func reported(object jsonindex.Value) *Failure {
	f := &Failure{Kind: Reported, Message: firstText(object, "message", "detail"), Type: firstText(object, "type", "status")}
	if f.Message == "" {
		f.Message = string(object.Raw())
	}
	if f.Type == "error" {
		f.Type = ""
	}
	if code := object.Get("code"); code.Kind() == jsonindex.Number {
		f.Code = string(code.Raw())
	} else {
		f.Code = code.Text()
	}
	return f
}

// firstString returns the first of an object's named members that is a non-empty string.
func firstString(object jsonindex.Value, keys ...string) jsonindex.Value {
	for _, key := range keys {
		if v := object.Get(key); len(v.Escaped()) > 0 {
			return v
		}
	}
	return jsonindex.Value{}
}

func firstText(object jsonindex.Value, keys ...string) string {
	return firstString(object, keys...).Text()
}
