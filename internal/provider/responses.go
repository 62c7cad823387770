package provider

import (
	"bytes"
	"math"

	"github.com/toolcall/toolcall/internal/jsonindex"
)

// told records how far into a Responses reply each channel has been read. Its
// events say everything up to four times, and some servers send only the later ones.
type told [2]struct {
	anything   bool
	item, part int
}

// note moves a channel's mark up to a place, and reports whether the place is new.
// With no index to go by, only the first is.
func (t *told) note(to channel, item, part int) bool {
	mark := &t[to]
	isNew := !mark.anything || item != noIndex && (item > mark.item || item == mark.item && part > mark.part)
	if item == noIndex {
		item = math.MaxInt
	}
	if isNew {
		mark.anything, mark.item, mark.part = true, item, part
	}
	return isNew
}

func isResponses(payload jsonindex.Value) bool {
	return bytes.HasPrefix(payload.Get("type").Escaped(), []byte("response.")) || payload.Get("object").Is("response")
}

// responses reads an event, or the whole body, of the Responses API.
func (d *Decoder) responses(payload jsonindex.Value) bool {
	item := payload.Get("output_index").Int(noIndex)
	switch kind := payload.Get("type"); string(kind.Escaped()) {
	case "response.output_text.delta", "response.refusal.delta":
		d.responsesPart(textChannel, item, payload, true)
	case "response.reasoning_summary_text.delta", "response.reasoning_text.delta", "response.reasoning.delta":
		d.responsesPart(thinkingChannel, item, payload, true)
	case "response.output_text.done", "response.refusal.done":
		d.responsesPart(textChannel, item, payload, false)
	case "response.reasoning_summary_text.done", "response.reasoning_text.done":
		d.responsesPart(thinkingChannel, item, payload, false)
	case "response.function_call_arguments.delta":
		d.argumentsDelta(d.calls.route(fragment{index: item, item: payload.Get("item_id")}), payload.Get("delta"))
	case "response.function_call_arguments.done":
		if call := d.calls.route(fragment{index: item, item: payload.Get("item_id")}); call.size == 0 {
			d.arguments(call, payload.Get("arguments"))
		}
	case "response.output_item.added":
		d.calls.nextBlock()
		if added := payload.Get("item"); added.Get("type").Is("function_call") {
			d.functionCall(item, added)
			d.calls.advance()
		}
	case "response.output_item.done":
		return d.responsesItem(item, payload.Get("item"))
	case "response.completed", "response.incomplete", "response.failed":
		d.responsesEnd(payload.Get("response"), kind.Text()[len("response."):])
	default:
		if kind.Exists() || !payload.Get("object").Is("response") {
			// Most other events repeat these, or are about tools that the provider runs.
			d.recognised = d.recognised || isResponses(payload)
			return false
		}
		d.responsesEnd(payload, payload.Get("status").Text())
	}
	return true
}

// responsesPart reads a delta of a part, or the whole part if no delta of it came.
func (d *Decoder) responsesPart(to channel, item int, event jsonindex.Value, isDelta bool) {
	part := event.Get("content_index").Int(event.Get("summary_index").Int(0))
	if text := event.Get("delta"); isDelta && len(text.Escaped()) > 0 {
		d.told.note(to, item, part)
		d.proseDelta(to, text)
	} else if text := firstString(event, "text", "refusal"); !isDelta && text.Exists() && d.told.note(to, item, part) {
		d.prose(to, text)
	}
}

func (d *Decoder) functionCall(index int, item jsonindex.Value) *queuedCall {
	return d.calls.route(fragment{index: index, id: item.Get("call_id"), item: item.Get("id"), name: item.Get("name")})
}

// responsesItem reads what is new in a finished item, and reports whether it knows the item's type.
func (d *Decoder) responsesItem(index int, item jsonindex.Value) bool {
	if item.Get("type").Is("function_call") {
		call := d.functionCall(index, item)
		if call.size == 0 {
			d.arguments(call, item.Get("arguments"))
		}
		d.calls.seal(call)
		return true
	}
	to, ok := channelOf(item)
	if ok && d.told.note(to, index, 0) {
		d.itemProse(to, item)
	}
	return ok
}

// channelOf returns the channel of an item that holds prose.
func channelOf(item jsonindex.Value) (channel, bool) {
	if item.Get("type").Is("reasoning") {
		return thinkingChannel, true
	}
	return textChannel, item.Get("type").Is("message")
}

func (d *Decoder) itemProse(to channel, item jsonindex.Value) {
	for _, list := range [...]string{"summary", "content"} {
		for _, part := range item.Get(list).All() {
			d.prose(to, firstString(part, "text", "refusal"))
		}
	}
}

// responsesEnd reads the final response object. Its items need not be numbered
// as their events were, so of prose it takes only a channel that had no events.
func (d *Decoder) responsesEnd(response jsonindex.Value, status string) {
	streamedCalls := d.calls.count
	for _, item := range response.Get("output").All() {
		if to, ok := channelOf(item); ok && !d.told[to].anything {
			d.itemProse(to, item)
		} else if item.Get("type").Is("function_call") {
			d.finalCall(item, streamedCalls > 0)
			streamedCalls--
		}
	}
	usage := response.Get("usage")
	d.usage = Usage{
		Input:     usage.Get("input_tokens").Int(0),
		Output:    usage.Get("output_tokens").Int(0),
		Cached:    usage.Get("input_tokens_details").Get("cached_tokens").Int(0),
		Reasoning: usage.Get("output_tokens_details").Get("reasoning_tokens").Int(0),
	}

	if response.Get("status").Is("incomplete") || response.Get("status").Is("failed") {
		status = response.Get("status").Text()
	}
	d.stopped(status)
	switch failure := ErrorIn(response); {
	case failure != nil:
		d.fail(failure)
	case status == "failed":
		d.fail(&Failure{Kind: Reported, Message: "the response failed"})
	case status == "incomplete":
		d.stopped(response.Get("incomplete_details").Get("reason").Text())
		d.ending.Short, d.done = true, true
	case status == "in_progress", status == "queued", status == "cancelled":
		d.fail(&Failure{Kind: Cut, Message: "the response's status is " + status})
	default:
		d.done = true
	}
}

// finalCall reads a call in the final response object. If events told of it, it adds at most the arguments.
func (d *Decoder) finalCall(item jsonindex.Value, streamed bool) {
	call := d.calls.byID[string(item.Get("call_id").Escaped())]
	if call == nil {
		if call = d.calls.byItem[string(item.Get("id").Escaped())]; call != nil {
			call = d.functionCall(call.index, item)
		}
	}
	switch {
	case call == nil && !streamed:
		d.wholeCall(Call{ID: item.Get("call_id").Text(), Name: item.Get("name").Text()}, item.Get("arguments"))
	case call != nil && call.size == 0 && !call.retired:
		d.arguments(call, item.Get("arguments"))
	}
}
