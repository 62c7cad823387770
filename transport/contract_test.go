package transport_test

import (
	"bytes"
	"compress/gzip"
	"compress/zlib"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/textserver"
	"github.com/toolcall/toolcall/transport"
)

type countedBody struct {
	io.Reader
	closes int
}

func (b *countedBody) Close() error { b.closes++; return nil }

func says(text string) *textserver.Server {
	return &textserver.Server{Piece: 4, Model: func(textserver.Request) textserver.Reply { return textserver.Reply{Text: text} }}
}

func gzipped(data string) string {
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	io.WriteString(w, data)
	w.Close()
	return out.String()
}

func TestRoundTripperContract(t *testing.T) {
	for _, stream := range []bool{false, true} {
		var bodies []*countedBody
		var keys []string
		through := transport.New(roundTripFunc(func(req *http.Request) (*http.Response, error) {
			again, _ := req.GetBody()
			data, _ := io.ReadAll(again)
			if req.ContentLength != int64(len(data)) || req.Header.Get("Content-Length") != "" || req.Header.Get("Authorization") != "key" || req.URL.RawQuery != "a=1" {
				t.Errorf("sent %d bytes with %+v", len(data), req)
			}
			keys = append(keys, req.Header.Get("Idempotency-Key"))
			resp, err := recorded(says("<call>chop</call>"))(req)
			resp.Header.Set("Content-Length", "1")
			resp.Header.Set("Request-Id", "r")
			bodies = append(bodies, &countedBody{Reader: resp.Body})
			resp.Body = bodies[len(bodies)-1]
			return resp, err
		}), transport.Options{})

		req := newPost(chatPath+"?a=1", requestFor(chatPath, stream, ""))
		req.Header = http.Header{"Authorization": {"key"}, "Content-Length": {"1"}, "Accept-Encoding": {"br"}, "Idempotency-Key": {"once"}}
		bodies = append(bodies, &countedBody{Reader: req.Body})
		req.Body = bodies[0]
		before := req.Clone(req.Context())
		resp, err := through.RoundTrip(req)
		if err != nil {
			t.Fatal(err)
		}
		data, err := io.ReadAll(resp.Body)
		resp.Body.Close()

		if !cmp.Equal(before.Header, req.Header) || req.Body != before.Body || req.ContentLength != before.ContentLength || resp.Request != req {
			t.Errorf("the caller's request changed, or is not the response's: %+v", req)
		}
		length, header := int64(len(data)), strconv.Itoa(len(data))
		if stream {
			length, header = -1, ""
		}
		if err != nil || resp.ContentLength != length || resp.Header.Get("Content-Length") != header || resp.Header.Get("Request-Id") != "r" {
			t.Errorf("read %d bytes, %v, from %+v", len(data), err, resp)
		}
		for i, body := range bodies {
			if body.closes != 1 {
				t.Errorf("body %d was closed %d times", i, body.closes)
			}
		}
		if diff := cmp.Diff([]string{"once", ""}, keys); diff != "" {
			t.Errorf("idempotency keys (-want +got):\n%s", diff)
		}
	}
}

func TestCompression(t *testing.T) {
	// The server compresses whether or not it is asked to.
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, req *http.Request) {
		if encodings := req.Header.Get("Content-Encoding") + req.Header.Get("Accept-Encoding"); encodings != "" && encodings != "gzip" {
			t.Errorf("encodings %q", encodings)
		}
		resp, _ := recorded(says("<call>ping</call>"))(req)
		data, _ := io.ReadAll(resp.Body)
		w.WriteHeader(http.StatusEarlyHints)
		w.Header().Set("Content-Encoding", "gzip")
		io.WriteString(w, gzipped(string(data)))
	}))
	defer server.Close()
	for _, baseDecodes := range []bool{false, true} {
		client := &http.Client{Transport: transport.New(&http.Transport{DisableCompression: !baseDecodes}, transport.Options{})}
		defer client.CloseIdleConnections()
		for _, stream := range []bool{false, true} {
			req := newPost(server.URL+chatPath, gzipped(requestFor(chatPath, stream, "")))
			req.Header = http.Header{"Content-Encoding": {"gzip"}, "Accept-Encoding": {"br, gzip"}}
			resp, err := client.Do(req)
			if err != nil {
				t.Fatal(err)
			}
			data, err := io.ReadAll(resp.Body)
			resp.Body.Close()
			if got := readResponse(chatPath, stream, string(data)); err != nil || len(got.Calls) != 1 || resp.Header.Get("Content-Encoding") != "" {
				t.Errorf("stream %t: %v, %v\n%s", stream, err, resp.Header, data)
			}
		}
	}
}

