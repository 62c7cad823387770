package provider

import (
	"bytes"

	"github.com/toolcall/toolcall/internal/jsonindex"
)

func isAnthropic(payload jsonindex.Value) bool {
	switch string(payload.Get("type").Escaped()) {
	case "message_start", "message_delta", "message_stop", "content_block_start", "content_block_delta", "content_block_stop":
		return true
	case "message":
		return payload.Get("content").Kind() == jsonindex.Array
	}
	return false
}

// anthropic reads an event, or the whole body, of the Messages API.
func (d *Decoder) anthropic(payload jsonindex.Value) bool {
	index := payload.Get("index").Int(noIndex)
	switch string(payload.Get("type").Escaped()) {
	case "content_block_delta":
		d.anthropicDelta(index, payload.Get("delta"))
	case "content_block_start":
		d.anthropicBlockStart(index, payload.Get("content_block"))
	case "content_block_stop":
		if call := d.toolUse(index); call != nil {
			if call.size == 0 {
				d.calls.add(call, call.input)
			}
			call.input = nil
			d.calls.seal(call)
		}
	case "message_start":
		d.anthropicMessage(payload.Get("message"))
	case "message_delta":
		d.stopped(payload.Get("delta").Get("stop_reason").Text())
		d.anthropicUsage(payload.Get("usage"))
	case "message_stop":
		d.done = true
	case "message":
		d.anthropicMessage(payload)
		d.done = true
	default:
		return false
	}
	return true
}

// toolUse returns the call in an open block, or nil: a tool that Anthropic runs streams its input too.
func (d *Decoder) toolUse(index int) *queuedCall {
	if call := d.calls.find(fragment{index: index}); call != nil && !call.sealed {
		return call
	}
	return nil
}

func (d *Decoder) anthropicDelta(index int, delta jsonindex.Value) {
	switch string(delta.Get("type").Escaped()) {
	case "text_delta":
		d.proseDelta(textChannel, delta.Get("text"))
	case "thinking_delta":
		d.proseDelta(thinkingChannel, delta.Get("thinking"))
	case "input_json_delta":
		if call := d.toolUse(index); call != nil {
			d.argumentsDelta(call, delta.Get("partial_json"))
		}
	}
}

func (d *Decoder) anthropicBlockStart(index int, block jsonindex.Value) {
	d.calls.nextBlock()
	if !block.Get("type").Is("tool_use") {
		d.anthropicProse(block)
		return
	}
	call := &queuedCall{Call: toolUseHead(block), index: index}
	d.calls.insert(call)
	d.calls.enter(call, fragment{index: index})
	if input := block.Get("input"); input.First() != (jsonindex.Value{}) {
		call.input = bytes.Clone(input.Raw())
		d.calls.charge(call, len(call.input))
	}
	d.calls.advance()
}

func toolUseHead(block jsonindex.Value) Call {
	return Call{ID: block.Get("id").Text(), Name: block.Get("name").Text()}
}

func (d *Decoder) anthropicProse(block jsonindex.Value) {
	switch string(block.Get("type").Escaped()) {
	case "text":
		d.prose(textChannel, block.Get("text"))
	case "thinking":
		d.prose(thinkingChannel, block.Get("thinking"))
	}
}

func (d *Decoder) anthropicMessage(message jsonindex.Value) {
	d.stopped(message.Get("stop_reason").Text())
	d.anthropicUsage(message.Get("usage"))
	var last jsonindex.Value
	for _, last = range message.Get("content").All() {
	}
	for _, block := range message.Get("content").All() {
		switch {
		case !block.Get("type").Is("tool_use"):
			d.calls.nextBlock()
			d.anthropicProse(block)
		case block == last && d.ending.Short:
			// The server closes the input of a call that was cut, so it only looks whole.
			d.calls.reject(toolUseHead(block), block.Get("input").Raw(), FlawCut)
		default:
			d.wholeCall(toolUseHead(block), block.Get("input"))
		}
	}
}

// anthropicUsage takes running totals, of which a later event may give only some.
func (d *Decoder) anthropicUsage(usage jsonindex.Value) {
	u := &d.usage
	uncached := usage.Get("input_tokens").Int(0)
	if uncached == 0 {
		uncached = u.Input - u.Cached - d.cacheWrites
	}
	u.Cached = usage.Get("cache_read_input_tokens").Int(u.Cached)
	d.cacheWrites = usage.Get("cache_creation_input_tokens").Int(d.cacheWrites)
	u.Input = uncached + u.Cached + d.cacheWrites
	u.Output = usage.Get("output_tokens").Int(u.Output)
	u.Reasoning = usage.Get("output_tokens_details").Get("thinking_tokens").Int(u.Reasoning)
}
