package transport_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/toolcall/toolcall/internal/textserver"
	"github.com/toolcall/toolcall/transport"
)

// streamShapes gives, for each protocol, the events that open a stream, one of text, and those that end it.
var streamShapes = map[string]struct{ opening, text, closing string }{
	chatPath: {
		framed(`{"id":"c","object":"chat.completion.chunk","choices":[{"index":0,"delta":{"role":"assistant"}}]}`) + "\n\n",
		framed(`{"id":"c","object":"chat.completion.chunk","created":1700000000,"model":"some-model-2025-01-01","service_tier":"default",`+
			`"system_fingerprint":"fp_0123456789","choices":[{"index":0,"delta":{"content":%q},"logprobs":null,"finish_reason":null}]}`) + "\n\n",
		wireResponse{Events: []string{`{"id":"c","object":"chat.completion.chunk","choices":[{"index":0,"delta":{},"finish_reason":"stop"}]}`, "[DONE]"}}.text(),
	},
	anthropicPath: {
		wireResponse{Events: []string{`{"type":"message_start","message":{}}`, `{"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}`}}.text(),
		framed(`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":%q}}`) + "\n\n",
		wireResponse{Events: []string{`{"type":"content_block_stop","index":0}`, `{"type":"message_delta","delta":{"stop_reason":"end_turn"}}`, `{"type":"message_stop"}`}}.text(),
	},
}

// openStream returns the two ends of a stream whose provider is the test itself.
func openStream(t *testing.T, path string) (provider io.Writer, caller io.ReadCloser) {
	body, provider := io.Pipe()
	resp, err := transport.New(roundTripFunc(func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
	}), transport.Options{}).RoundTrip(newPost(path, requestFor(path, true, "")))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { resp.Body.Close() })
	return provider, resp.Body
}

// readUntil blocks, and so fails the test by its timeout, if what it waits for is held back.
func readUntil(t *testing.T, r io.Reader, want string) (read string) {
	t.Helper()
	for buf := make([]byte, 4096); !strings.Contains(read, want); {
		n, err := r.Read(buf)
		if read += string(buf[:n]); err != nil {
			t.Fatalf("%v before %s, after:\n%s", err, want, read)
		}
	}
	return read
}

var keepAliveOf = map[string]string{chatPath: `"delta":{"content":""}`, anthropicPath: "event: ping"}

func TestEverythingIsSentAtOnce(t *testing.T) {
	for path, shape := range streamShapes {
		provider, caller := openStream(t, path)
		var response string
		for _, step := range [][2]string{
			{shape.opening + fmt.Sprintf(shape.text, "Hello"), "Hello"},
			{fmt.Sprintf(shape.text, "<call>chop "), keepAliveOf[path]},
			{fmt.Sprintf(shape.text, "on"), keepAliveOf[path]},
			{": the provider's own keep-alive\n\n", keepAliveOf[path]},
			{fmt.Sprintf(shape.text, "ion</call>"), "onion"},
		} {
			go io.WriteString(provider, step[0])
			response += readUntil(t, caller, step[1])
		}
		go io.WriteString(provider, shape.closing)
		rest, err := io.ReadAll(caller)
		got := readResponse(path, true, response+string(rest))
		if diff := cmp.Diff(seen{Text: "Hello", Calls: []string{`chop {"food":"onion"}`}, Stop: "calls"}, got.seen); diff != "" || err != nil || got.faults != nil {
			t.Errorf("%s: %v, %q (-want +got):\n%s", path, err, got.faults, diff)
		}
	}
}

func TestKeepAliveWhileTheProviderIsSilentInACall(t *testing.T) {
	for path, shape := range streamShapes {
		t.Run(path, func(t *testing.T) {
			t.Parallel()
			provider, caller := openStream(t, path)
			go io.WriteString(provider, shape.opening+fmt.Sprintf(shape.text, "Hello<call>chop on"))
			readUntil(t, caller, "Hello")
			readUntil(t, caller, keepAliveOf[path])
		})
	}
}