func TestEncodingsThatWereNotAskedFor(t *testing.T) {
	var deflated bytes.Buffer
	w := zlib.NewWriter(&deflated)
	io.WriteString(w, `{"choices":[{"message":{"content":"<call>ping</call>"}}]}`)
	w.Close()
	for encoding, want := range map[string]error{"deflate": nil, "br": toolcall.ErrProtocol} {
		_, response, err := post(transport.New(roundTripFunc(func(*http.Request) (*http.Response, error) {
			resp := respond(http.StatusOK, bytes.NewReader(deflated.Bytes()))
			resp.Header.Set("Content-Encoding", encoding)
			return resp, nil
		}), transport.Options{}), chatPath, requestFor(chatPath, false, ""))
		if !errors.Is(err, want) || want == nil && !strings.Contains(response, `"tool_calls"`) {
			t.Errorf("%s: got %q, %v", encoding, response, err)
		}
	}
}

func TestResponseToHistoryAloneIsUntouched(t *testing.T) {
	const request = `{"messages":[{"role":"tool","content":"1"}]}`
	if _, response, err := post(transport.New(recorded(says("<call>ping</call>")), transport.Options{}), chatPath, request); !strings.Contains(response, `\u003ccall\u003eping`) {
		t.Errorf("got %s, %v", response, err)
	}
}

func TestWhatIsNotJSONIsSentAsItIs(t *testing.T) {
	for _, request := range []string{`{"tools":[`, "\xff", strings.Repeat("[", 1<<20)} {
		if sent, _, _, err := sentFor(transport.Options{}, chatPath, request); sent != request {
			t.Errorf("sent %.40q for %.40q, %v", sent, request, err)
		}
	}
}

func TestStreamWhereJSONWasAsked(t *testing.T) {
	through := transport.New(roundTripFunc(func(*http.Request) (*http.Response, error) {
		return recorded(says("<call>ping</call>"))(newPost(chatPath, `{"stream":true,"messages":[{"role":"user","content":"Go."}]}`))
	}), transport.Options{})
	_, response, err := post(through, chatPath, requestFor(chatPath, false, ""))
	if got := readResponse(chatPath, true, response); err != nil || len(got.Calls) != 1 || got.faults != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestBadOptions(t *testing.T) {
	body := &countedBody{Reader: strings.NewReader("{}")}
	req := newPost(chatPath, "")
	req.Body = body
	_, err := transport.New(recorded(says("")), transport.Options{Format: toolcall.FormatQwen}).RoundTrip(req)
	if !errors.Is(err, toolcall.ErrOptions) || !strings.Contains(err.Error(), `"qwen"`) || body.closes != 1 {
		t.Errorf("got %v, and %d closes", err, body.closes)
	}
}

func TestFailedReadsAreCuts(t *testing.T) {
	broken := errors.New("connection reset")
	for _, r := range routes() {
		through := transport.New(roundTripFunc(func(req *http.Request) (*http.Response, error) {
			resp, _ := recorded(says("Hello"))(req)
			return respond(http.StatusOK, io.MultiReader(io.LimitReader(resp.Body, 200), iotest.ErrReader(broken))), nil
		}), transport.Options{})
		if _, _, err := post(through, r.path, requestFor(r.path, r.stream, "")); !errors.Is(err, toolcall.ErrCut) || !errors.Is(err, broken) {
			t.Errorf("%+v: got %v", r, err)
		}
	}
}

func TestLimits(t *testing.T) {
	huge := strings.Repeat(" ", 32<<20+1)
	through := transport.New(roundTripFunc(func(*http.Request) (*http.Response, error) {
		return respond(http.StatusOK, io.MultiReader(strings.NewReader("data: {"), strings.NewReader(huge))), nil
	}), transport.Options{})

	expanding := newPost(chatPath, strings.Repeat(gzipped(huge[:1<<20]), 33))
	expanding.Header.Set("Content-Encoding", "gzip")
	for _, req := range []*http.Request{newPost(chatPath, huge), expanding} {
		if resp, err := through.RoundTrip(req); err != nil || resp.StatusCode != http.StatusRequestEntityTooLarge {
			t.Errorf("a request of %d bytes: %+v, %v", req.ContentLength, resp, err)
		}
	}
	for _, stream := range []bool{false, true} {
		if _, _, err := post(through, chatPath, requestFor(chatPath, stream, "")); !errors.Is(err, toolcall.ErrLimit) {
			t.Errorf("a response, stream %t: %v", stream, err)
		}
	}
}
