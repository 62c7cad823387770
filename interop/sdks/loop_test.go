package sdks

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/toolcall/toolcall/internal/textserver"
	"github.com/toolcall/toolcall/transport"
	"github.com/tidwall/gjson"
)

// longText holds a call for more events than go-openai would take comments in a row.
var longText = strings.Repeat("word ", 250)

// editor goes on only if the history shows its earlier calls and their results, as text.
func editor(req textserver.Request) textserver.Reply {
	switch last := req.Last(); {
	case !strings.Contains(req.System, system) || !strings.Contains(req.System, "write path text?"):
	case last == "Join a and b.":
		return textserver.Reply{Reasoning: "Both at once.", Text: "Reading.\n<call>read a</call>\n<call>read b</call>\n<result tool=\"read\">made up</result>"}
	case strings.HasPrefix(last, `<result tool="read">did a</result>`) && strings.HasSuffix(last, `<result tool="read">did b</result>`) &&
		req.Messages[1] == "Reading.\n<call>read a</call>\n<call>read b</call>":
		return textserver.Reply{Text: "Writing. <call>write text=x</call>"}
	case strings.Contains(last, `"path" is missing`):
		return textserver.Reply{Text: `Writing. <call>write c text="` + longText + `"</call>`}
	case last == `<result tool="write">did c</result>` && len(req.Messages) == 5:
		return textserver.Reply{Text: "Done."}
	}
	return textserver.Reply{Text: "Unexpected: " + req.Body}
}

func runLoop(ctx context.Context, a agent, stream bool) (turns []turn, err error) {
	for {
		t, err := a.step(ctx, stream)
		if turns = append(turns, t); err != nil || len(t.Calls) == 0 {
			return turns, err
		}
		var results []string
		for _, c := range t.Calls {
			results = append(results, "did "+gjson.Get(c.Arguments, "path").Str)
		}
		a.answer(t.Calls, results)
	}
}

func (s sdk) diffLoop(got []turn) string {
	const tokens = textserver.InputTokens + textserver.OutputTokens
	return cmp.Diff([]turn{
		{"Reading.\n", []call{{"", "read", `{"path":"a"}`}, {"", "read", `{"path":"b"}`}}, s.calls, tokens},
		{"Writing. ", []call{{"", "write", `{"path":"c","text":"` + longText + `"}`}}, s.calls, 2 * tokens},
		{"Done.", nil, s.normal, tokens},
	}, got, cmpopts.IgnoreFields(call{}, "ID"))
}

func newClient() *http.Client {
	return &http.Client{Transport: transport.New(&http.Transport{}, transport.Options{})}
}

// forEachWay runs a test for each SDK, streamed and not, against the model.
func forEachWay(t *testing.T, model func(textserver.Request) textserver.Reply, test func(t *testing.T, s sdk, url string, stream bool)) {
	server := httptest.NewServer(&textserver.Server{Model: model, Piece: 3})
	defer server.Close()
	for _, s := range sdks {
		for _, stream := range []bool{false, true} {
			t.Run(fmt.Sprintf("%s/stream=%t", s.name, stream), func(t *testing.T) { test(t, s, server.URL, stream) })
		}
	}
}

func TestAgentLoop(t *testing.T) {
	forEachWay(t, editor, func(t *testing.T, s sdk, url string, stream bool) {
		turns, err := runLoop(t.Context(), s.start(newClient(), url, "Join a and b."), stream)
		if diff := s.diffLoop(turns); diff != "" || err != nil {
			t.Errorf("%v (-want +got):\n%s", err, diff)
		}
	})
}

func TestServerRefusesToolsWithoutTheTransport(t *testing.T) {
	forEachWay(t, editor, func(t *testing.T, s sdk, url string, stream bool) {
		if _, err := s.start(&http.Client{}, url, "Join a and b.").step(t.Context(), stream); err == nil || !strings.Contains(err.Error(), "400") {
			t.Errorf("got %v", err)
		}
	})
}

func TestCutUpstreamIsAnError(t *testing.T) {
	cut := func(textserver.Request) textserver.Reply {
		return textserver.Reply{Text: "<call>read a</call><call>read b", End: textserver.Cut}
	}
	forEachWay(t, cut, func(t *testing.T, s sdk, url string, stream bool) {
		if got, err := s.start(newClient(), url, "Go.").step(t.Context(), stream); err == nil || !strings.Contains(err.Error(), "cut short") {
			t.Errorf("got %+v, %v", got, err)
		}
	})
}

func TestConcurrentStreamsWithCancellations(t *testing.T) {
	const streams = 200
	before := runtime.NumGoroutine()
	cancels := map[string]context.CancelFunc{}
	contexts := make([]context.Context, streams)
	for i := range contexts {
		contexts[i], cancels[fmt.Sprint(i)] = context.WithCancel(t.Context())
	}
	server := httptest.NewServer(&textserver.Server{Piece: 100, Model: func(req textserver.Request) textserver.Reply {
		switch cancel := cancels[req.Messages[0]]; {
		case cancel == nil:
			return editor(req)
		case len(req.Messages) == 1:
			return textserver.Reply{Text: "Wait. <call>read</call>"}
		default: // the caller is in mid-stream, and the model has been asked again
			go cancel()
			return textserver.Reply{Text: "<call>read a", End: textserver.Hang}
		}
	}})
	client := newClient()

	var group sync.WaitGroup
	for i, ctx := range contexts {
		group.Go(func() {
			s := sdks[i%len(sdks)]
			if i%2 == 0 {
				if _, err := s.start(client, server.URL, fmt.Sprint(i)).step(ctx, true); !errors.Is(err, context.Canceled) {
					t.Errorf("%s: a cancelled stream gave %v", s.name, err)
				}
			} else if turns, err := runLoop(ctx, s.start(client, server.URL, "Join a and b."), true); err != nil || s.diffLoop(turns) != "" {
				t.Errorf("%s: %v\n%s", s.name, err, s.diffLoop(turns))
			}
		})
	}
	group.Wait()
	server.Close()
	client.CloseIdleConnections()
	for deadline := time.Now().Add(time.Minute); runtime.NumGoroutine() > before; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d goroutines are left, not %d", runtime.NumGoroutine(), before)
		}
	}
}
