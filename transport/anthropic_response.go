package transport

import (
	"cmp"
	"iter"
	"strings"

	"github.com/toolcall/toolcall/internal/jsonedit"
	"github.com/toolcall/toolcall/internal/jsonindex"
	"github.com/toolcall/toolcall/internal/provider"
)

func (anthropicProtocol) isReply(body jsonindex.Value) bool {
	return body.Get("content").Kind() == jsonindex.Array && provider.ErrorIn(body) == nil
}

func (anthropicProtocol) rewriteWhole(x *exchange, body jsonindex.Value) ([]byte, error) {
	r, id := x.newReply(), body.Get("id").Raw()
	var content wholeContent
	var usage tally
	for {
		usage.note(body.Get("usage"))
		if err := content.read(r, body); err != nil {
			return nil, err
		}
		if !r.retryDue {
			changes := append(stopChanges(r, body), set("id", id), set("content", jsonedit.Array(content.blocks...)), set("usage", usage.total()))
			return jsonedit.Edit(body, changes...), nil
		}
		var err error
		if body, err = x.askWhole(r); err != nil {
			return nil, err
		}
		usage.nextAttempt()
	}
}

// wholeContent gathers the blocks of an unstreamed message.
type wholeContent struct {
	blocks [][]byte
	source jsonindex.Value // the text block that was read last, until its other fields are used
}

func (c *wholeContent) read(r *reply, body jsonindex.Value) error {
	for _, block := range body.Get("content").All() {
		if block.Get("type").Is("text") {
			c.take(r)
			c.source = block
			if err := r.write(block.Get("text")); err != nil {
				return err
			}
			continue
		}
		admitted, err := admitBlock(r, block)
		if err != nil {
			return err
		}
		if admitted {
			c.take(r)
			c.blocks = append(c.blocks, block.Raw())
		}
	}
	err := r.finish(body.Get("stop_reason").Text())
	c.take(r)
	return err
}

func (c *wholeContent) take(r *reply) {
	c.addText(r.out.lead)
	for _, call := range r.out.calls {
		c.blocks = append(c.blocks, toolUseBlock(call.Name, call.Arguments))
		c.addText(call.after)
	}
	r.out.clear()
}

func (c *wholeContent) addText(text []byte) {
	if len(text) > 0 {
		c.blocks = append(c.blocks, jsonedit.Edit(c.source, setString("type", "text"), set("text", jsonedit.AppendString(nil, text))))
		c.source = jsonindex.Value{}
	}
}

// admitBlock tells r of a block that is not text, and reports whether it passes on.
func admitBlock(r *reply, block jsonindex.Value) (bool, error) {
	r.out.inText = false // whitespace after it must not make a block of its own
	switch kind := block.Get("type").Text(); {
	case kind == "tool_use":
		return r.admitNative(block.Get("name").Text()), nil
	case strings.HasSuffix(kind, "_tool_use"):
		r.reasoning = nil // the model has moved on
		r.answered = r.answered || r.x.choice.Tool == "" || r.x.choice.Tool == block.Get("name").Text()
	}
	return !r.invented, r.think(block.Get("thinking"))
}

func toolUseBlock(name string, input []byte) []byte {
	return object(setString("type", "tool_use"), setString("id", newID("toolu_")), setString("name", name), set("input", input))
}

// stopChanges says, in a message or its last delta, why the finished reply ended.
func stopChanges(r *reply, m jsonindex.Value) []jsonedit.Change {
	reason, sequence := cmp.Or(m.Get("stop_reason").Text(), "end_turn"), m.Get("stop_sequence")
	switch {
	case r.called():
		reason = "tool_use"
	case reason == "tool_use", reason == "stop_sequence" && r.x.addedStop(sequence):
		reason = "end_turn"
	default:
		return []jsonedit.Change{setString("stop_reason", reason)}
	}
	return []jsonedit.Change{setString("stop_reason", reason), set("stop_sequence", null)}
}

func (anthropicProtocol) eventsOf(body jsonindex.Value) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		event := func(kind string, members ...jsonedit.Change) bool {
			return yield(object(append([]jsonedit.Change{setString("type", kind)}, members...)...))
		}
		opening := jsonedit.Edit(body, set("content", jsonedit.Array()), set("stop_reason", null), set("stop_sequence", null))
		if !event("message_start", set("message", opening)) {
			return
		}
		for i, block := range body.Get("content").All() {
			index := set("index", jsonedit.Int(i))
			start, delta := block.Raw(), []byte(nil)
			if input := block.Get("input"); input.Exists() {
				start, delta = jsonedit.Edit(block, set("input", emptyObject)), inputDelta(input.Raw())
			}
			if !event("content_block_start", index, set("content_block", start)) ||
				delta != nil && !event("content_block_delta", index, set("delta", delta)) ||
				!event("content_block_stop", index) {
				return
			}
		}
		stop := object(set("stop_reason", body.Get("stop_reason").Raw()), set("stop_sequence", body.Get("stop_sequence").Raw()))
		_ = event("message_delta", set("delta", stop), set("usage", body.Get("usage").Raw())) && event("message_stop")
	}
}

func inputDelta(input []byte) []byte {
	return object(setString("type", "input_json_delta"), set("partial_json", jsonedit.AppendString(nil, input)))
}
