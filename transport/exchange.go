package transport

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/jsonedit"
	"github.com/toolcall/toolcall/internal/jsonindex"
	"github.com/toolcall/toolcall/internal/sse"
	"github.com/toolcall/toolcall/render"
)

// An exchange is one request of the caller's, with all that is sent to answer it.
type exchange struct {
	*transport
	api  protocol
	req  *http.Request
	root jsonindex.Value // the caller's body

	toolRequest
	toolset  *toolcall.Toolset // nil if no tool is taught
	renderer *render.Renderer

	changes    []jsonedit.Change // to the body, but for its messages
	messages   [][]byte
	addedStops []string

	ctx context.Context // ends with the caller's, or when the response's body is closed
}

// run sends the rewritten request, and rewrites the response.
func (x *exchange) run() (*http.Response, error) {
	if x.toolset == nil { // only the history had tools
		x.ctx = x.req.Context()
		return x.send(nil)
	}
	var cancel context.CancelFunc
	x.ctx, cancel = context.WithCancel(x.req.Context())
	resp, err := x.send(nil)
	switch {
	case err != nil:
		cancel()
		return nil, err
	case resp.StatusCode != http.StatusOK:
		resp.Body = cancelOnClose{resp.Body, cancel}
		return resp, nil
	case x.root.Get("stream").True():
		return x.stream(resp, cancel), nil
	}

	data, err := readResponse(resp)
	if err != nil {
		cancel()
		return nil, err
	}
	body := parseBody(data)
	if !body.Exists() && strings.HasPrefix(resp.Header.Get("Content-Type"), eventStream) {
		return x.stream(withBytes(resp, data), cancel), nil
	}
	defer cancel()
	if x.api.isReply(body) {
		var noReply *noReplyError
		if data, err = x.api.rewriteWhole(x, body); errors.As(err, &noReply) {
			resp, data = noReply.resp, noReply.body
		} else if err != nil {
			return nil, err
		}
	}
	return withBytes(resp, data), nil
}

type cancelOnClose struct {
	io.ReadCloser
	cancel context.CancelFunc
}

func (c cancelOnClose) Close() error {
	defer c.cancel()
	return c.ReadCloser.Close()
}

// send sends the request or, with the turns of a reply that slipped, asks again.
func (x *exchange) send(turns [][]byte) (*http.Response, error) {
	changes := append(slices.Clip(x.changes), set("messages", jsonedit.Array(slices.Concat(x.messages, turns)...)))
	if turns != nil {
		if err := x.ctx.Err(); err != nil {
			return nil, err
		}
		changes = append(changes, jsonedit.Remove("n")) // each choice is asked again by itself
	}
	req := withBody(x.ctx, x.req, jsonedit.Edit(x.root, changes...))
	forgetBody(req.Header)
	if x.toolset != nil {
		req.Header.Del("Accept-Encoding") // the caller may read encodings that we cannot
	}
	if turns != nil { // the same key would fetch the same reply
		req.Header.Del("Idempotency-Key")
		req.Header.Del("X-Idempotency-Key")
	}
	resp, err := x.base.RoundTrip(req)
	if err != nil {
		return nil, err
	}
	if resp.Request = x.req; resp.Body == nil {
		resp.Body = http.NoBody
	}
	return resp, nil
}

// A noReplyError is a response that came in place of a reply when the model was asked again.
type noReplyError struct {
	resp *http.Response
	body []byte
}

func (e *noReplyError) Error() string {
	return fmt.Sprintf("toolcall: asking the model again brought status %d and no reply", e.resp.StatusCode)
}

// askWhole asks again for an unstreamed reply.
func (x *exchange) askWhole(r *reply) (jsonindex.Value, error) {
	resp, err := x.send(r.restart())
	if err != nil {
		return jsonindex.Value{}, err
	}
	data, err := readResponse(resp)
	if err != nil {
		return jsonindex.Value{}, err
	}
	if body := parseBody(data); resp.StatusCode == http.StatusOK && x.api.isReply(body) {
		return body, nil
	}
	return jsonindex.Value{}, &noReplyError{resp, data}
}

func readResponse(resp *http.Response) ([]byte, error) {
	defer resp.Body.Close()
	data, err := readDecoded(resp.Header, resp.Body)
	return data, readError(err)
}

// readError says what a failure to read a response means.
func readError(err error) error {
	switch {
	case err == nil, errors.Is(err, toolcall.ErrLimit), errors.Is(err, toolcall.ErrProtocol):
		return err
	case errors.Is(err, sse.ErrTooLarge):
		return errTooLarge
	case errors.Is(err, io.EOF):
		err = io.ErrUnexpectedEOF // clients take anything that wraps io.EOF for a clean end
	}
	return fmt.Errorf("%w: %w", toolcall.ErrCut, err)
}

func parseBody(data []byte) jsonindex.Value {
	return jsonedit.Parse(bytes.TrimPrefix(data, []byte(sse.BOM)))
}

func (x *exchange) parserOptions() toolcall.Options {
	return toolcall.Options{Tools: x.toolset, Formats: x.formats, Thinking: x.opts.Thinking}
}

// addedStop reports whether v is a stop sequence that the caller does not know of.
func (x *exchange) addedStop(v jsonindex.Value) bool {
	return v.Kind() == jsonindex.String && slices.Contains(x.addedStops, v.Text())
}
