package render

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/inert"
	"github.com/toolcall/toolcall/internal/jsontree"
	"github.com/toolcall/toolcall/internal/schema"
)

// Calls writes the calls of one reply, from their names and arguments. The text
// must start a line, and what follows it another.
//
// Arguments that fit their schema read back exactly, with no repair. Those that
// do not, which a conversation's history may hold, are written as JSON. Empty
// or null arguments are {}. It is an error if the arguments are anything else
// but a JSON object, or if no tool could have the name.
func (r *Renderer) Calls(calls ...toolcall.Call) (string, error) {
	if len(calls) == 0 {
		return "", nil
	}
	spelled := make([]string, len(calls))
	for i, call := range calls {
		if !schema.ValidName([]byte(call.Name)) {
			return "", fmt.Errorf("render: call %d: %.300q is not a valid tool name", i+1, call.Name)
		}
		arguments, err := readArguments(call.Arguments)
		if err != nil {
			return "", fmt.Errorf("render: call %d, of %s: %w", i+1, call.Name, err)
		}
		spelled[i] = r.spell(call.Name, arguments)
	}
	return r.wrap(spelled...), nil
}

func readArguments(raw []byte) (*jsontree.Value, error) {
	if raw = bytes.TrimSpace(raw); len(raw) == 0 || string(raw) == "null" {
		raw = []byte("{}")
	}
	arguments, err := jsontree.Parse(bytes.ToValidUTF8(raw, []byte("\uFFFD")))
	if err != nil {
		return nil, fmt.Errorf("the arguments are invalid JSON: %w", err)
	}
	if arguments.Kind() != jsontree.Object {
		return nil, fmt.Errorf("the arguments are %v, not an object", arguments.Kind())
	}
	return arguments, nil
}

// spell writes one call in its format's own style if that reads back, and else
// with its arguments as JSON, which carries anything. Asking the parser keeps
// the finer points of the grammar in one place.
func (r *Renderer) spell(name string, arguments *jsontree.Value) string {
	switch r.opts.Format {
	case toolcall.FormatJSON:
		return `{"name":"` + name + `","arguments":` + inert.JSON(arguments) + "}"
	case toolcall.FormatInvoke:
		if body, ok := r.invokeParameters(arguments); ok && r.readsBack(r.invoke(name, body), name, arguments) {
			return r.invoke(name, body)
		}
		return r.invoke(name, inert.JSON(arguments)+"\n")
	}
	var root *schema.Node
	if tool := r.declared(name); tool != nil {
		root = tool.Root
	}
	if words, ok := compactWords(root, arguments, r.opts.KeepKeys); ok {
		if call := compactCall(name, words...); r.readsBack(call, name, arguments) {
			return call
		}
	}
	return compactCall(name, inert.JSON(arguments))
}

// wrap joins the calls of one reply.
func (r *Renderer) wrap(calls ...string) string {
	lines := strings.Join(calls, "\n")
	switch r.opts.Format {
	case toolcall.FormatInvoke:
		return "<" + r.prefix + "function_calls>\n" + lines + "\n" + r.closer("function_calls")
	case toolcall.FormatJSON:
		return "```json\n" + lines + "\n```"
	}
	return lines
}

func (r *Renderer) readsBack(call, name string, arguments *jsontree.Value) bool {
	opts := toolcall.Options{Formats: []toolcall.Format{r.opts.Format}, Strict: true, NewID: func() string { return "id" }}
	if r.declared(name) != nil {
		opts.Tools = r.opts.Tools
	}
	result, err := toolcall.Parse(r.wrap(call), opts)
	if err != nil || len(result.Calls) != 1 || len(result.Errors) != 0 || result.Text != "" || result.Calls[0].Name != name {
		return false
	}
	read, err := jsontree.Parse(result.Calls[0].Arguments)
	return err == nil && read.Canonical() == arguments.Canonical()
}
