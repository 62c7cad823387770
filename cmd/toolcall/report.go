package main

import (
	"encoding/json"
	"io"
	"strings"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/escape"
)

// These types are the JSON that parse prints. They stand apart from the
// library's, so that a new field there does not change the command's output.
type (
	summaryJSON struct {
		Text     string       `json:"text"`
		Thinking string       `json:"thinking"`
		Calls    []callJSON   `json:"calls"`
		Errors   []errorJSON  `json:"errors"`
		Stop     string       `json:"stop"`
		Failure  *failureJSON `json:"failure,omitempty"`
	}
	callJSON struct {
		ID        string            `json:"id"`
		Name      string            `json:"name"`
		Format    toolcall.Format   `json:"format"`
		Arguments json.RawMessage   `json:"arguments"`
		Repairs   []toolcall.Repair `json:"repairs"`
	}
	errorJSON struct {
		Code      toolcall.Code `json:"code"`
		Message   string        `json:"message"`
		Tool      string        `json:"tool"`
		Parameter string        `json:"parameter"`
		Offset    int           `json:"offset"`
		Raw       string        `json:"raw"`
	}
	failureJSON struct {
		Kind    string `json:"kind"`
		Message string `json:"message"`
	}
	eventJSON struct {
		Kind      string          `json:"kind"`
		Start     int             `json:"start"`
		End       int             `json:"end"`
		Index     *int            `json:"index,omitempty"`
		ID        string          `json:"id,omitempty"`
		Name      string          `json:"name,omitempty"`
		Format    toolcall.Format `json:"format,omitempty"`
		Parameter string          `json:"parameter,omitempty"`
		Data      string          `json:"data,omitempty"`
		Call      *callJSON       `json:"call,omitempty"`
		Error     *errorJSON      `json:"error,omitempty"`
	}
	failureLineJSON struct {
		Kind    string       `json:"kind"`
		Failure *failureJSON `json:"failure"`
	}
)

// A report prints events as they come, or gathers them into a summary.
type report struct {
	out       io.Writer
	streaming bool
	writeErr  error
	failed    bool

	text, thinking strings.Builder
	calls          []callJSON
	errors         []errorJSON
}

func newReport(out io.Writer, streaming bool) *report {
	return &report{out: out, streaming: streaming, calls: []callJSON{}, errors: []errorJSON{}}
}

func (r *report) add(ev toolcall.Event) error {
	r.failed = r.failed || ev.Kind == toolcall.EventFailedCall
	switch {
	case r.streaming:
		r.writeErr = printJSON(r.out, newEventJSON(ev))
	case ev.Kind == toolcall.EventText:
		r.text.Write(ev.Data())
	case ev.Kind == toolcall.EventThinking:
		r.thinking.Write(ev.Data())
	case ev.Kind == toolcall.EventCall:
		r.calls = append(r.calls, *newCallJSON(ev.Call()))
	case ev.Kind == toolcall.EventFailedCall:
		r.errors = append(r.errors, *newErrorJSON(ev.Failed()))
	}
	return r.writeErr
}

// finish prints what is left, given how the input ended and why it failed, if it did.
func (r *report) finish(stop toolcall.Stop, inputErr error) error {
	failure := newFailureJSON(inputErr)
	switch {
	case r.writeErr != nil:
	case !r.streaming:
		r.writeErr = printJSON(r.out, summaryJSON{r.text.String(), r.thinking.String(), r.calls, r.errors, stop.String(), failure})
	case failure != nil:
		r.writeErr = printJSON(r.out, failureLineJSON{"failure", failure})
	}
	if r.writeErr == nil && (r.failed || failure != nil) {
		return errReported
	}
	return r.writeErr
}

func newFailureJSON(err error) *failureJSON {
	if err == nil {
		return nil
	}
	return &failureJSON{failureKind(err), describe(err)}
}

func newEventJSON(ev toolcall.Event) eventJSON {
	line := eventJSON{Kind: ev.Kind.String(), Parameter: ev.Parameter(), Data: string(ev.Data())}
	line.Start, line.End = ev.Span()
	if ev.Call() != nil {
		line.Index = &ev.Call().Index
	}
	switch ev.Kind {
	case toolcall.EventCallStart:
		line.ID, line.Name, line.Format = ev.Call().ID, ev.Call().Name, ev.Call().Format
	case toolcall.EventCall:
		line.Call = newCallJSON(ev.Call())
	case toolcall.EventFailedCall:
		line.Index, line.Error = &ev.Failed().Index, newErrorJSON(ev.Failed())
	}
	return line
}

func newCallJSON(c *toolcall.Call) *callJSON {
	return &callJSON{c.ID, c.Name, c.Format, c.Arguments, append([]toolcall.Repair{}, c.Repairs...)}
}

func newErrorJSON(e *toolcall.CallError) *errorJSON {
	return &errorJSON{e.Code, e.Message, e.Tool, e.Parameter, e.Offset, e.Raw}
}

// printJSON writes one line that is safe for a terminal.
func printJSON[T summaryJSON | eventJSON | failureLineJSON](w io.Writer, value T) error {
	var line strings.Builder
	encoder := json.NewEncoder(&line)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		return err
	}
	_, err := io.WriteString(w, escape.Controls(line.String()))
	return err
}
