package transport

import (
	"errors"
	"slices"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/jsonedit"
	"github.com/toolcall/toolcall/internal/jsonindex"
)

const (
	// freeTextSchema lets a custom tool be called like a function.
	freeTextSchema = `{"type":"object","properties":{"input":{"type":"string"}},"required":["input"],"additionalProperties":false}`
	// noParameters is what a function without "parameters" takes.
	noParameters = `{"type":"object","properties":{}}`
)

func (chatProtocol) stopField() (string, int) { return "stop", 4 }

func (chatProtocol) takeTools(x *exchange) error {
	entries, choice := itemsOf(x.root.Get("tools")), x.root.Get("tool_choice")
	if functions := itemsOf(x.root.Get("functions")); len(functions) > 0 {
		if x.legacy = len(entries) == 0; x.legacy {
			choice = x.root.Get("function_call")
		}
		entries = append(entries, functions...)
	}
	parallel := x.root.Get("parallel_tool_calls")
	x.choice.Single = x.legacy || string(parallel.Raw()) == "false"

	var allowed map[string]bool
	if choice.Get("type").Is("allowed_tools") {
		if inner := choice.Get("allowed_tools"); inner.Exists() {
			choice = inner
		}
		allowed = map[string]bool{}
		for _, entry := range itemsOf(choice.Get("tools")) {
			allowed[chatToolName(entry)] = true
		}
		choice = choice.Get("mode")
	}

	var native [][]byte
	for _, entry := range entries {
		definition := chatDefinition(entry)
		switch kind := entry.Get("type").Text(); {
		case allowed != nil && !allowed[chatToolName(entry)]:
			x.hasWithheld = true
		case kind == "custom":
			x.teach(entry, definition, []byte(freeTextSchema))
			tool := &x.tools[len(x.tools)-1]
			x.freeText[tool.Name] = true
			if grammar := definition.Get("format").Get("grammar"); grammar.Exists() {
				tool.Description += "\nThe input must match this " + grammar.Get("syntax").Text() + " grammar:\n" + grammar.Get("definition").Text()
			}
		case kind != "function" && kind != "":
			native, x.native[chatToolName(entry)] = append(native, entry.Raw()), true
		case definition.Get("parameters").Exists():
			x.teach(entry, definition, definition.Get("parameters").Raw())
		default:
			x.teach(entry, definition, []byte(noParameters))
		}
	}

	switch {
	case !choice.Exists(), choice.Is("auto"):
	case choice.Is("none"):
		x.choice.None = true
	case choice.Is("required"), choice.Is("any"): // the second is Mistral's word
		x.choice.Required = true
	default:
		if x.choice.Tool = chatToolName(choice); x.choice.Tool == "" && len(x.tools) > 0 {
			return unknownChoice(choice)
		}
	}
	if x.hasWithheld && x.choice.Required && len(x.tools)+len(native) == 0 {
		return errors.New("toolcall: tool_choice demands a call, but allows none of the tools")
	}

	x.change(set("tools", listOrNothing(native)), jsonedit.Remove("functions"), jsonedit.Remove("function_call"))
	if len(native) == 0 {
		x.change(jsonedit.Remove("parallel_tool_calls"))
	}
	if len(native) == 0 || allowed != nil || len(x.tools) > 0 && !x.choice.None && !x.native[x.choice.Tool] {
		x.change(jsonedit.Remove("tool_choice"))
	}
	return nil
}

// chatDefinition returns what holds the name of a tool, a call or a choice.
func chatDefinition(entry jsonindex.Value) jsonindex.Value {
	for _, key := range []string{"function", "custom"} {
		if inner := entry.Get(key); inner.Exists() {
			return inner
		}
	}
	return entry
}

// chatToolName returns a tool's name or, for one of the provider's that has none, its type.
func chatToolName(entry jsonindex.Value) string {
	if name := chatDefinition(entry).Get("name"); name.Exists() {
		return name.Text()
	}
	return entry.Get("type").Text()
}

func (chatProtocol) rewriteHistory(x *exchange) (bool, error) {
	h := newHistory(x)
	nativeIDs := map[string]bool{}
	for _, m := range x.root.Get("messages").All() {
		role, id := m.Get("role"), m.Get("tool_call_id").Text()
		switch {
		case role.Is("tool") && nativeIDs[id]:
			x.messages = append(x.messages, m.Raw())
			continue
		case role.Is("tool"), role.Is("function"):
			h.addResult(id, m)
			continue
		}

		if results := h.takeResults(); results != nil && role.Is("user") {
			// Many chat templates refuse two user messages in a row.
			x.messages = append(x.messages, jsonedit.Edit(m, set("content", contentOf(append(results, partsOf(m.Get("content"))...), "\n"))))
			continue
		} else if results != nil {
			x.messages = append(x.messages, message("user", contentOf(results, "\n")))
		}
		rewritten, err := rewriteChatCalls(h, m, nativeIDs)
		if err != nil {
			return false, err
		}
		x.messages = append(x.messages, rewritten)
	}
	if results := h.takeResults(); results != nil {
		x.messages = append(x.messages, message("user", contentOf(results, "\n")))
	}
	return h.found, nil
}

// rewriteChatCalls moves a message's calls to the end of its content.
func rewriteChatCalls(h *history, m jsonindex.Value, nativeIDs map[string]bool) ([]byte, error) {
	if m.Get("tool_calls").Raw() == nil && m.Get("function_call").Raw() == nil {
		return m.Raw(), nil
	}
	var calls []toolcall.Call
	var native [][]byte
	for _, entry := range slices.Concat(itemsOf(m.Get("tool_calls")), itemsOf(m.Get("function_call"))) {
		definition := chatDefinition(entry)
		call := toolcall.Call{ID: entry.Get("id").Text(), Name: definition.Get("name").Text()}
		switch arguments := definition.Get("arguments"); {
		case h.x.native[chatToolName(entry)]:
			native, nativeIDs[call.ID] = append(native, entry.Raw()), true
			continue
		case entry.Get("custom").Exists():
			call.Arguments = object(set("input", definition.Get("input").Raw()))
		case arguments.Kind() == jsonindex.String:
			call.Arguments = []byte(arguments.Text())
		default:
			call.Arguments = arguments.Raw()
		}
		calls = append(calls, call)
	}
	changes := []jsonedit.Change{set("tool_calls", listOrNothing(native)), jsonedit.Remove("function_call")}
	if len(calls) > 0 {
		said := textOf(m.Get("content"))
		h.answerFailures(said)
		text, err := h.calls(calls)
		if err != nil {
			return nil, err
		}
		parts := append(partsOf(m.Get("content")), part{text: startingLine(said, text)})
		changes = append(changes, set("content", contentOf(parts, "")))
	}
	return jsonedit.Edit(m, changes...), nil
}

// addPrompt adds to the system or developer message that opens the conversation,
// since many chat templates allow only one.
func (chatProtocol) addPrompt(x *exchange, prompt string) {
	first := x.root.Get("messages").First()
	if role := first.Get("role"); role.Is("system") || role.Is("developer") {
		x.messages[0] = jsonedit.Edit(first, set("content", withPrompt(first.Get("content"), prompt, x.cacheMark)))
		return
	}
	x.messages = slices.Insert(x.messages, 0, message("system", withPrompt(jsonindex.Value{}, prompt, x.cacheMark)))
}
