package transport

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/dialogue"
	"github.com/toolcall/toolcall/internal/jsonedit"
	"github.com/toolcall/toolcall/internal/jsonindex"
	"github.com/toolcall/toolcall/render"
)

// A history writes earlier calls and their results as text. Text has no ids, so
// it puts the results in the order of their calls.
type history struct {
	x          *exchange
	unanswered map[string][]pastCall // by id, which some servers use more than once
	count      int
	results    []pastResult
	found      bool // there was a call or a result
}

type pastCall struct {
	name  string
	place int
}

type pastResult struct {
	render.Result
	place       int
	attachments []part
	cacheMark   []byte
}

func newHistory(x *exchange) *history {
	return &history{x: x, unanswered: map[string][]pastCall{}}
}

// calls returns the text of calls that stand together.
func (h *history) calls(calls []toolcall.Call) (string, error) {
	h.found = true
	for i, call := range calls {
		h.count++
		h.unanswered[call.ID] = append(h.unanswered[call.ID], pastCall{call.Name, h.count})
		// A native model's broken arguments must not end the conversation.
		if raw := strings.TrimSpace(string(call.Arguments)); raw != "" && raw != "null" && jsonedit.Parse(call.Arguments).Kind() != jsonindex.Object {
			calls[i].Arguments = object(setString("invalid_arguments", raw))
		}
	}
	text, err := h.x.renderer.Calls(calls...)
	if err != nil {
		return "", fmt.Errorf("toolcall: messages: %w", err)
	}
	return text, nil
}

// answerFailures answers the failed calls that were delivered as text beside good
// ones. The model would otherwise pair them with the results of those.
func (h *history) answerFailures(text string) {
	if h.x.toolset == nil {
		return
	}
	parsed, _ := toolcall.Parse(text, h.x.parserOptions()) // past a limit, what came before will do
	for _, result := range h.x.failureResults(parsed.Errors) {
		h.results = append(h.results, pastResult{Result: result})
	}
}

// maxAnswered bounds the failures of one reply that the model is told of.
const maxAnswered = 20

func (x *exchange) failureResults(failures []*toolcall.CallError) []render.Result {
	var results []render.Result
	for _, failed := range failures[:min(len(failures), maxAnswered)] {
		results = append(results, x.renderer.Failure(failed))
	}
	return results
}

// addResult takes a message or block whose content answers the call with the id.
func (h *history) addResult(id string, answer jsonindex.Value) {
	h.found = true
	result := pastResult{place: math.MaxInt}
	if calls := h.unanswered[id]; len(calls) > 0 {
		result.Name, result.place, h.unanswered[id] = calls[0].name, calls[0].place, calls[1:]
	} else { // the call was trimmed from the history
		result.Name, result.ID = answer.Get("name").Text(), id
	}
	result.IsError = answer.Get("is_error").True()

	var lines []string
	for _, p := range partsOf(answer.Get("content")) {
		switch kind := p.kept.Get("type").Text(); kind {
		case "text":
			lines = append(lines, p.kept.Get("text").Text())
			result.mark(p.kept)
		case "image", "document", "search_result", "image_url", "input_audio", "file", "audio_url", "video_url":
			result.attachments = append(result.attachments, p)
		default:
			lines = append(lines, p.text+string(p.kept.Raw()))
		}
	}
	if len(lines) == 0 && len(result.attachments) > 0 {
		lines = []string{"(attached below)"}
	}
	result.Content = strings.Join(lines, "\n")
	result.mark(answer)
	h.results = append(h.results, result)
}

func (r *pastResult) mark(from jsonindex.Value) {
	if mark := cacheMarkOf(from); mark != nil {
		r.cacheMark = mark
	}
}

// takeResults returns a part for each result that was added, followed by its
// attachments. The parts are the same wherever the cache marks are, so caches hit.
func (h *history) takeResults() []part {
	if len(h.results) == 0 {
		return nil
	}
	slices.SortStableFunc(h.results, func(a, b pastResult) int { return cmp.Compare(a.place, b.place) })
	var parts []part
	for i, result := range h.results {
		text := h.x.renderer.Results(result.Result)
		if i > 0 { // one wrapper holds them all
			text = strings.TrimPrefix(text, dialogue.ResultsOpen+"\n")
		}
		if i < len(h.results)-1 {
			text = strings.TrimSuffix(text, "\n"+dialogue.ResultsClose)
		}
		parts = append(append(parts, part{text: text}), result.attachments...)
		parts[len(parts)-1].cacheMark = result.cacheMark
	}
	h.results = h.results[:0]
	return parts
}
