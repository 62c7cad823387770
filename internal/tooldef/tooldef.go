// Package tooldef reads tool definitions in each provider's shape.
package tooldef

import (
	"errors"
	"fmt"
	"strings"

	"github.com/toolcall/toolcall/internal/jsontree"
	"github.com/toolcall/toolcall/internal/schema"
	"github.com/toolcall/toolcall/internal/textfile"
)

var (
	listKeys = []string{"tools", "functions", "functionDeclarations", "function_declarations"}
	// Keys under which a JSON-RPC response, Bedrock and Gemini's SDKs keep a list.
	wrapperKeys = []string{"result", "toolConfig", "config"}
)

// Read returns the tools that a file defines, not yet compiled.
func Read(data []byte) ([]*schema.Tool, error) {
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	var r reader
	for r.document, err = range jsontree.Sequence(text) {
		if err == nil {
			err = r.read(r.document.Value, true)
		}
		if err != nil {
			return nil, err
		}
	}
	if r.document.Value == nil {
		return nil, errors.New("the tool definitions are empty: write [] for no tools")
	}
	return r.tools, nil
}

type reader struct {
	document jsontree.Document
	tools    []*schema.Tool
}

// read takes a tool, a list, or something that holds lists.
func (r *reader) read(v *jsontree.Value, outermost bool) error {
	switch v.Kind() {
	case jsontree.Array:
		for _, item := range v.Children() {
			if err := r.read(item, false); err != nil {
				return err
			}
		}
		return nil
	case jsontree.Object:
	default:
		return r.errorAt(v, fmt.Sprintf("found %v in place of a tool or a list of tools", v.Kind()))
	}

	if v.Get("name") == nil || schemaOf(v) == nil {
		if found, err := r.readLists(v); found {
			return err
		}
	}
	if inner := v.First("function", "toolSpec"); inner.Kind() == jsontree.Object {
		return r.readTool(inner)
	}
	switch {
	case isBuiltIn(v, outermost):
		return nil
	case !outermost || v.Get("name") != nil || schemaOf(v) != nil:
		return r.readTool(v)
	case v.Get("error").Given():
		return r.errorAt(v, fmt.Sprintf("found an error response in place of tools: %.200q", v.Get("error").Minified()))
	}
	return r.errorAt(v, `found no tools: give a list of tools, one tool with a "name", or an object with "tools"`)
}

func (r *reader) readLists(v *jsontree.Value) (found bool, err error) {
	for _, key := range listKeys {
		list := v.Get(key)
		found = found || list != nil
		if list.Given() {
			if err := r.read(list, false); err != nil {
				return true, err
			}
		}
	}
	for _, key := range wrapperKeys {
		if inner := v.Get(key); !found && inner != nil {
			found, err = r.readLists(inner)
		}
	}
	return found, err
}

func (r *reader) readTool(v *jsontree.Value) error {
	name := v.Get("name")
	if name.Text() == "" {
		if name.Given() && name.Kind() != jsontree.String {
			return r.errorAt(v, fmt.Sprintf("the name of tool %d is %v, not a string", len(r.tools)+1, name.Kind()))
		}
		return r.errorAt(v, fmt.Sprintf("tool %d has no name", len(r.tools)+1))
	}
	tool := &schema.Tool{Name: name.Text(), Description: v.Get("description").Text()}
	source := schemaOf(v)
	if inner := source.Get("json"); v.Key == "toolSpec" && inner != nil {
		source = inner
	}
	if source.Kind() == jsontree.String { // JSON that was encoded twice
		tool.Source = []byte(source.Text())
	} else if source != nil {
		tool.Source = []byte(source.Raw)
	}
	r.tools = append(r.tools, tool)
	return nil
}

// schemaOf returns a tool's schema, or nil. Its key may be spelled in any case,
// since a schema that went unnoticed would let any arguments through.
func schemaOf(tool *jsontree.Value) *jsontree.Value {
	for _, member := range tool.Children() {
		switch strings.ReplaceAll(strings.ToLower(member.Key), "_", "") {
		case "inputschema", "parameters", "parametersjsonschema", "schema":
			if member.Given() {
				return member
			}
		}
	}
	return nil
}

// isBuiltIn reports whether v is a tool that the provider defines, and that so
// has no schema to read. Anthropic and OpenAI give those a type of their own;
// Gemini and Bedrock write them as {"googleSearch": {}}.
func isBuiltIn(v *jsontree.Value, outermost bool) bool {
	if v.Get("name") != nil && schemaOf(v) != nil {
		return false
	}
	switch kind := strings.ToLower(v.Get("type").Text()); kind {
	case "function", "object":
		return false
	case "":
	default:
		return true
	}
	for _, member := range v.Children() {
		if member.Given() && member.Kind() != jsontree.Object {
			return false
		}
		if schemaOf(member) != nil || member.Get("description") != nil {
			return false // a tool under its name, which must not vanish
		}
	}
	return !outermost && len(v.Children()) > 0 && schemaOf(v) == nil
}

func (r *reader) errorAt(v *jsontree.Value, cause string) error {
	return fmt.Errorf("line %d: %s", r.document.LineOf(v), cause)
}
