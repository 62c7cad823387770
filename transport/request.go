package transport

import (
	"fmt"
	"slices"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/jsonedit"
	"github.com/toolcall/toolcall/internal/jsonindex"
	"github.com/toolcall/toolcall/render"
)

// A toolRequest is what a request says about tools.
type toolRequest struct {
	tools     []toolcall.Tool // those to teach
	choice    render.Choice
	cacheMark []byte // the cache_control of the last tool that has one

	native   map[string]bool // the tools that stay with the provider
	freeText map[string]bool // OpenAI's custom tools, which take one string
	legacy   bool            // OpenAI's functions, answered by a function_call

	hasWithheld bool // some tools are left out, as OpenAI's allowed_tools asks
}

func (t *toolRequest) teach(entry, definition jsonindex.Value, schema []byte) {
	t.tools = append(t.tools, toolcall.Tool{
		Name: definition.Get("name").Text(), Description: definition.Get("description").Text(), Schema: schema,
	})
	if mark := cacheMarkOf(entry); mark != nil {
		t.cacheMark = mark
	}
}

// rewriteRequest works out the request to send, and reports whether it differs from the caller's.
func (x *exchange) rewriteRequest() (rewritten bool, err error) {
	if x.root.Get("messages").Kind() != jsonindex.Array {
		return false, nil
	}
	x.native, x.freeText = map[string]bool{}, map[string]bool{}
	if err := x.api.takeTools(x); err != nil {
		return false, err
	}
	if len(x.tools) > 0 {
		if x.toolset, err = toolcall.NewToolset(x.tools...); err != nil {
			return false, err
		}
	}
	if x.renderer, err = x.newRenderer(x.toolset); err != nil {
		return false, err
	}
	hasHistory, err := x.api.rewriteHistory(x)
	if err != nil || x.toolset == nil {
		return hasHistory || x.hasWithheld, err
	}

	asked := x.choice
	if x.native[asked.Tool] { // the provider sees to that call
		asked = render.Choice{None: true}
	}
	prompt, err := x.renderer.Prompt(asked)
	if err != nil {
		return false, fmt.Errorf("toolcall: tool_choice: %w", err)
	}
	x.api.addPrompt(x, prompt)
	if x.opts.StopSequences {
		x.addStops(x.renderer.StopSequences(asked))
	}
	return true, nil
}

func (x *exchange) change(changes ...jsonedit.Change) { x.changes = append(x.changes, changes...) }

// addStops adds as many of ours as there is room for after the caller's own.
func (x *exchange) addStops(ours []string) {
	key, limit := x.api.stopField()
	given := x.root.Get(key)
	var stops [][]byte
	for _, stop := range itemsOf(given) {
		stops = append(stops, stop.Raw())
		ours = slices.DeleteFunc(ours, func(s string) bool { return s == stop.Text() })
	}
	x.addedStops = ours[:max(min(len(ours), limit-len(stops)), 0)]
	for _, stop := range x.addedStops {
		stops = append(stops, jsonedit.String(stop))
	}
	if len(x.addedStops) > 0 {
		x.change(set(key, jsonedit.Array(stops...)))
	}
}

// listOrNothing returns an array of the items, or nil, which removes a member, if there are none.
func listOrNothing(items [][]byte) []byte {
	if len(items) == 0 {
		return nil
	}
	return jsonedit.Array(items...)
}

// itemsOf returns the items of an array. Any other value but null is its only item.
func itemsOf(v jsonindex.Value) []jsonindex.Value {
	switch v.Kind() {
	case jsonindex.Null:
		return nil
	case jsonindex.Array:
		var items []jsonindex.Value
		for _, item := range v.All() {
			items = append(items, item)
		}
		return items
	}
	return []jsonindex.Value{v}
}

func unknownChoice(choice jsonindex.Value) error {
	return fmt.Errorf("toolcall: unknown tool_choice %.200s", choice.Raw())
}
