package transport_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/iotest"
	"unicode/utf8"

	"github.com/toolcall/toolcall/internal/textserver"
	"github.com/toolcall/toolcall/transport"
)

func pathFor(anthropic bool) string {
	if anthropic {
		return anthropicPath
	}
	return chatPath
}

// FuzzRequest checks that a request is sent untouched, or sent as valid JSON, or refused in valid JSON.
func FuzzRequest(f *testing.F) {
	for _, c := range loadCases[requestCase](f, "requests.json") {
		f.Add(string(c.Request), c.Path == anthropicPath)
	}
	f.Fuzz(func(t *testing.T, request string, anthropic bool) {
		sent, status, response, err := sentFor(transport.Options{StopSequences: true}, pathFor(anthropic), request)
		switch {
		case err != nil:
			t.Fatal(err)
		case status == http.StatusBadRequest:
			sent = response
		case sent == request:
			return
		}
		if !json.Valid([]byte(sent)) || utf8.ValidString(request) && !utf8.ValidString(sent) {
			t.Fatalf("status %d, and wrote %q", status, sent)
		}
	})
}

// FuzzResponse takes its input as a provider's body, which must give the same
// however it arrives, and as a model's text, which must give the same by every route.
func FuzzResponse(f *testing.F) {
	for _, c := range loadCases[wireCase](f, "wire.json") {
		f.Add(c.Responses[0].text(), c.Path == anthropicPath, c.Stream)
	}
	for _, c := range loadCases[replyCase](f, "replies.json") {
		f.Add(c.Replies[0].Text, false, true)
	}
	f.Fuzz(func(t *testing.T, input string, anthropic, stream bool) {
		if len(input) > 2<<10 {
			t.Skip()
		}
		wire := wireCase{Path: pathFor(anthropic), Stream: stream, Responses: []wireResponse{{Body: input}}}
		whole, _ := wire.run(func(r io.Reader) io.Reader { return r })
		trickled, _ := wire.run(iotest.OneByteReader)
		if whole.Error != trickled.Error || strings.Count(whole.Body, `"ID"`) != strings.Count(trickled.Body, `"ID"`) {
			t.Fatalf("whole: %+v\na byte at a time: %+v", whole, trickled)
		}
		if !stream && json.Valid([]byte(input)) && !json.Valid([]byte(whole.Body)) && whole.Error == "" {
			t.Fatalf("wrote %q", whole.Body)
		}

		reply := replyCase{Replies: []textserver.Reply{{Text: string([]rune(input))}}}
		want, _ := reply.run(t, route{path: pathFor(!anthropic)})
		got, _ := reply.run(t, route{path: pathFor(anthropic), stream: true, piece: 1 + len(input)/64})
		if diff := diffOutcomes(want, got); diff != "" {
			t.Fatalf("(-unstreamed +streamed):\n%s", diff)
		}
	})
}
