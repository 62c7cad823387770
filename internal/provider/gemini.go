package provider

import (
	"bytes"

	"github.com/toolcall/toolcall/internal/jsonindex"
)

func isGemini(payload jsonindex.Value) bool {
	candidate := payload.Get("candidates").First()
	return candidate.Get("content").Kind() == jsonindex.Object || candidate.Get("finishReason").Exists() ||
		payload.Get("promptFeedback").Exists() || payload.Get("usageMetadata").Exists()
}

// gemini reads a GenerateContentResponse, which is both a chunk and a whole body.
func (d *Decoder) gemini(payload jsonindex.Value) bool {
	candidate := firstChoice(payload.Get("candidates"))
	for _, part := range candidate.Get("content").Get("parts").All() {
		if function := part.Get("functionCall"); function.Exists() {
			d.geminiCall(part, function)
		} else if part.Get("thought").True() {
			d.proseDelta(thinkingChannel, part.Get("text"))
		} else {
			d.proseDelta(textChannel, part.Get("text"))
		}
	}
	if reason := candidate.Get("finishReason").Text(); reason != "" && reason != "FINISH_REASON_UNSPECIFIED" {
		d.stopped(reason)
		d.marked = true
	}
	if reason := payload.Get("promptFeedback").Get("blockReason").Text(); reason != "" {
		d.ending, d.marked = Ending{Stop: StopFiltered, Word: reason, Short: true}, true
	}
	return candidate.Exists() || isGemini(payload)
}

func (d *Decoder) geminiCall(part, function jsonindex.Value) {
	if function.Get("willContinue").True() || function.Get("partialArgs").Exists() {
		// Read as a whole call, its first part would run with no arguments.
		d.fail(malformed("a call's arguments come as partialArgs, which are not supported; turn off streamFunctionCallArguments"))
		return
	}
	head := Call{ID: function.Get("id").Text(), Name: function.Get("name").Text(), Payload: bytes.Clone(part.Raw())}
	d.wholeCall(head, function.Get("args"))
	d.calls.nextBlock() // the server sends only calls that the model finished
}

func (d *Decoder) geminiUsage(payload jsonindex.Value) bool {
	usage := payload.Get("usageMetadata")
	if usage.Get("promptTokenCount").Exists() {
		thoughts := usage.Get("thoughtsTokenCount").Int(0)
		d.usage = Usage{
			Input:     usage.Get("promptTokenCount").Int(0),
			Output:    usage.Get("candidatesTokenCount").Int(0) + thoughts,
			Cached:    usage.Get("cachedContentTokenCount").Int(0),
			Reasoning: thoughts,
		}
	}
	return usage.Exists()
}
