package transport_test

import (
	"errors"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/transport"
)

// A wireCase gives the exact bytes of both sides. A stream is a list of its
// events, in which a payload stands for itself with its framing.
type wireCase struct {
	Why, Path string
	Stream    bool
	Options   transport.Options
	Request   string // more members, as for requestFor
	Responses []wireResponse
	Want      wireResponse
}

type wireResponse struct {
	Status int      `json:",omitempty"` // if not 200
	Body   string   `json:",omitempty"`
	Events []string `json:",omitempty"`
	Error  string   `json:",omitempty"` // cut or protocol
}

var (
	randomID  = regexp.MustCompile(`"(call|toolu)_[A-Za-z0-9]{24}"`)
	eventType = regexp.MustCompile(`^\{"type":"(\w+)"`)
)

func framed(event string) string {
	if match := eventType.FindStringSubmatch(event); match != nil {
		return "event: " + match[1] + "\ndata: " + event
	} else if strings.HasPrefix(event, "{") || event == "[DONE]" {
		return "data: " + event
	}
	return event
}

func (r wireResponse) text() string {
	text := r.Body
	for _, event := range r.Events {
		text += framed(event) + "\n\n"
	}
	return text
}

// keepAlives depend on how the bytes arrive, and so are left out of the cases.
var keepAlives = regexp.MustCompile(`(: keep-alive|event: ping\n.*|data: \{"id":"c","choices":\[\{"index":\d,"delta":\{("content":"")?\},"finish_reason":null\}\]\})\n\n`)

func errorWord(err error) string {
	switch {
	case err == nil:
		return ""
	case errors.Is(err, io.EOF):
		return "an error that passes for a clean end"
	case errors.Is(err, toolcall.ErrCut):
		return "cut"
	case errors.Is(err, toolcall.ErrProtocol):
		return "protocol"
	}
	return err.Error()
}

func (c wireCase) run(read func(io.Reader) io.Reader) (got wireResponse, asked int) {
	status, response, err := post(transport.New(roundTripFunc(func(*http.Request) (*http.Response, error) {
		asked++
		next := c.Responses[min(asked, len(c.Responses))-1]
		return respond(max(next.Status, http.StatusOK), read(strings.NewReader(next.text()))), nil
	}), c.Options), c.Path, requestFor(c.Path, c.Stream, c.Request))
	if status != http.StatusOK {
		got.Status = status
	}
	got.Body, got.Error = randomID.ReplaceAllString(keepAlives.ReplaceAllString(response, ""), `"ID"`), errorWord(err)
	return got, asked
}

func TestWire(t *testing.T) {
	for _, c := range loadCases[wireCase](t, "wire.json") {
		t.Run(c.Why, func(t *testing.T) {
			want := wireResponse{Status: c.Want.Status, Body: c.Want.text(), Error: c.Want.Error}
			for _, read := range []func(io.Reader) io.Reader{iotest.OneByteReader, iotest.HalfReader, iotest.DataErrReader} {
				got, asked := c.run(read)
				if diff := cmp.Diff(want, got); diff != "" || asked != len(c.Responses) {
					t.Fatalf("%d requests for %d responses (-want +got):\n%s", asked, len(c.Responses), diff)
				}
			}
		})
	}
}
