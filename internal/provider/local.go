package provider

import "github.com/toolcall/toolcall/internal/jsonindex"

func isOllama(payload jsonindex.Value) bool {
	return payload.Get("done").Kind() == jsonindex.Bool && (payload.Get("message").Kind() == jsonindex.Object ||
		payload.Get("response").Kind() == jsonindex.String || payload.Get("model").Exists() || payload.Get("done_reason").Exists())
}

// ollama reads a line, or the whole body, of /api/chat or /api/generate.
func (d *Decoder) ollama(payload jsonindex.Value) bool {
	message, text := payload, payload.Get("response")
	if inner := payload.Get("message"); inner.Kind() == jsonindex.Object {
		message, text = inner, inner.Get("content")
	}
	done := payload.Get("done")
	if done.Kind() != jsonindex.Bool && !(d.recognised && text.Exists()) {
		return false
	}
	d.proseDelta(thinkingChannel, message.Get("thinking"))
	d.proseDelta(textChannel, text)
	for _, call := range message.Get("tool_calls").All() {
		function := call.Get("function")
		d.wholeCall(Call{ID: call.Get("id").Text(), Name: function.Get("name").Text()}, function.Get("arguments"))
		d.calls.nextBlock() // the server sends only calls that the model finished
	}
	if d.done = done.True(); d.done {
		d.stopped(payload.Get("done_reason").Text())
		d.usage = Usage{
			Input:  payload.Get("prompt_eval_count").Int(0),
			Output: payload.Get("eval_count").Int(0),
			Cached: payload.Get("prompt_eval_cached_count").Int(0),
		}
	}
	return true
}

func isLlamaCpp(payload jsonindex.Value) bool {
	return payload.Get("stop").Kind() == jsonindex.Bool && payload.Get("content").Kind() == jsonindex.String
}

// llamaCpp reads an event, or the whole body, of llama.cpp's /completion.
func (d *Decoder) llamaCpp(payload jsonindex.Value) bool {
	if payload.Get("stop").Kind() != jsonindex.Bool && !(d.recognised && payload.Get("content").Exists()) {
		return false
	}
	if payload.Get("index").Int(0) != 0 {
		return true
	}
	d.proseDelta(textChannel, payload.Get("content"))
	if d.done = payload.Get("stop").True(); d.done {
		d.stopped(payload.Get("stop_type").Text())
		for _, word := range [...]string{"limit", "word", "eos"} { // older servers have a flag for each
			if payload.Get("stopped_" + word).True() {
				d.stopped(word)
			}
		}
		d.usage = Usage{
			Input:  payload.Get("tokens_evaluated").Int(0),
			Output: payload.Get("tokens_predicted").Int(0),
			Cached: payload.Get("timings").Get("cache_n").Int(0),
		}
	}
	return true
}
