// Package textserver is a scripted model server, for tests and examples. It speaks
// Chat Completions and Anthropic Messages but knows only text, and rejects any
// request with tools or with native calls or results in its history.
package textserver

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync/atomic"

	"github.com/tidwall/gjson"
)

// Every reply reports this usage.
const InputTokens, OutputTokens = 10, 5

// A Request is what the server was asked.
type Request struct {
	System   string
	Messages []string // the text of each of the others; a user's comes first, and the roles alternate
	Body     string
}

// Last returns the text of the last message.
func (r Request) Last() string { return r.Messages[len(r.Messages)-1] }

// A Reply is what the model says, and how that ends.
type Reply struct {
	Reasoning, Text string
	End             End
}

// An End is how a reply ends.
type End string

// The ends.
const (
	Normal End = ""
	Length End = "length" // by the token limit
	Cut    End = "cut"    // the body stops, with no end mark
	Hang   End = "hang"   // nothing more comes until the client leaves
)

// A Server is an [http.Handler] whose Model writes each reply.
type Server struct {
	Model func(Request) Reply
	// Piece is how many characters a streamed event holds. Zero means all.
	Piece int

	count atomic.Int64
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	data, _ := io.ReadAll(r.Body) // a body cut short is invalid, below
	body := gjson.ParseBytes(data)
	request, fault := read(body)
	if w.Header().Set("Content-Type", "application/json"); fault != "" {
		w.WriteHeader(http.StatusBadRequest)
		fmt.Fprintf(w, `{"type":"error","error":{"type":"invalid_request_error","message":%s}}`, quote(fault))
		return
	}
	reply, id := s.Model(request), s.count.Add(1)
	var api api = chat{id, body.Get("stream_options.include_usage").Bool()}
	if strings.HasSuffix(r.URL.Path, "/messages") {
		api = anthropic{id}
	}

	finished := reply.End == Normal || reply.End == Length
	var pieces []string
	if body.Get("stream").Bool() {
		w.Header().Set("Content-Type", "text/event-stream")
		if pieces = api.opening(s.split(reply.Reasoning), s.split(reply.Text)); finished {
			pieces = append(pieces, api.closing(reply)...)
		}
	} else if pieces = []string{api.whole(reply)}; !finished {
		w.Header().Set("Content-Length", fmt.Sprint(len(pieces[0])))
		pieces[0] = pieces[0][:len(pieces[0])/2]
	}
	for _, piece := range pieces {
		io.WriteString(w, piece)
		w.(http.Flusher).Flush()
	}
	if reply.End == Hang {
		<-r.Context().Done()
	}
}

func read(body gjson.Result) (request Request, fault string) {
	if !gjson.Valid(body.Raw) {
		return request, "the body is not JSON"
	}
	for _, key := range []string{"tools", "tool_choice", "parallel_tool_calls", "functions", "function_call"} {
		if body.Get(key).Exists() {
			return request, "this server does not support " + key
		}
	}
	request = Request{Body: body.Raw, System: textOf(body.Get("system"))}
	for i, m := range body.Get("messages").Array() {
		role, content := m.Get("role").Str, m.Get("content")
		switch {
		case m.Get("tool_calls").Exists(), m.Get("function_call").Exists(), content.Get(`#(type%"tool_*")`).Exists():
			return request, fmt.Sprintf("message %d has native calls or results", i)
		case i == 0 && (role == "system" || role == "developer"):
			request.System = textOf(content)
		case role != [...]string{"user", "assistant"}[len(request.Messages)%2]:
			return request, fmt.Sprintf("message %d has the role %q, but user and assistant must alternate", i, role)
		case strings.TrimSpace(textOf(content)) == "":
			return request, fmt.Sprintf("message %d is blank", i)
		default:
			request.Messages = append(request.Messages, textOf(content))
		}
	}
	if len(request.Messages) == 0 {
		return request, "there are no messages"
	}
	return request, ""
}

func textOf(content gjson.Result) string {
	text := content.Str
	for _, part := range content.Get("#.text").Array() {
		text += part.Str
	}
	return text
}

// split returns text as JSON strings.
func (s *Server) split(text string) (pieces []string) {
	for runes := []rune(text); len(runes) > 0; {
		n := len(runes)
		if s.Piece > 0 {
			n = min(n, s.Piece)
		}
		pieces, runes = append(pieces, quote(string(runes[:n]))), runes[n:]
	}
	return pieces
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string cannot fail
	return string(quoted)
}
