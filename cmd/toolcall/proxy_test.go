package main

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/toolcall/toolcall/internal/textserver"
)

const toolRequest = `{"stream":true,"messages":[{"role":"user","content":"Go."}],"tools":[{"type":"function","function":{"name":"ping"}}]}`

type runningProxy struct {
	address string
	signal  func()
	// wait returns all that the proxy logged, once it has ended.
	wait func() string
}

func startProxy(t *testing.T, upstream string, flags ...string) runningProxy {
	ctx, cancel := context.WithCancel(context.Background())
	logged, stderr := io.Pipe()
	go func() {
		stderr.CloseWithError(proxyUntil(ctx, append(flags, "-upstream", upstream, "-listen", "127.0.0.1:0"), streams{nil, io.Discard, stderr}))
	}()
	lines := bufio.NewReader(logged)
	log, err := lines.ReadString('\n')
	if err != nil {
		t.Fatal(err)
	}
	address := regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(log)
	ended := make(chan struct{})
	go func() {
		defer close(ended)
		rest, err := io.ReadAll(lines)
		if log += string(rest); err != nil {
			t.Errorf("the proxy ended with %v", err)
		}
	}()
	p := runningProxy{address: address, signal: cancel, wait: func() string { cancel(); <-ended; return log }}
	t.Cleanup(func() { p.wait() })
	return p
}

// send writes a request by hand, since a client would not send some of them, and returns the response.
func (p runningProxy) send(t *testing.T, head, body string) *http.Response {
	t.Helper()
	conn, err := net.Dial("tcp", p.address)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { conn.Close() })
	if !strings.Contains(head, "Host:") {
		head += "\r\nHost: " + p.address
	}
	if !strings.Contains(head, "Content-Length:") && !strings.Contains(head, "chunked") {
		head += fmt.Sprint("\r\nContent-Length: ", len(body))
	}
	go io.WriteString(conn, head+"\r\nConnection: close\r\n\r\n"+body)
	resp, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		t.Fatal(err)
	}
	return resp
}

func bodyOf(resp *http.Response) string {
	data, _ := io.ReadAll(resp.Body)
	return string(data)
}

func startServer(t *testing.T, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func TestProxyAsksAgainUnlessToldNotTo(t *testing.T) {
	upstream := startServer(t, (&textserver.Server{Model: func(req textserver.Request) textserver.Reply {
		if len(req.Messages) == 1 || !strings.Contains(req.System, "<invoke") {
			return textserver.Reply{Text: "<call>pong</call>"}
		}
		return textserver.Reply{Text: "<call>ping</call>"}
	}}).ServeHTTP)
	for retries, want := range map[string][2]string{
		"1": {`"finish_reason":"tool_calls"`, "listening"},
		"0": {"<call>pong</call>", `the model slipped: unknown_tool, tool "pong"`},
	} {
		proxy := startProxy(t, upstream.URL, "-retries", retries, "-format", "invoke")
		body := bodyOf(proxy.send(t, "POST /v1/chat/completions HTTP/1.1", toolRequest))
		if log := proxy.wait(); !strings.Contains(body, want[0]) || !strings.Contains(log, want[1]) {
			t.Errorf("-retries %s: got\n%s\nand the log\n%s", retries, body, log)
		}
	}
}

func TestProxyTalksOnlyToItsUpstream(t *testing.T) {
	other := startServer(t, func(http.ResponseWriter, *http.Request) { t.Error("the other server was reached") })
	otherHost := other.Listener.Addr().String()
	upstream := startServer(t, func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Location", other.URL)
		w.WriteHeader(http.StatusTemporaryRedirect)
		fmt.Fprint(w, r.Host == otherHost, " ", r.RequestURI, " ", r.Header.Get("Authorization"), r.Header.Get("X-Api-Key"))
	})
	proxy := startProxy(t, strings.Replace(upstream.URL, "//", "//u:p@", 1)+"/api/v1?version=1")
	for head, want := range map[string]string{
		"POST /chat/completions?a=b HTTP/1.1\r\nAuthorization: Bearer k": "307 false /api/v1/chat/completions?version=1&a=b Bearer k",
		"POST /v1/messages HTTP/1.1\r\nX-Api-Key: +k":                    "307 false /api/v1/messages?version=1 Basic dTpw+k",
		"GET " + other.URL + "/models HTTP/1.1":                          "307 false /api/v1/models?version=1 Basic dTpw",
		"GET /models HTTP/1.1\r\nHost: " + otherHost:                     "307 false /api/v1/models?version=1 Basic dTpw",
		"CONNECT " + otherHost + " HTTP/1.1":                             `405 {"type":"error","error":{"type":"invalid_request_error","message":"toolcall proxy: this proxy opens no tunnels: use it as the base URL"}}` + "\n",
	} {
		resp := proxy.send(t, head, toolRequest)
		if diff := cmp.Diff(want, fmt.Sprint(resp.StatusCode, " ", bodyOf(resp))); diff != "" {
			t.Errorf("%q (-want +got):\n%s", head, diff)
		}
	}
}

