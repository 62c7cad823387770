package transport

import (
	"math"
	"slices"
	"strings"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/jsonedit"
	"github.com/toolcall/toolcall/internal/jsonindex"
)

func (anthropicProtocol) stopField() (string, int) { return "stop_sequences", math.MaxInt }

func (anthropicProtocol) takeTools(x *exchange) error {
	entries := itemsOf(x.root.Get("tools"))
	searchable := slices.ContainsFunc(entries, func(entry jsonindex.Value) bool {
		return strings.HasPrefix(entry.Get("type").Text(), "tool_search")
	})
	var native [][]byte
	for _, entry := range entries {
		if !needsProvider(entry, searchable) {
			x.teach(entry, entry, jsonedit.Given(entry.Get("input_schema")))
			continue
		}
		native = append(native, entry.Raw())
		if name := entry.Get("name").Text(); name != "" {
			x.native[name] = true
		}
	}

	choice := x.root.Get("tool_choice")
	x.choice.Single = choice.Get("disable_parallel_tool_use").True()
	switch kind := choice.Get("type"); {
	case !choice.Exists(), kind.Is("auto"):
	case kind.Is("none"):
		x.choice.None = true
	case kind.Is("any"):
		x.choice.Required = true
	case kind.Is("tool") && choice.Get("name").Text() != "":
		x.choice.Tool = choice.Get("name").Text()
	case len(x.tools) > 0:
		return unknownChoice(choice)
	}

	x.change(set("tools", listOrNothing(native)))
	switch {
	case len(native) == 0 && !x.root.Get("mcp_servers").Exists():
		x.change(jsonedit.Remove("tool_choice"))
	case len(x.tools) == 0, x.native[x.choice.Tool]:
	case x.choice.Tool != "":
		x.change(set("tool_choice", object(setString("type", "none"))))
	case x.choice.Required: // as it stands, it would force one of the provider's tools
		x.change(set("tool_choice", jsonedit.Edit(choice, setString("type", "auto"))))
	}
	return nil
}

// needsProvider reports whether the provider defines a tool, searches for it, or calls it from code.
func needsProvider(tool jsonindex.Value, searchable bool) bool {
	kind := tool.Get("type")
	return kind.Exists() && !kind.Is("custom") || searchable && tool.Get("defer_loading").True() ||
		slices.ContainsFunc(itemsOf(tool.Get("allowed_callers")), func(caller jsonindex.Value) bool { return !caller.Is("direct") })
}

func (anthropicProtocol) rewriteHistory(x *exchange) (bool, error) {
	h := newHistory(x)
	nativeIDs := map[string]bool{}
	for _, m := range x.root.Get("messages").All() {
		blocks := itemsOf(m.Get("content"))
		var parts []part
		if m.Get("role").Is("assistant") {
			var err error
			if parts, err = rewriteToolUses(h, blocks, nativeIDs); err != nil {
				return false, err
			}
			if parts != nil {
				h.answerFailures(textOf(m.Get("content")))
			}
		} else {
			parts = rewriteToolResults(h, blocks, nativeIDs)
		}
		if parts == nil {
			x.messages = append(x.messages, m.Raw())
		} else {
			x.messages = append(x.messages, jsonedit.Edit(m, set("content", listOf(parts))))
		}
	}
	return h.found, nil
}

// rewriteToolUses turns each run of calls into a text block. It returns nil if there are none.
func rewriteToolUses(h *history, blocks []jsonindex.Value, nativeIDs map[string]bool) ([]part, error) {
	isOurs := func(block jsonindex.Value) bool {
		return block.Get("type").Is("tool_use") && !h.x.native[block.Get("name").Text()] && !block.Get("toolset_name").Exists()
	}
	var parts []part
	var before string
	changed := false
	for len(blocks) > 0 {
		if block := blocks[0]; !isOurs(block) {
			if block.Get("type").Is("tool_use") {
				nativeIDs[block.Get("id").Text()] = true
			}
			parts, before, blocks = append(parts, part{kept: block}), block.Get("text").Text(), blocks[1:]
			continue
		}
		var calls []toolcall.Call
		var cacheMark []byte
		for ; len(blocks) > 0 && isOurs(blocks[0]); blocks = blocks[1:] {
			block := blocks[0]
			calls = append(calls, toolcall.Call{ID: block.Get("id").Text(), Name: block.Get("name").Text(), Arguments: block.Get("input").Raw()})
			if mark := cacheMarkOf(block); mark != nil {
				cacheMark = mark
			}
		}
		text, err := h.calls(calls)
		if err != nil {
			return nil, err
		}
		if len(blocks) > 0 {
			text += "\n"
		}
		parts, changed = append(parts, part{text: startingLine(before, text), cacheMark: cacheMark}), true
	}
	if !changed {
		return nil, nil
	}
	return parts, nil
}

// rewriteToolResults turns results into text blocks. It returns nil if there are none.
func rewriteToolResults(h *history, blocks []jsonindex.Value, nativeIDs map[string]bool) []part {
	var native, others []part
	for _, block := range blocks {
		switch id := block.Get("tool_use_id").Text(); {
		case !block.Get("type").Is("tool_result"):
			others = append(others, partsOf(block)...)
		case nativeIDs[id]:
			native = append(native, part{kept: block})
		default:
			h.addResult(id, block)
		}
	}
	results := h.takeResults()
	if results == nil {
		return nil
	}
	return slices.Concat(native, results, others) // native results must open their message
}

func (anthropicProtocol) addPrompt(x *exchange, prompt string) {
	x.change(set("system", withPrompt(x.root.Get("system"), prompt, x.cacheMark)))
}
