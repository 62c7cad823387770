package transport

import (
	"bytes"
	"errors"
	"fmt"
	"strings"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/dialogue"
	"github.com/toolcall/toolcall/internal/jsonedit"
	"github.com/toolcall/toolcall/internal/jsonindex"
	"github.com/toolcall/toolcall/internal/provider"
)

// A reply decides, whatever the protocol, what the caller gets of one choice of
// the model's, over all the attempts at it.
type reply struct {
	x      *exchange
	parser *toolcall.Parser
	out    output

	retriesLeft int
	turns       [][]byte // the attempts that slipped, each with its answer, as messages
	attempt
}

// An attempt is the state of one response from the model.
type attempt struct {
	unescaper jsonindex.Unescaper
	written   []byte // the text as the model wrote it
	reasoning []byte // the provider's reasoning, as JSON escapes it, since the last text or call

	calls    int  // delivered, the provider's own included
	answered bool // the provider ran a tool itself, or the model declined
	inCall   bool
	failures []*toolcall.CallError
	slip     slip
	markup   []byte // since the last event of another kind

	results  resultFilter
	invented bool // the model made up a result, and the rest is dropped

	finished, retryDue bool
	cutShort           bool // by a token limit or a filter
}

// A slip holds what follows a failed call until it is known whether the model is asked again.
type slip struct {
	holding bool
	// asWritten is delivered if the slip stands, and besideCall if a good call follows.
	asWritten, besideCall []byte
	// wrapped says that the markup before a failed call is text, so what closes it must be too.
	wrapped bool
}

var errInvented = errors.New("the model made up a result")

func (x *exchange) newReply() *reply {
	r := &reply{x: x}
	if !x.choice.None {
		r.retriesLeft = max(x.opts.Retries, 0)
	}
	r.parser = toolcall.NewParser(x.parserOptions(), r.event)
	return r
}

// write takes the next piece of text, a JSON string.
func (r *reply) write(text jsonindex.Value) error { return r.writeEscaped(text.Escaped()) }

func (r *reply) writeEscaped(text []byte) error { return r.feed(r.unescaper.Decode(text)) }

func (r *reply) feed(text []byte) error {
	if r.invented || len(text) == 0 {
		return nil
	}
	if len(r.written)+len(text) > maxBytes {
		return errTooLarge
	}
	r.written, r.reasoning = append(r.written, text...), r.reasoning[:0]
	_, err := r.parser.Write(text)
	return r.parserError(err)
}

func (r *reply) parserError(err error) error {
	if r.invented {
		return nil
	}
	return err
}

// think takes the next piece of the reasoning that the provider sends apart, a JSON string.
func (r *reply) think(text jsonindex.Value) error {
	if r.reasoning = append(r.reasoning, text.Escaped()...); len(r.reasoning) > maxBytes {
		return errTooLarge
	}
	return nil
}

func (r *reply) event(ev toolcall.Event) error {
	switch ev.Kind {
	case toolcall.EventText:
		return r.text(ev)
	case toolcall.EventArgumentsDelta, toolcall.EventValueDelta:
		return nil
	}
	r.show(r.results.flush(), r.out.prose)
	switch r.inCall = ev.Kind == toolcall.EventCallStart; {
	case ev.Kind == toolcall.EventThinking, ev.Kind == toolcall.EventMarkup && isThinkingTag(ev.Data()):
		r.show(ev.Data(), r.out.text)
	case ev.Kind == toolcall.EventMarkup && r.slip.wrapped:
		r.showAsWritten(ev.Data())
	case ev.Kind == toolcall.EventMarkup:
		r.markup = append(r.markup, ev.Data()...)
	case ev.Kind == toolcall.EventCall:
		start, end := ev.Span()
		r.call(ev.Call(), start, r.written[start:end])
	case ev.Kind == toolcall.EventFailedCall:
		r.fail(ev.Failed())
	}
	return nil
}

// isThinkingTag tells the markup round thinking, which stays in the text, from that round calls.
func isThinkingTag(markup []byte) bool {
	lower := bytes.ToLower(markup)
	return bytes.Contains(lower, []byte("think")) || bytes.Contains(lower, []byte("channel"))
}

func (r *reply) text(ev toolcall.Event) error {
	text, dropped := ev.Data(), 0
	if r.calls+len(r.failures) > 0 {
		text, dropped = r.results.scan(text)
	}
	r.markup, r.slip.wrapped = r.markup[:0], false
	r.show(text, r.out.prose)
	if dropped > 0 {
		_, end := ev.Span()
		r.invented, r.written = true, r.written[:end-dropped]
		return errInvented
	}
	return nil
}

// show delivers text, unless it follows a slip that the model may yet mend.
func (r *reply) show(text []byte, deliver func([]byte)) {
	if s := &r.slip; s.holding {
		s.asWritten, s.besideCall = append(s.asWritten, text...), append(s.besideCall, text...)
	} else if len(text) > 0 {
		deliver(text)
	}
}

// showAsWritten is show for what is of no use beside a good call.
func (r *reply) showAsWritten(text []byte) {
	if r.slip.holding {
		r.slip.asWritten = append(r.slip.asWritten, text...)
	} else {
		r.out.text(text)
	}
}