func TestProxyShowsNoCredentials(t *testing.T) {
	upstream := startServer(t, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) })
	url := strings.Replace(upstream.URL, "//", "//user:SECRET@", 1) + "/SECRET?key=SECRET"
	proxy := startProxy(t, url)
	resp := proxy.send(t, "POST /v1/chat/completions?key=SECRET HTTP/1.1\r\nAuthorization: SECRET", toolRequest)
	shown := bodyOf(resp) + proxy.wait() + runWith(nil, "proxy", url).Stderr + runWith(nil, "proxy", "-upstream", url+"#%zz").Stderr
	if resp.StatusCode != http.StatusBadGateway || !strings.Contains(shown, "toolcall: upstream: ") || strings.Contains(shown, "SECRET") {
		t.Errorf("status %d, and:\n%s", resp.StatusCode, shown)
	}
}

func TestProxyCapsRequests(t *testing.T) {
	var received atomic.Int64
	proxy := startProxy(t, startServer(t, func(_ http.ResponseWriter, r *http.Request) {
		n, _ := io.Copy(io.Discard, r.Body)
		received.Add(n)
	}).URL)
	full := strings.Repeat(" ", 32<<20)
	got := []int{
		proxy.send(t, "POST /v1/files HTTP/1.1", full).StatusCode,
		proxy.send(t, fmt.Sprint("POST /v1/messages HTTP/1.1\r\nContent-Length: ", len(full)+1), "").StatusCode,
		proxy.send(t, "POST /v1/files HTTP/1.1\r\nTransfer-Encoding: chunked", fmt.Sprintf("%x\r\n%s \r\n0\r\n\r\n", len(full)+1, full)).StatusCode,
		int(received.Load()),
	}
	if diff := cmp.Diff([]int{200, 413, 413, len(full)}, got); diff != "" {
		t.Errorf("statuses, and bytes at the upstream (-want +got):\n%s", diff)
	}
}

func TestProxyFlushesAndFinishesAStreamAtShutdown(t *testing.T) {
	release := make(chan struct{})
	proxy := startProxy(t, startServer(t, func(w http.ResponseWriter, _ *http.Request) {
		io.WriteString(w, `data: {"choices":[{"delta":{"content":"Hello"}}]}`+"\n\n")
		w.(http.Flusher).Flush()
		<-release
		io.WriteString(w, `data: {"choices":[{"delta":{"content":"<call>ping</call>"},"finish_reason":"stop"}]}`+"\n\n")
	}).URL)
	events := bufio.NewReader(proxy.send(t, "POST /v1/chat/completions HTTP/1.1", toolRequest).Body)
	first, _ := events.ReadString('\n')
	proxy.signal()
	for { // until the proxy has stopped listening
		conn, err := net.Dial("tcp", proxy.address)
		if err != nil {
			break
		}
		conn.Close()
	}
	close(release)
	if rest, err := io.ReadAll(events); err != nil || !strings.Contains(first, "Hello") || !strings.HasSuffix(string(rest), "data: [DONE]\n\n") {
		t.Errorf("got %q, then %q, %v", first, rest, err)
	}
}
