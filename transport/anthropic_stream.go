package transport

import (
	"bytes"
	"fmt"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/jsonedit"
	"github.com/toolcall/toolcall/internal/jsonindex"
)

// An anthropicRewriter writes the text and tool_use blocks anew, and passes the
// others on with their indexes changed to fit.
type anthropicRewriter struct {
	*reply
	events *eventWriter

	started   bool // message_start has been sent
	retried   bool
	nextIndex int
	passing   map[int]int // from the index of a block that is not text to ours, or refused

	// A text block opens at its first text, and closes only when something else
	// begins, since the parser may hold its last bytes.
	textStart []byte // the provider's content_block, until it is used
	textIndex []byte // of the open block, or nil

	repeater    repeater
	usage       tally
	stopEvent   []byte // the provider's message_stop
	text, delta []byte // scratch
	data        []byte
}

var pingEvent = []byte("event: ping\ndata: {\"type\":\"ping\"}\n\n")

func (anthropicProtocol) newRewriter(x *exchange, out *eventWriter) rewriter {
	return &anthropicRewriter{reply: x.newReply(), events: out, passing: map[int]int{}}
}

func (w *anthropicRewriter) event(name []byte, ev jsonindex.Value) (last bool, err error) {
	w.repeater.forget()
	if kind := ev.Get("type").Escaped(); len(kind) > 0 {
		name = kind
	}
	switch string(name) {
	case "message_start":
		w.usage.note(ev.Get("message").Get("usage"))
		if !w.started {
			w.events.event("message_start", ev.Raw())
		}
		w.started = true
	case "content_block_start":
		err = w.startBlock(ev)
	case "content_block_delta":
		err = w.continueBlock(ev)
	case "content_block_stop":
		w.pass("content_block_stop", ev)
	case "message_delta":
		w.usage.note(ev.Get("usage"))
		err = w.messageDelta(ev, ev.Get("delta").Get("stop_reason").Exists())
	case "message_stop":
		w.stopEvent, last = bytes.Clone(ev.Raw()), true
	default:
		w.events.event(string(name), ev.Raw())
	}
	return last, err
}

var errAfterStop = fmt.Errorf("%w: content came after the stop reason", toolcall.ErrProtocol)

func (w *anthropicRewriter) startBlock(ev jsonindex.Value) error {
	if w.finished {
		return errAfterStop
	}
	block, theirs := ev.Get("content_block"), ev.Get("index").Int(0)
	if block.Get("type").Is("text") {
		delete(w.passing, theirs)
		w.closeText()
		w.textStart = jsonedit.Edit(block, setString("text", ""))
		err := w.write(block.Get("text"))
		w.sendOutput(jsonindex.Value{})
		return err
	}
	admitted, err := admitBlock(w.reply, block)
	if w.passing[theirs] = refused; admitted {
		w.sendOutput(jsonindex.Value{})
		w.closeText()
		w.passing[theirs] = w.nextIndex
		w.nextIndex++
		w.pass("content_block_start", ev)
	}
	return err
}

func (w *anthropicRewriter) continueBlock(ev jsonindex.Value) error {
	delta := ev.Get("delta")
	switch {
	case w.finished:
		return errAfterStop
	case w.pass("content_block_delta", ev):
		return w.think(delta.Get("thinking"))
	case delta.Get("type").Is("text_delta"):
		err := w.write(delta.Get("text"))
		w.sendOutput(ev)
		if text := delta.Get("text"); w.textIndex != nil && bytes.Equal(w.textIndex, ev.Get("index").Raw()) && text.Kind() == jsonindex.String {
			w.repeater.learn(text)
		}
		return err
	case !w.invented: // a citation, or the like
		w.openText()
		w.events.event("content_block_delta", jsonedit.Edit(ev, set("index", w.textIndex)))
	}
	return nil
}

func (w *anthropicRewriter) repeat(data []byte) (bool, error) {
	text := w.repeater.match(data)
	if text == nil {
		return false, nil
	}
	err := w.writeEscaped(text)
	if len(w.out.lead) > 0 {
		w.events.event("content_block_delta", w.repeater.with(w.out.lead))
		w.out.lead = w.out.lead[:0]
	}
	if len(w.out.calls) > 0 {
		w.repeater.forget() // later text has another index
		w.sendOutput(jsonindex.Value{})
	}
	return true, err
}

