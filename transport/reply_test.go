package transport_test

import (
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/textserver"
	"github.com/toolcall/toolcall/transport"
)

// A replyCase must come out the same in both protocols, however it is sent.
type replyCase struct {
	Why     string
	Options transport.Options
	Choice  string // a key of choices
	Replies []textserver.Reply
	Want    outcome
}

type outcome struct {
	seen
	Told     []toolcall.Code // what the hook got
	Followed []string        // the messages added to ask again, in the last request
}

var choices = map[string]map[string]string{
	"none":     {chatPath: `,"tool_choice":"none"`, anthropicPath: `,"tool_choice":{"type":"none"}`},
	"required": {chatPath: `,"tool_choice":"required"`, anthropicPath: `,"tool_choice":{"type":"any"}`},
	"ping":     {chatPath: `,"tool_choice":{"type":"function","function":{"name":"ping"}}`, anthropicPath: `,"tool_choice":{"type":"tool","name":"ping"}`},
	"single":   {chatPath: `,"parallel_tool_calls":false`, anthropicPath: `,"tool_choice":{"type":"auto","disable_parallel_tool_use":true}`},
}

// A route is one way for a reply to travel.
type route struct {
	path          string
	stream        bool
	piece         int
	ignoresStream bool // the server answers with JSON all the same
}

func routes() (all []route) {
	for _, path := range []string{chatPath, anthropicPath} {
		all = append(all, route{path: path}, route{path: path, stream: true, ignoresStream: true})
		for _, piece := range []int{0, 1, 2, 3, 7} {
			all = append(all, route{path: path, stream: true, piece: piece})
		}
	}
	return all
}

// run plays the case, repeating its last reply if need be. It also returns the number of requests.
func (c replyCase) run(t *testing.T, r route) (got outcome, asked int) {
	server := recorded(&textserver.Server{Piece: r.piece, Model: func(req textserver.Request) textserver.Reply {
		if asked++; asked > 1 {
			got.Followed = req.Messages[1:]
		}
		return c.Replies[min(asked, len(c.Replies))-1]
	}})
	c.Options.OnFailure = func(_ *http.Request, failed *toolcall.CallError) { got.Told = append(got.Told, failed.Code) }
	through := transport.New(roundTripFunc(func(req *http.Request) (*http.Response, error) {
		if r.ignoresStream {
			body, _ := io.ReadAll(req.Body)
			req = newPost(r.path, strings.Replace(string(body), `"stream":true`, `"stream":false`, 1))
		}
		return server(req)
	}), c.Options)

	status, response, err := post(through, r.path, requestFor(r.path, r.stream, choices[c.Choice][r.path]))
	if err != nil || status != http.StatusOK {
		t.Fatalf("%+v: status %d, %v\n%s", r, status, err, response)
	}
	client := readResponse(r.path, r.stream, response)
	client.require(client.inputTokens == int64(asked*textserver.InputTokens) && client.outputTokens == int64(asked*textserver.OutputTokens),
		fmt.Sprint("the usage of ", asked, " requests"), response)
	for _, fault := range client.faults {
		t.Errorf("%+v: %s", r, fault)
	}
	got.seen = client.seen
	return got, asked
}

func diffOutcomes(want, got outcome) string {
	return cmp.Diff(want, got, cmp.AllowUnexported(outcome{}))
}

func TestReplies(t *testing.T) {
	for _, c := range loadCases[replyCase](t, "replies.json") {
		t.Run(c.Why, func(t *testing.T) {
			for _, r := range routes() {
				got, asked := c.run(t, r)
				if diff := diffOutcomes(c.Want, got); diff != "" || asked != len(c.Replies) {
					t.Fatalf("%+v: %d requests for %d replies (-want +got):\n%s", r, asked, len(c.Replies), diff)
				}
			}
		})
	}
}
