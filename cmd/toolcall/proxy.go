package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"net/http/httputil"
	"net/url"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/escape"
	"github.com/toolcall/toolcall/transport"
)

const proxyHelp = `Usage: toolcall proxy -upstream URL [flags]

Serves OpenAI Chat Completions and Anthropic Messages with native tool calls, from
an upstream that needs to know only text. Point an SDK's base URL at it.

  toolcall proxy -upstream http://127.0.0.1:8080
`

const (
	maxRequestBytes = 32 << 20
	shutdownGrace   = 10 * time.Second
)

func runProxy(args []string, std streams) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // so that a second signal ends the process at once
	return proxyUntil(ctx, args, std)
}

func proxyUntil(ctx context.Context, args []string, std streams) error {
	flags := flag.NewFlagSet("proxy", flag.ContinueOnError)
	rawUpstream := flags.String("upstream", "", "the `URL` of the server that runs the model")
	address := flags.String("listen", "127.0.0.1:8787", "the `address` to listen on")
	format := formatFlag(flags)
	detail := detailFlag(flags)
	retries := flags.Uint("retries", 1, "how many `times` to ask again when the model slips; 0 for never")
	var opts transport.Options
	flags.BoolVar(&opts.KeepKeys, "keep-keys", false, "have the model name every argument of a compact call")
	flags.BoolVar(&opts.Thinking, "thinking", false, "start each reply inside thinking")
	flags.BoolVar(&opts.StopSequences, "stop-sequences", false, "add stop sequences, so that no tokens go on made-up results")
	// A stray argument is not quoted, since it may be the URL with its password.
	if stray, err := parseFlags(flags, args, len(args), proxyHelp, std.out); err != nil {
		return err
	} else if len(stray) > 0 || *rawUpstream == "" {
		return usageError{errors.New("proxy needs -upstream URL, and takes only flags (see toolcall proxy -h)")}
	}
	upstream, err := url.Parse(*rawUpstream)
	if err != nil || upstream.Scheme != "http" && upstream.Scheme != "https" || upstream.Hostname() == "" {
		return usageError{errors.New("-upstream must be a URL that starts with http:// or https:// and names a host")}
	}
	if opts.Format, opts.Detail, opts.Retries = *format, *detail, int(*retries); *retries == 0 {
		opts.Retries = transport.NoRetries
	}
	logger := log.New(std.err, "toolcall: ", 0)
	opts.OnFailure = func(_ *http.Request, failed *toolcall.CallError) {
		logger.Printf("the model slipped: %s, tool %.80q", failed.Code, failed.Tool)
	}

	listener, err := net.Listen("tcp", *address)
	if err != nil {
		return fmt.Errorf("-listen: %w", err)
	}
	logger.Printf("listening on http://%s, for %s://%s", listener.Addr(), upstream.Scheme, escape.Controls(upstream.Host))
	base := http.DefaultTransport.(*http.Transport).Clone()
	base.Proxy, base.DisableCompression, base.MaxIdleConnsPerHost = nil, true, base.MaxIdleConns
	defer base.CloseIdleConnections()
	return serve(ctx, listener, newProxy(upstream, transport.New(base, opts), logger), logger)
}

// serve returns when ctx has ended and the requests under way have too, or have had their grace.
func serve(ctx context.Context, listener net.Listener, handler http.Handler, logger *log.Logger) error {
	server := &http.Server{Handler: handler, ErrorLog: logger, ReadHeaderTimeout: 30 * time.Second}
	failed := make(chan error, 1)
	go func() { failed <- server.Serve(listener) }()
	select {
	case err := <-failed:
		return err
	case <-ctx.Done():
	}
	grace, cancel := context.WithTimeout(context.Background(), shutdownGrace)
	defer cancel()
	if server.Shutdown(grace) != nil {
		logger.Printf("cutting the requests still under way after %v", shutdownGrace)
		return server.Close()
	}
	return nil
}

func newProxy(upstream *url.URL, through http.RoundTripper, logger *log.Logger) http.Handler {
	proxy := &httputil.ReverseProxy{
		Transport: through, FlushInterval: -1, ErrorLog: logger,
		Rewrite: func(r *httputil.ProxyRequest) { aim(r, upstream) },
		ErrorHandler: func(w http.ResponseWriter, r *http.Request, err error) {
			if r.Context().Err() == nil {
				logger.Print("upstream: ", escape.Controls(describe(err)))
			}
			writeError(w, http.StatusBadGateway, "api_error", "the upstream failed: "+describe(err))
		},
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Method == http.MethodConnect || r.URL.Opaque != "" {
			writeError(w, http.StatusMethodNotAllowed, "invalid_request_error", "this proxy opens no tunnels: use it as the base URL")
			return
		}
		// Read whole, a body that is too large never reaches the upstream in part.
		var body []byte
		var err error
		if r.ContentLength <= maxRequestBytes {
			body, err = io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
		}
		switch {
		case r.ContentLength > maxRequestBytes || errors.As(err, new(*http.MaxBytesError)):
			writeError(w, http.StatusRequestEntityTooLarge, "request_too_large", fmt.Sprintf("the request is larger than %d MiB", maxRequestBytes>>20))
		case err != nil:
			writeError(w, http.StatusBadRequest, "invalid_request_error", "reading the request: "+err.Error())
		default:
			whole := r.Clone(r.Context())
			whole.Body, whole.ContentLength, whole.TransferEncoding = io.NopCloser(bytes.NewReader(body)), int64(len(body)), nil
			whole.Header.Del("Expect")
			proxy.ServeHTTP(w, whole)
		}
	})
}

// aim sends a request to the upstream, whichever host it names.
func aim(r *httputil.ProxyRequest, upstream *url.URL) {
	target := *upstream
	// Where both base URLs end in, say, /v1, it is sent once.
	for path, i := strings.TrimSuffix(upstream.Path, "/"), 0; i < len(path); i++ {
		if path[i] == '/' && strings.HasPrefix(r.In.URL.Path+"/", path[i:]+"/") {
			target.Path, target.RawPath = path[:i], ""
			break
		}
	}
	r.SetURL(&target)
	r.Out.URL.User = nil
	if user := upstream.User; user != nil && r.Out.Header.Get("Authorization") == "" {
		password, _ := user.Password()
		r.Out.SetBasicAuth(user.Username(), password)
	}
}

// writeError answers in a shape that the SDKs of both providers read.
func writeError(w http.ResponseWriter, status int, kind, message string) {
	type detail struct {
		Type    string `json:"type"`
		Message string `json:"message"`
	}
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(struct { // a client that has gone needs no answer
		Type  string `json:"type"`
		Error detail `json:"error"`
	}{"error", detail{kind, "toolcall proxy: " + message}})
}
