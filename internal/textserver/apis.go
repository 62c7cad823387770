package textserver

import "fmt"

// An api spells a reply in one protocol: whole, or as the events that hold its pieces and those that end it.
type api interface {
	whole(Reply) string
	opening(reasoning, text []string) []string
	closing(Reply) []string
}

func (r Reply) reason(normal, length string) string {
	if r.End == Length {
		return length
	}
	return normal
}

type chat struct {
	id           int64
	includeUsage bool
}

var chatUsage = fmt.Sprintf(`"usage":{"prompt_tokens":%d,"completion_tokens":%d,"total_tokens":%d}`, InputTokens, OutputTokens, InputTokens+OutputTokens)

func (c chat) body(kind, rest string) string {
	return fmt.Sprintf(`{"id":"chatcmpl-%d","object":%q,"created":1,"model":"m",%s}`, c.id, kind, rest)
}

func (c chat) whole(r Reply) string {
	return c.body("chat.completion", fmt.Sprintf(`"choices":[{"index":0,"message":{"role":"assistant","reasoning_content":%s,"content":%s},"finish_reason":%q}],%s`,
		quote(r.Reasoning), quote(r.Text), r.reason("stop", "length"), chatUsage))
}

func (c chat) event(rest string) string {
	return "data: " + c.body("chat.completion.chunk", rest) + "\n\n"
}

func (c chat) delta(delta, reason string) string {
	return c.event(`"choices":[{"index":0,"delta":{` + delta + `},"logprobs":null,"finish_reason":` + reason + "}]")
}

func (c chat) opening(reasoning, text []string) []string {
	events := []string{c.delta(`"role":"assistant","content":""`, "null")}
	for _, piece := range reasoning {
		events = append(events, c.delta(`"reasoning_content":`+piece, "null"))
	}
	for _, piece := range text {
		events = append(events, c.delta(`"content":`+piece, "null"))
	}
	return events
}

func (c chat) closing(r Reply) []string {
	events := []string{c.delta("", quote(r.reason("stop", "length")))}
	if c.includeUsage {
		events = append(events, c.event(`"choices":[],`+chatUsage))
	}
	return append(events, "data: [DONE]\n\n")
}

type anthropic struct{ id int64 }

func (a anthropic) message(content, reason string, outputTokens int) string {
	return fmt.Sprintf(`{"id":"msg_%d","type":"message","role":"assistant","model":"m","content":[%s],"stop_reason":%s,"stop_sequence":null,"usage":{"input_tokens":%d,"output_tokens":%d}}`,
		a.id, content, reason, InputTokens, outputTokens)
}

func (a anthropic) whole(r Reply) string {
	content := `{"type":"text","text":` + quote(r.Text) + "}"
	if r.Reasoning != "" {
		content = `{"type":"thinking","thinking":` + quote(r.Reasoning) + `,"signature":"sig"},` + content
	}
	return a.message(content, quote(r.reason("end_turn", "max_tokens")), OutputTokens)
}

func namedEvent(kind, format string, args ...any) string {
	return "event: " + kind + "\ndata: {\"type\":\"" + kind + `"` + fmt.Sprintf(format, args...) + "}\n\n"
}

func (a anthropic) opening(reasoning, text []string) []string {
	events, index := []string{namedEvent("message_start", `,"message":%s`, a.message("", "null", 1))}, 0
	block := func(kind string, pieces []string) {
		events = append(events, namedEvent("content_block_start", `,"index":%d,"content_block":{"type":%q,%[2]q:""}`, index, kind))
		for _, piece := range pieces {
			events = append(events, namedEvent("content_block_delta", `,"index":%d,"delta":{"type":"%s_delta",%[2]q:%s}`, index, kind, piece))
		}
	}
	if len(reasoning) > 0 {
		block("thinking", reasoning)
		events = append(events, namedEvent("content_block_delta", `,"index":0,"delta":{"type":"signature_delta","signature":"sig"}`),
			namedEvent("content_block_stop", `,"index":0`))
		index++
	}
	block("text", text)
	return events
}

func (anthropic) closing(r Reply) []string {
	return []string{
		namedEvent("content_block_stop", `,"index":%d`, min(len(r.Reasoning), 1)),
		namedEvent("message_delta", `,"delta":{"stop_reason":%q,"stop_sequence":null},"usage":{"output_tokens":%d}`, r.reason("end_turn", "max_tokens"), OutputTokens),
		namedEvent("message_stop", ""),
	}
}
