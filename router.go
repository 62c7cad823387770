package toolcall

import (
	"github.com/toolcall/toolcall/internal/provider"
)

// A router is a Stream's [provider.Sink]. It gives text, reasoning and native
// calls a parser each, and merges their events into one reply.
type router struct {
	opts Options
	emit func(Event) error

	text, reasoning, native *Parser // the last two are made when needed
	inReasoning             bool
	offset                  int // the end of the text's events so far
}

func (r *router) textEvent(ev Event) error {
	if ev.Kind < EventCallStart || ev.Kind >= EventCall {
		_, r.offset = ev.Span()
	}
	return r.emit(ev)
}

// sideEvent passes on an event of reasoning or of a native call, which take up none of the text.
func (r *router) sideEvent(ev Event) error {
	if failed := ev.Failed(); failed != nil {
		failed.Offset = r.offset
	}
	return r.emit(ev.at(r.offset))
}

// fresh returns p, or a new parser if it is nil, ready for new input.
func (r *router) fresh(p *Parser) *Parser {
	if p == nil {
		return NewParser(r.opts, r.sideEvent)
	}
	p.Reset()
	return p
}

// onSide runs one step of a side parser, whose calls are numbered along with the text's.
func (r *router) onSide(p *Parser, step func() error) error {
	p.nextIndex = r.text.nextIndex
	err := step()
	r.text.nextIndex = p.nextIndex
	return err
}

func (r *router) writeSide(p *Parser, data []byte) error {
	return r.onSide(p, func() error {
		_, err := p.Write(data)
		return err
	})
}

func (r *router) finishSide(p *Parser, stop Stop) error {
	return r.onSide(p, func() error { return p.Finish(stop) })
}

// endReasoning ends any reasoning. Calls left in it run only if stop is a normal end.
func (r *router) endReasoning(stop Stop) error {
	if !r.inReasoning {
		return nil
	}
	r.inReasoning = false
	return r.finishSide(r.reasoning, stop)
}

// CloseThinking ends reasoning that the model has moved on from, so that calls in it were only quoted.
func (r *router) CloseThinking() error { return r.endReasoning(StopLength) }

func (r *router) Text(text []byte) error {
	if err := r.CloseThinking(); err != nil {
		return err
	}
	_, err := r.text.Write(text)
	return err
}

func (r *router) Thinking(text []byte) error {
	if !r.inReasoning {
		r.reasoning, r.inReasoning = r.fresh(r.reasoning), true
		r.reasoning.beginReasoning()
	}
	return r.writeSide(r.reasoning, text)
}

func (r *router) EndText(stop provider.Stop) error {
	if err := r.endReasoning(Stop(stop)); err != nil {
		return err
	}
	return r.text.Finish(Stop(stop))
}

func (r *router) BeginCall(call provider.Call) error {
	r.native = r.fresh(r.native)
	return r.onSide(r.native, func() error { return r.native.beginNative(call.Name, call.ID, call.Payload) })
}

func (r *router) Arguments(json []byte) error { return r.writeSide(r.native, json) }

func (r *router) CallDone() bool { return r.native.nativeDone() }

func (r *router) EndCall(stop provider.Stop) error { return r.finishSide(r.native, Stop(stop)) }

func (r *router) RejectCall(call provider.Call, arguments []byte, why provider.Flaw) error {
	failed := &CallError{Index: r.text.nextIndex, ID: call.ID, Code: CodeSyntax, Tool: call.Name, Raw: string(arguments)}
	r.text.nextIndex++
	switch why {
	case provider.FlawCut:
		failed.Code, failed.Message = CodeTruncated, "The reply was cut short before this call was settled, so it did not run. Send it again."
	case provider.FlawNoName:
		failed.Message = "The call names no function, so it did not run. Send it again with the tool's name."
	case provider.FlawSurplus:
		failed.Message = "More arguments came after the call had ended, and were not used. Send one JSON object for each call."
	}
	record := &callRecord{err: failed}
	if failed.ID == "" && r.opts.NewID != nil {
		failed.ID = r.opts.NewID()
	}
	if failed.ID == "" {
		failed.ID = record.randomID()
	}
	return r.sideEvent(newEvent(EventFailedCall, nil, record, 0))
}
