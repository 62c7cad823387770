package provider

import "strings"

// Stop says how a reply ended.
type Stop uint8

// The stops, numbered as in package toolcall.
const (
	StopUnknown Stop = iota
	StopEnd
	StopLength
	StopToolCalls
	StopFiltered
)

// An Ending is what a provider said of how its reply ended.
type Ending struct {
	Stop Stop
	Word string // the provider's own
	// Short says that the model was interrupted, which an unknown word may also mean.
	Short bool
}

// EndingOf normalises any provider's word for why its reply ended.
func EndingOf(word string) Ending {
	e := Ending{Word: word}
	switch strings.ToLower(word) {
	case "end_turn", "stop_sequence", "stop", "completed", "eos", "eos_token", "word":
		e.Stop = StopEnd
	case "tool_use", "tool_calls", "function_call":
		e.Stop = StopToolCalls
	case "max_tokens", "model_context_window_exceeded", "length", "model_length", "max_output_tokens", "limit":
		e.Stop, e.Short = StopLength, true
	case "refusal", "content_filter", "safety", "recitation", "language", "blocklist", "prohibited_content",
		"spii", "model_armor", "image_safety", "image_prohibited_content", "image_recitation":
		e.Stop, e.Short = StopFiltered, true
	case "abort", "insufficient_system_resource", "malformed_function_call", "other":
		e.Short = true
	}
	return e
}

// forParser returns the stop that decides what becomes of an unfinished call.
func (e Ending) forParser() Stop {
	if e.Short && e.Stop == StopUnknown {
		return StopLength
	}
	return e.Stop
}