// pass sends an event of a block that passes on. It reports false for one of a text block.
func (w *anthropicRewriter) pass(name string, ev jsonindex.Value) bool {
	ours, ok := w.passing[ev.Get("index").Int(0)]
	if ok && ours != refused {
		w.data = jsonedit.Append(w.data[:0], ev, set("index", jsonedit.Int(ours)))
		w.events.event(name, w.data)
	}
	return ok
}

// sendOutput sends what is ready. The first text goes in the provider's own event, if there is one.
func (w *anthropicRewriter) sendOutput(ev jsonindex.Value) {
	w.sendText(ev, w.out.lead)
	for _, call := range w.out.calls {
		w.closeText()
		index := w.openBlock(toolUseBlock(call.Name, emptyObject))
		w.sendBlockEvent("content_block_delta", index, set("delta", inputDelta(call.Arguments)))
		w.sendBlockEvent("content_block_stop", index)
		w.sendText(jsonindex.Value{}, call.after)
	}
	w.out.clear()
}

var deltaType, textDeltaType = setString("type", "content_block_delta"), setString("type", "text_delta")

func (w *anthropicRewriter) sendText(ev jsonindex.Value, text []byte) {
	if len(text) == 0 {
		return
	}
	w.openText()
	w.text = jsonedit.AppendString(w.text[:0], text)
	w.delta = jsonedit.Append(w.delta[:0], ev.Get("delta"), textDeltaType, set("text", w.text))
	w.data = jsonedit.Append(w.data[:0], ev, deltaType, set("index", w.textIndex), set("delta", w.delta))
	w.events.event("content_block_delta", w.data)
}

func (w *anthropicRewriter) sendBlockEvent(kind string, index []byte, more ...jsonedit.Change) {
	w.events.event(kind, object(append([]jsonedit.Change{setString("type", kind), set("index", index)}, more...)...))
}

func (w *anthropicRewriter) openBlock(block []byte) (index []byte) {
	index = jsonedit.Int(w.nextIndex)
	w.nextIndex++
	w.sendBlockEvent("content_block_start", index, set("content_block", block))
	return index
}

func (w *anthropicRewriter) openText() {
	if w.textIndex != nil {
		return
	}
	if w.textStart == nil {
		w.textStart = part{}.json()
	}
	w.textIndex, w.textStart = w.openBlock(w.textStart), nil
}

func (w *anthropicRewriter) closeText() {
	if w.textIndex != nil {
		w.sendBlockEvent("content_block_stop", w.textIndex)
		w.textIndex = nil
	}
}

func (w *anthropicRewriter) messageDelta(ev jsonindex.Value, ends bool) error {
	delta := ev.Get("delta")
	if ends && !w.finished {
		if err := w.finish(delta.Get("stop_reason").Text()); err != nil {
			return err
		}
		w.sendOutput(jsonindex.Value{})
		w.closeText()
	}
	if w.retryDue {
		return nil
	}
	changes := []jsonedit.Change{setString("type", "message_delta")}
	if ends {
		changes = append(changes, set("delta", jsonedit.Edit(delta, stopChanges(w.reply, delta)...)))
	}
	if w.retried || !ev.Get("usage").Exists() { // the counts here replace those of message_start
		changes = append(changes, set("usage", w.usage.total()))
	}
	w.events.event("message_delta", jsonedit.Edit(ev, changes...))
	return nil
}

func (w *anthropicRewriter) endAttempt(marked bool) error {
	w.repeater.forget()
	switch {
	case !marked || !w.started:
		return errNoEnd
	case !w.finished:
		return w.messageDelta(jsonindex.Value{}, true)
	}
	return nil
}

func (w *anthropicRewriter) next() *reply {
	if w.retryDue {
		w.retried = true
		clear(w.passing)
		w.usage.nextAttempt()
		return w.reply
	}
	w.events.event("message_stop", jsonedit.Edit(jsonedit.Parse(w.stopEvent), setString("type", "message_stop")))
	return nil
}

func (w *anthropicRewriter) keepAlive() []byte {
	if !w.started {
		return keepAliveComment
	}
	return pingEvent
}