func (r *reply) call(call *toolcall.Call, offset int, raw []byte) {
	if objection := r.objection(call.Name); objection != "" {
		r.fail(&toolcall.CallError{
			Index: call.Index, ID: call.ID, Code: CodeToolChoice, Message: objection, Tool: call.Name, Offset: offset, Raw: string(raw),
		})
		return
	}
	r.accept()
	r.out.call(call)
}

// admitNative reports whether a call that the provider made may pass on.
func (r *reply) admitNative(name string) bool {
	if r.invented {
		return false
	}
	if objection := r.objection(name); objection != "" {
		r.failures = append(r.failures, &toolcall.CallError{Index: r.calls + len(r.failures), Code: CodeToolChoice, Message: objection, Tool: name})
		return false
	}
	r.accept()
	return true
}

// objection returns why the request does not allow the next call, or "". The
// name is empty where a provider has yet to give it.
func (r *reply) objection(name string) string {
	switch choice := r.x.choice; {
	case choice.None:
		return "No tool may be called in this reply."
	case choice.Tool != "" && name != "" && name != choice.Tool:
		return dialogue.DemandCall(choice.Tool)
	case choice.Single && r.calls > 0:
		return "Only one call may be made in a reply."
	}
	return ""
}

func (r *reply) accept() {
	r.calls++
	r.markup = r.markup[:0]
	if r.slip.holding {
		r.out.text(r.slip.besideCall)
		r.slip = slip{}
	}
}

func (r *reply) fail(failed *toolcall.CallError) {
	r.failures = append(r.failures, failed)
	if r.calls == 0 {
		r.slip.holding, r.slip.wrapped = r.retriesLeft > 0, true
		r.showAsWritten(r.markup)
	}
	r.markup = r.markup[:0]
	if failed.Code != CodeToolChoice {
		r.show([]byte(failed.Raw), r.out.text)
	} else if r.calls == 0 {
		r.showAsWritten([]byte(failed.Raw))
	}
}

// waiting reports whether we, and not the provider, keep the caller waiting.
func (r *reply) waiting() bool {
	return r.retryDue || !r.finished && (r.inCall || r.slip.holding || r.invented)
}

// finish ends the attempt with the provider's word for why, and settles whether to ask again.
func (r *reply) finish(reason string) error {
	ending := provider.EndingOf(reason)
	stop := toolcall.Stop(ending.Stop)
	if ending.Short {
		stop = toolcall.StopLength
	}
	if err := r.feed(r.unescaper.Flush()); err != nil {
		return err
	}
	if err := r.parserError(r.parser.Finish(stop)); err != nil {
		return err
	}
	r.show(r.results.flush(), r.out.prose)
	if r.calls == 0 && len(r.reasoning) > 0 && isBlank(r.written) {
		r.rescueFromReasoning(stop)
	}

	// A limit that only cut a made-up result took nothing from the reply.
	r.finished, r.cutShort = true, ending.Short && !(r.invented && ending.Stop == provider.StopLength)
	paused := reason == "pause_turn" // the caller is to let the model go on
	if choice := r.x.choice; (choice.Required || choice.Tool != "") && r.calls+len(r.failures) == 0 && !r.answered && !paused {
		r.failures = append(r.failures, &toolcall.CallError{Code: CodeToolChoice, Message: dialogue.DemandCall(choice.Tool)})
	}
	if r.retryDue = r.calls == 0 && len(r.failures) > 0 && r.retriesLeft > 0 && !r.cutShort && !paused; r.retryDue {
		return nil
	}
	r.out.text(r.slip.asWritten)
	r.out.end(r.calls > 0)
	if tell := r.x.opts.OnFailure; tell != nil {
		for _, failed := range r.failures {
			tell(r.x.req, failed)
		}
	}
	return nil
}

// rescueFromReasoning takes the calls that end reasoning which the model never closed.
func (r *reply) rescueFromReasoning(stop toolcall.Stop) {
	opts := r.x.parserOptions()
	opts.Thinking = true
	var unescaper jsonindex.Unescaper
	reasoning := unescaper.Decode(r.reasoning)
	parser := toolcall.NewParser(opts, func(ev toolcall.Event) error {
		start, end := ev.Span()
		switch ev.Kind {
		case toolcall.EventCall:
			r.call(ev.Call(), 0, reasoning[start:end])
		case toolcall.EventFailedCall:
			r.fail(ev.Failed())
		default:
			return nil
		}
		r.written = fmt.Appendf(r.written, "%s\n", reasoning[start:end])
		return nil
	})
	// Past the parser's limit the rest stays reasoning, which the caller has had.
	_, _ = parser.Write(reasoning)
	_ = parser.Finish(stop)
}

// called reports whether the reply ends in order that its calls be run.
func (r *reply) called() bool { return r.calls > 0 && !r.cutShort }

// restart begins the next attempt, and returns the messages that ask for it.
func (r *reply) restart() [][]byte {
	said := strings.ToValidUTF8(string(r.written), "\uFFFD")
	if isBlank(r.written) {
		said = "(no reply)" // providers refuse an empty message
	}
	answer := r.failures[0].Message
	if r.failures[0].Code != CodeToolChoice || r.failures[0].Tool != "" {
		answer = r.x.renderer.Results(r.x.failureResults(r.failures)...)
	}
	r.turns = append(r.turns, message("assistant", jsonedit.String(said)), message("user", jsonedit.String(answer)))
	r.retriesLeft--
	r.attempt = attempt{}
	r.parser.Reset()
	r.out.restart()
	return r.turns
}