func transportGoroutines() int {
	buf := make([]byte, 16<<20)
	return strings.Count(string(buf[:runtime.Stack(buf, true)]), "created by github.com/toolcall/toolcall/transport.")
}

// expectGoroutines waits, since a goroutine that has done its last act may still be listed.
func expectGoroutines(t *testing.T, count func() int, most int) {
	t.Helper()
	for deadline := time.Now().Add(time.Minute); count() > most; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatalf("%d goroutines are left, not %d", count(), most)
		}
	}
}

func TestClosingAnUnreadBodyEndsItsGoroutine(t *testing.T) {
	provider, caller := openStream(t, chatPath)
	if n := transportGoroutines(); n == 0 {
		t.Fatal("the stream's goroutine was not found")
	}
	caller.Close()
	if _, err := io.WriteString(provider, "x"); !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("the provider's body is still open: %v", err)
	}
	if _, err := caller.Read(make([]byte, 1)); err == nil || err == io.EOF {
		t.Errorf("a read after Close gave %v", err)
	}
	expectGoroutines(t, transportGoroutines, 0)
}

func TestCancellingWhileAskingAgain(t *testing.T) {
	for _, stream := range []bool{false, true} {
		ctx, cancel := context.WithCancel(context.Background())
		asked := 0
		through := transport.New(roundTripFunc(func(req *http.Request) (*http.Response, error) {
			if asked++; asked == 1 {
				return recorded(says("<call>chop</call>"))(req)
			}
			cancel()
			<-req.Context().Done()
			return nil, req.Context().Err()
		}), transport.Options{Retries: 5})
		resp, err := through.RoundTrip(newPost(chatPath, requestFor(chatPath, stream, "")).WithContext(ctx))
		if err == nil {
			_, err = io.ReadAll(resp.Body)
			resp.Body.Close()
		}
		if cancel(); !errors.Is(err, context.Canceled) || asked != 2 {
			t.Errorf("stream %t: %v after %d requests", stream, err, asked)
		}
	}
}

func TestConcurrentStreamsLeaveNothingBehind(t *testing.T) {
	before := runtime.NumGoroutine()
	server := httptest.NewServer(&textserver.Server{Piece: 3, Model: func(req textserver.Request) textserver.Reply {
		switch {
		case strings.Contains(req.Body, `"hang"`):
			return textserver.Reply{Text: "Wait. <call>chop on", End: textserver.Hang}
		case len(req.Messages) == 1:
			return textserver.Reply{Text: "<call>chop</call>"}
		}
		return textserver.Reply{Text: "<call>chop onion</call><call>ping</call>"}
	}})
	base := &http.Transport{}
	through := transport.New(base, transport.Options{})

	var group sync.WaitGroup
	for i := range 200 {
		group.Add(1)
		go func() {
			defer group.Done()
			path := []string{chatPath, anthropicPath}[i%2]
			if i%5 == 0 {
				_, response, err := post(through, server.URL+path, requestFor(path, true, ""))
				if got := readResponse(path, true, response); err != nil || len(got.Calls) != 2 || got.faults != nil {
					t.Errorf("stream %d: %+v, %v", i, got, err)
				}
				return
			}
			ctx, cancel := context.WithCancel(context.Background())
			t.Cleanup(cancel)
			resp, err := through.RoundTrip(newPost(server.URL+path, requestFor(path, true, `,"user":"hang"`)).WithContext(ctx))
			if err != nil {
				t.Error(err)
				return
			}
			switch i % 5 {
			case 1:
				resp.Body.Close()
			case 2: // never read, never closed
				cancel()
			case 3:
				resp.Body.Read(make([]byte, 10))
				go resp.Body.Close()
				io.Copy(io.Discard, resp.Body)
			case 4:
				go cancel()
				if _, err := io.Copy(io.Discard, resp.Body); !errors.Is(err, context.Canceled) {
					t.Errorf("stream %d: %v", i, err)
				}
			}
		}()
	}
	group.Wait()
	server.Close()
	base.CloseIdleConnections()
	expectGoroutines(t, runtime.NumGoroutine, before)
}
