// Package replytest serves the project's tests and benchmarks: it spells calls
// in every format, builds workloads, and runs a parser while checking the
// promises that hold for any input.
package replytest

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"unicode/utf8"

	"github.com/toolcall/toolcall"
)

// A Span is a stretch of a reply, with neighbours of text, thinking or markup joined.
type Span struct {
	Kind       toolcall.Kind
	Start, End int
}

// An Outcome is all that must not depend on how a reply is split.
type Outcome struct {
	Text, Thinking string
	Calls          []toolcall.Call
	Errors         []toolcall.CallError
	Spans          []Span
	Limited        bool
}

// Run writes the reply to a parser in pieces whose sizes repeat sizes, or whole
// if there are none. The error names a broken promise.
func Run(reply string, opts toolcall.Options, sizes ...int) (Outcome, error) {
	return RunAfter("", reply, opts, sizes...)
}

// RunAfter is Run with a parser that was Reset in the middle of an earlier reply.
func RunAfter(earlier, reply string, opts toolcall.Options, sizes ...int) (Outcome, error) {
	ids := 0
	opts.NewID = func() string { ids++; return fmt.Sprint("id", ids) }
	c := checker{reply: earlier}
	p := toolcall.NewParser(opts, c.check)
	_, _ = p.WriteString(earlier) // Reset clears an error too
	p.Reset()
	c, ids = checker{reply: reply, valid: utf8.ValidString(reply)}, 0
	var err error
	for rest, i := reply, 0; rest != "" && err == nil; i++ {
		n := len(rest)
		if len(sizes) > 0 {
			n = min(n, sizes[i%len(sizes)])
		}
		piece := []byte(rest[:n])
		_, err = p.Write(piece)
		clear(piece) // the parser may not keep it
		rest = rest[n:]
	}
	if err == nil {
		err = p.Close()
	}
	c.Text, c.Thinking = c.text.String(), c.thinking.String()
	switch {
	case errors.Is(err, toolcall.ErrLimit):
		c.Limited = true
	case err != nil:
		return c.Outcome, err
	case c.covered != len(reply) || c.started != nil:
		return c.Outcome, fmt.Errorf("events cover %d of %d bytes; open call: %v", c.covered, len(reply), c.started)
	}
	return c.Outcome, nil
}

type checker struct {
	Outcome
	reply          string
	valid          bool
	covered        int
	text, thinking bytes.Buffer
	started        *toolcall.Call
	arguments      []byte
	values         map[string][]byte
}

func (c *checker) check(ev toolcall.Event) error {
	start, end := ev.Span()
	if start != c.covered || end < start || end > len(c.reply) {
		return fmt.Errorf("%v spans %d to %d, after events up to %d", ev.Kind, start, end, c.covered)
	}
	if c.valid && !utf8.Valid(ev.Data()) {
		return fmt.Errorf("%v splits a character: %q", ev.Kind, ev.Data())
	}
	switch ev.Kind {
	case toolcall.EventCallStart:
		if c.started != nil || ev.Call().Index != len(c.Calls)+len(c.Errors) {
			return fmt.Errorf("call %d starts out of turn", ev.Call().Index)
		}
		c.started, c.arguments, c.values = ev.Call(), nil, map[string][]byte{}
		return nil
	case toolcall.EventArgumentsDelta, toolcall.EventValueDelta:
		if c.started != ev.Call() || len(ev.Data()) == 0 {
			return fmt.Errorf("%v %q is empty or outside its call", ev.Kind, ev.Data())
		}
		if ev.Kind == toolcall.EventValueDelta {
			c.values[ev.Parameter()] = append(c.values[ev.Parameter()], ev.Data()...)
		} else {
			c.arguments = append(c.arguments, ev.Data()...)
		}
		return nil
	}
	if end == start {
		return fmt.Errorf("%v at %d is empty", ev.Kind, start)
	}
	if n := len(c.Spans); n > 0 && c.Spans[n-1].Kind == ev.Kind && ev.Kind <= toolcall.EventMarkup {
		c.Spans[n-1].End = end
	} else {
		c.Spans = append(c.Spans, Span{ev.Kind, start, end})
	}
	c.covered = end
	return c.checkTile(ev, c.reply[start:end])
}

func (c *checker) checkTile(ev toolcall.Event, source string) error {
	started := c.started
	c.started = nil
	switch ev.Kind {
	case toolcall.EventCall:
		c.Calls = append(c.Calls, *ev.Call())
		return c.checkCall(started, ev.Call())
	case toolcall.EventFailedCall:
		e := ev.Failed()
		c.Errors = append(c.Errors, *e)
		if e.Raw != source || e.Offset != c.covered-len(source) || e.Message == "" || e.Code == "" || e.ID == "" {
			return fmt.Errorf("the failed call %+v does not describe %q", e, source)
		}
		return nil
	case toolcall.EventText:
		c.text.Write(ev.Data())
	case toolcall.EventThinking:
		c.thinking.Write(ev.Data())
	}
	if started != nil || string(ev.Data()) != source {
		return fmt.Errorf("%v is %q where the reply has %q; open call: %v", ev.Kind, ev.Data(), source, started)
	}
	return nil
}

func (c *checker) checkCall(started, call *toolcall.Call) error {
	if started == nil || started.Name != call.Name || started.Index != call.Index || call.ID == "" {
		return fmt.Errorf("the call %+v was started as %+v", call, started)
	}
	var members map[string]json.RawMessage
	if err := json.Unmarshal(call.Arguments, &members); err != nil || members == nil || !utf8.Valid(call.Arguments) {
		return fmt.Errorf("the arguments %q are not one JSON object in UTF-8: %v", call.Arguments, err)
	}
	if !bytes.Equal(c.arguments, call.Arguments) {
		return fmt.Errorf("the deltas join to %q, not %q", c.arguments, call.Arguments)
	}
	for key, raw := range members {
		var want string
		_ = json.Unmarshal(raw, &want) // any other type has no value deltas
		if got := string(c.values[key]); got != want {
			return fmt.Errorf("the value deltas of %q join to %q, not %q", key, got, want)
		}
		delete(c.values, key)
	}
	if len(c.values) > 0 {
		return fmt.Errorf("value deltas for arguments that the call lacks: %q", c.values)
	}
	return nil
}
