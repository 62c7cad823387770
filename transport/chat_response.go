package transport

import (
	"cmp"
	"iter"
	"slices"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/jsonedit"
	"github.com/toolcall/toolcall/internal/jsonindex"
	"github.com/toolcall/toolcall/internal/provider"
)

func (chatProtocol) isReply(body jsonindex.Value) bool {
	return body.Get("choices").First().Get("message").Kind() == jsonindex.Object && provider.ErrorIn(body) == nil
}

func (chatProtocol) rewriteWhole(x *exchange, body jsonindex.Value) ([]byte, error) {
	var usage tally
	usage.note(body.Get("usage"))
	var choices [][]byte
	for _, choice := range itemsOf(body.Get("choices")) {
		rewritten, err := rewriteChoice(x, choice, &usage)
		if err != nil {
			return nil, err
		}
		choices = append(choices, rewritten)
	}
	changes := []jsonedit.Change{set("choices", jsonedit.Array(choices...))}
	if usage.earlier != nil || usage.latest != nil {
		changes = append(changes, set("usage", usage.total()))
	}
	return jsonedit.Edit(body, changes...), nil
}

func rewriteChoice(x *exchange, choice jsonindex.Value, usage *tally) ([]byte, error) {
	r, index := x.newReply(), choice.Get("index").Raw()
	var otherParts []part
	var reasoning []byte // of every attempt, as a stream would have it
	for {
		m := choice.Get("message")
		parts, err := readChatMessage(r, m)
		if err != nil {
			return nil, err
		}
		otherParts, reasoning = append(otherParts, parts...), append(reasoning, reasoningOf(m).Escaped()...)
		var calls [][]byte
		for _, entry := range itemsOf(m.Get("tool_calls")) {
			if r.admitNative(chatDefinition(entry).Get("name").Text()) {
				calls = append(calls, entry.Raw())
			}
		}
		function := jsonedit.Given(m.Get("function_call"))
		if function != nil && len(calls) == 0 && !r.admitNative(m.Get("function_call").Get("name").Text()) {
			function = nil
		}
		if err := r.finish(choice.Get("finish_reason").Text()); err != nil {
			return nil, err
		}
		if !r.retryDue {
			if last := reasoningOf(m); len(last.Escaped()) < len(reasoning) {
				key := cmp.Or(string(last.Key()), "reasoning_content")
				m = jsonedit.Parse(jsonedit.Edit(m, set(key, slices.Concat([]byte(`"`), reasoning, []byte(`"`)))))
			}
			changes := append(finishChanges(r, choice), set("index", index), set("message", wholeChatMessage(r, m, otherParts, calls, function)))
			return jsonedit.Edit(choice, changes...), nil
		}
		again, err := x.askWhole(r)
		if err != nil {
			return nil, err
		}
		usage.nextAttempt()
		usage.note(again.Get("usage"))
		choice = again.Get("choices").First()
	}
}

// wholeChatMessage writes m with the reply's output, and the provider's own calls after ours.
func wholeChatMessage(r *reply, m jsonindex.Value, otherParts []part, native [][]byte, function []byte) []byte {
	text := r.out.lead
	var calls [][]byte
	for _, call := range r.out.calls {
		if text = append(text, call.after...); r.x.legacy {
			function = chatFunction(call.Name, call.Arguments)
		} else {
			calls = append(calls, chatCall(r.x, call.Call, nil))
		}
	}
	content := null
	if len(text)+len(otherParts) > 0 || r.calls == 0 && m.Get("content").Exists() {
		content = appendChatContent(nil, otherParts, text)
	}
	changes := []jsonedit.Change{set("content", content)}
	if len(calls) > 0 || m.Get("tool_calls").First().Exists() {
		changes = append(changes, set("tool_calls", listOrNothing(append(calls, native...))))
	}
	if function != nil || m.Get("function_call").Exists() {
		changes = append(changes, set("function_call", function))
	}
	return jsonedit.Edit(m, changes...)
}

// readChatMessage gives r the text and reasoning of a message or a delta. Where
// content is a list, as Mistral sends it, it returns the parts that are not text.
func readChatMessage(r *reply, m jsonindex.Value) (otherParts []part, err error) {
	if err := r.think(reasoningOf(m)); err != nil {
		return nil, err
	}
	r.answered = r.answered || len(m.Get("refusal").Escaped()) > 0
	content := m.Get("content")
	if content.Kind() != jsonindex.Array {
		return nil, r.write(content)
	}
	for _, item := range content.All() {
		if !item.Get("type").Is("text") {
			otherParts = append(otherParts, part{kept: item})
		} else if err := r.write(item.Get("text")); err != nil {
			return nil, err
		}
	}
	return otherParts, nil
}

func reasoningOf(m jsonindex.Value) jsonindex.Value {
	if reasoning := m.Get("reasoning_content"); len(reasoning.Escaped()) > 0 {
		return reasoning
	}
	return m.Get("reasoning")
}

func appendChatContent(dst []byte, otherParts []part, text []byte) []byte {
	if len(otherParts) == 0 {
		return jsonedit.AppendString(dst, text)
	}
	if len(text) > 0 {
		otherParts = append(otherParts, part{text: string(text)})
	}
	return append(dst, listOf(otherParts)...)
}

// chatCall writes an entry of tool_calls. Only in a stream does it have an index.
func chatCall(x *exchange, call *toolcall.Call, index []byte) []byte {
	kind, definition := "function", chatFunction(call.Name, call.Arguments)
	if x.freeText[call.Name] {
		kind, definition = "custom", object(setString("name", call.Name), setString("input", call.Get("input").Str))
	}
	return object(set("index", index), setString("id", newID("call_")), setString("type", kind), set(kind, definition))
}

func chatFunction(name string, arguments []byte) []byte {
	return object(setString("name", name), set("arguments", jsonedit.AppendString(nil, arguments)))
}

// finishChanges says, in a choice, why the finished reply ended.
func finishChanges(r *reply, choice jsonindex.Value) []jsonedit.Change {
	reason := cmp.Or(choice.Get("finish_reason").Text(), "stop")
	switch {
	case r.called() && r.x.legacy:
		reason = "function_call"
	case r.called() && reason != "function_call":
		reason = "tool_calls"
	case r.calls == 0 && provider.EndingOf(reason).Stop == provider.StopToolCalls:
		reason = "stop"
	}
	changes := []jsonedit.Change{setString("finish_reason", reason)}
	if r.retryDue {
		changes[0] = set("finish_reason", null)
	}
	for _, key := range []string{"stop_reason", "matched_stop"} { // where vLLM and SGLang name the sequence
		if r.x.addedStop(choice.Get(key)) {
			changes = append(changes, set(key, null))
		}
	}
	return changes
}

func (chatProtocol) eventsOf(body jsonindex.Value) iter.Seq[[]byte] {
	return func(yield func([]byte) bool) {
		var choices [][]byte
		for place, choice := range body.Get("choices").All() {
			m := choice.Get("message")
			var calls [][]byte
			for i, entry := range itemsOf(m.Get("tool_calls")) {
				calls = append(calls, jsonedit.Edit(entry, set("index", jsonedit.Int(i))))
			}
			choices = append(choices, jsonedit.Edit(choice, set("index", jsonedit.Int(choice.Get("index").Int(place))),
				jsonedit.Remove("message"), set("delta", jsonedit.Edit(m, set("tool_calls", listOrNothing(calls))))))
		}
		yield(jsonedit.Edit(body, setString("object", chunkObject), set("choices", jsonedit.Array(choices...))))
	}
}
