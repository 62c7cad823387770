package toolcall

import (
	"bytes"
	"encoding/json"
	"fmt"

	"github.com/toolcall/toolcall/internal/schema"
	"github.com/toolcall/toolcall/internal/tooldef"
)

// A Tool is something that a model may call.
type Tool struct {
	// Name is up to 256 ASCII letters, digits and _ . : / -, and starts with a
	// letter, a digit or _.
	Name        string `json:"name"`
	Description string `json:"description,omitempty"`
	// Schema is the JSON Schema of the arguments. Without one, any are accepted.
	Schema json.RawMessage `json:"input_schema,omitempty"`
}

// A Toolset holds tools with their schemas compiled. It never changes, so any
// number of parsers and goroutines may share one.
type Toolset schema.Set

// NewToolset compiles tools. Its error names the first bad tool and the cause.
//
// References must point within their own schema. Time and memory are linear: a
// schema is refused if it nests or chains references past 10,000 levels, or if
// merging its combinators takes more than 16 steps for each of its bytes.
func NewToolset(tools ...Tool) (*Toolset, error) {
	definitions := make([]*schema.Tool, len(tools))
	for i, tool := range tools {
		definitions[i] = &schema.Tool{Name: tool.Name, Description: tool.Description, Source: bytes.Clone(tool.Schema)}
	}
	return compileTools(definitions)
}

// ParseTools reads tool definitions in the JSON of Anthropic, OpenAI (Chat
// Completions or Responses), Gemini, Bedrock or MCP, and compiles them as
// [NewToolset] does. The data is one tool, a list, a request body, a response
// to tools/list, or several of these in a row, in UTF-8 or UTF-16.
//
// Tools that the provider defines, such as web search, and OpenAI's free-text
// custom tools have no schema, and are skipped.
func ParseTools(data []byte) (*Toolset, error) {
	definitions, err := tooldef.Read(data)
	if err != nil {
		return nil, fmt.Errorf("toolcall: %w", err)
	}
	return compileTools(definitions)
}

func compileTools(definitions []*schema.Tool) (*Toolset, error) {
	set, err := schema.NewSet(definitions)
	if err != nil {
		return nil, fmt.Errorf("toolcall: %w", err)
	}
	return (*Toolset)(set), nil
}

// Tools returns a copy of the tools, in declared order. A nil Toolset has none.
func (t *Toolset) Tools() []Tool {
	var tools []Tool
	for _, tool := range (*schema.Set)(t).Tools() {
		tools = append(tools, Tool{Name: tool.Name, Description: tool.Description, Schema: bytes.Clone(tool.Source)})
	}
	return tools
}
