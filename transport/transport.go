// Package transport gives an SDK native tool calls from a model or server that
// has none. Its [http.RoundTripper] takes the tools out of a request, teaches
// them in the system prompt, and turns the calls in the model's text into the
// provider's own.
//
// It knows OpenAI Chat Completions and Anthropic Messages, streamed or not.
// Other requests, those with no tools and no tool history, and error responses
// pass untouched. docs/transport.md has the details.
package transport

import (
	"errors"
	"fmt"
	"net/http"
	"slices"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/jsonedit"
	"github.com/toolcall/toolcall/render"
)

// Options configures a transport. The zero value teaches the compact format,
// and asks again once when the model slips.
type Options struct {
	// Format is the format to teach: [toolcall.FormatCompact] (the default),
	// [toolcall.FormatInvoke] or [toolcall.FormatJSON]. Calls in any tagged
	// format are read whichever it is; fenced JSON is read only if it is taught.
	Format toolcall.Format

	// Detail says how much of the tools' descriptions the prompt keeps.
	Detail render.Detail

	// KeepKeys has the model name every argument of a compact call.
	KeepKeys bool

	// Thinking starts each reply inside thinking, for chat templates that write
	// the opening tag themselves.
	Thinking bool

	// StopSequences adds stop sequences to the request, so that no tokens go on
	// results that the model makes up. Such results are dropped in any case. Some
	// models refuse stop sequences, and a call that holds one is cut there.
	StopSequences bool

	// Retries is how many times to ask again after a failed call and no good one,
	// or after no call where tool_choice demands one. Zero means once; for never,
	// use [NoRetries].
	Retries int

	// OnFailure, if set, is told of each slip that is not put to the model again,
	// with the caller's request. It runs before the response ends, perhaps on
	// another goroutine, and must not read or close the response's body.
	OnFailure func(*http.Request, *toolcall.CallError)
}

// NoRetries, as [Options.Retries], turns asking again off. So does any negative number.
const NoRetries = -1

// CodeToolChoice is the code that [Options.OnFailure] gets for a call that the
// request does not allow, or for the lack of one that it demands.
const CodeToolChoice toolcall.Code = "tool_choice"

// New returns a transport that sends requests through base, or through
// [http.DefaultTransport] if that is nil. It is safe for concurrent use. If the
// options are bad, every request fails with an error that wraps [toolcall.ErrOptions].
func New(base http.RoundTripper, opts Options) http.RoundTripper {
	if base == nil {
		base = http.DefaultTransport
	}
	if opts.Retries == 0 {
		opts.Retries = 1
	}
	t := &transport{base: base, opts: opts, formats: toolcall.DefaultFormats()}
	if opts.Format != toolcall.FormatJSON {
		t.formats = slices.DeleteFunc(t.formats, func(f toolcall.Format) bool { return f == toolcall.FormatJSON })
	}
	if _, err := t.newRenderer(nil); err != nil {
		t.invalid = fmt.Errorf("%w: %w", toolcall.ErrOptions, err)
	}
	return t
}

type transport struct {
	base    http.RoundTripper
	opts    Options
	formats []toolcall.Format
	invalid error
}

func (t *transport) newRenderer(tools *toolcall.Toolset) (*render.Renderer, error) {
	return render.New(render.Options{Tools: tools, Format: t.opts.Format, Detail: t.opts.Detail, KeepKeys: t.opts.KeepKeys})
}

// CloseIdleConnections lets [http.Client.CloseIdleConnections] reach the base.
func (t *transport) CloseIdleConnections() {
	(&http.Client{Transport: t.base}).CloseIdleConnections()
}

func (t *transport) RoundTrip(req *http.Request) (*http.Response, error) {
	if t.invalid != nil {
		if req.Body != nil {
			req.Body.Close()
		}
		return nil, t.invalid
	}
	api := protocolOf(req)
	if api == nil {
		return t.base.RoundTrip(req)
	}

	sent, plain, err := readRequest(req)
	if errors.Is(err, errTooLarge) {
		return refusal(req, http.StatusRequestEntityTooLarge, api.errorBody("request_too_large", err.Error())), nil
	} else if err != nil {
		return nil, err
	}
	x := &exchange{transport: t, api: api, req: req, root: jsonedit.Parse(plain)}
	switch rewritten, err := x.rewriteRequest(); {
	case err != nil:
		// An SDK would take a Go error for a network's, and send the request again.
		return refusal(req, http.StatusBadRequest, api.errorBody("invalid_request_error", err.Error())), nil
	case !rewritten:
		return t.base.RoundTrip(withBody(req.Context(), req, sent))
	}
	return x.run()
}
