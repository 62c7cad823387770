package provider

import (
	"bytes"

	"github.com/toolcall/toolcall/internal/jsonindex"
)

func isChat(payload jsonindex.Value) bool {
	choices := payload.Get("choices")
	choice := choices.First()
	return choices.Kind() == jsonindex.Array && (!choice.Exists() || choice.Get("delta").Exists() ||
		choice.Get("message").Exists() || choice.Get("text").Exists() || choice.Get("finish_reason").Exists())
}

// chat reads a chunk, or the whole body, of Chat Completions or legacy completions.
func (d *Decoder) chat(payload jsonindex.Value) bool {
	choices := payload.Get("choices")
	if choices.Kind() != jsonindex.Array {
		return d.hasUsage && d.recognised
	}

	choice := firstChoice(choices)
	if delta := choice.Get("delta"); delta.First() != (jsonindex.Value{}) {
		d.streamed = true
		d.chatMessage(delta, true)
	} else if message := choice.Get("message"); !message.Exists() {
		d.proseDelta(textChannel, choice.Get("text"))
	} else if !d.streamed { // after deltas, a message only repeats them
		d.chatMessage(message, false)
		d.done = d.framing == framedJSON
	}

	reason := choice.Get("finish_reason")
	if len(reason.Escaped()) > 0 {
		d.stopped(reason.Text())
		d.marked = true
	}
	if failure := ErrorIn(choice); failure != nil {
		d.fail(failure)
	} else if reason.Is("error") && ErrorIn(payload) == nil {
		d.fail(&Failure{Kind: Reported, Message: `the reply ended with finish_reason "error"`})
	}
	return true
}

// chatMessage reads a message, or a delta of one.
func (d *Decoder) chatMessage(message jsonindex.Value, isDelta bool) {
	d.proseDelta(thinkingChannel, firstString(message, "reasoning_content", "reasoning"))
	switch content := message.Get("content"); content.Kind() {
	case jsonindex.String, jsonindex.Null:
		d.proseDelta(textChannel, content)
	case jsonindex.Array:
		d.chatParts(content)
	default:
		d.fail(malformed("a message's content is neither a string nor a list: %s", excerpt(content.Raw())))
	}
	d.proseDelta(textChannel, message.Get("refusal"))

	calls := message.Get("tool_calls")
	for _, call := range calls.All() {
		d.chatCall(call, call.Get("function"), isDelta)
	}
	if function := message.Get("function_call"); function.Exists() && !calls.First().Exists() {
		d.chatCall(jsonindex.Value{}, function, isDelta)
	}
}

// chatParts reads content that is a list, as Mistral's reasoning models send it.
func (d *Decoder) chatParts(parts jsonindex.Value) {
	for _, part := range parts.All() {
		thinking := part.Get("thinking")
		d.prose(thinkingChannel, thinking)
		for _, inner := range thinking.All() {
			d.prose(thinkingChannel, inner.Get("text"))
		}
		d.prose(textChannel, part.Get("text"))
	}
}

func (d *Decoder) chatCall(entry, function jsonindex.Value, isDelta bool) {
	f := fragment{index: entry.Get("index").Int(noIndex), id: entry.Get("id"), name: function.Get("name"), arguments: function.Get("arguments")}
	var payload []byte
	if entry.Get("extra_content").Exists() { // where Gemini puts its thought signature
		payload = bytes.Clone(entry.Raw())
	}
	if !isDelta {
		d.wholeCall(Call{ID: f.id.Text(), Name: f.name.Text(), Payload: payload}, f.arguments)
		return
	}
	hasHead := len(f.id.Escaped()) > 0 || len(f.name.Escaped()) > 0
	if !hasHead && len(f.arguments.Escaped()) == 0 && f.arguments.Kind() <= jsonindex.String && payload == nil {
		return // an empty fragment must not start a call
	}
	call := d.calls.route(f)
	if payload != nil && call.Payload == nil && !call.begun && !call.retired {
		call.Payload = payload
		d.calls.charge(call, len(payload))
	}
	// The name is known to be whole once the arguments begin.
	call.nameOpen = call.size == 0 && !call.begun
	if hasHead && call.ID == "" {
		d.arguments(call, f.arguments) // the like of this fragment may start another call
	} else {
		d.argumentsDelta(call, f.arguments)
	}
	d.calls.advance()
}

func (d *Decoder) chatUsage(payload jsonindex.Value) bool {
	usage := payload.Get("usage")
	if usage.Kind() != jsonindex.Object {
		usage = payload.Get("x_groq").Get("usage")
	}
	if usage.Kind() == jsonindex.Object {
		d.usage = Usage{
			Input:     usage.Get("prompt_tokens").Int(0),
			Output:    usage.Get("completion_tokens").Int(0),
			Cached:    usage.Get("prompt_tokens_details").Get("cached_tokens").Int(usage.Get("prompt_cache_hit_tokens").Int(0)),
			Reasoning: usage.Get("completion_tokens_details").Get("reasoning_tokens").Int(0),
		}
	}
	return usage.Kind() == jsonindex.Object
}
