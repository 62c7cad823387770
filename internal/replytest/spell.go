package replytest

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/toolcall/toolcall"
)

// A Value is a JSON value: exactly one of Literal, Items and Members is set, or
// else it is the string Text.
type Value struct {
	Text    string
	Literal string
	Items   []Value
	Members []Member
}

// A Member is a key and its value.
type Member struct {
	Key string
	Value
}

// A Call is a call to spell.
type Call struct {
	Name      string
	Arguments []Member
}

// IsString reports whether the value is its Text.
func (v Value) IsString() bool { return v.Literal == "" && v.Items == nil && v.Members == nil }

// A notation writes values as JSON or one of its relatives does.
type notation struct {
	key, text func(string) string
	literals  map[string]string
}

func (n notation) write(v Value) string {
	var parts []string
	switch {
	case v.Items != nil:
		for _, item := range v.Items {
			parts = append(parts, n.write(item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case v.Members != nil:
		for _, m := range v.Members {
			parts = append(parts, n.key(m.Key)+":"+n.write(m.Value))
		}
		return "{" + strings.Join(parts, ",") + "}"
	case v.IsString():
		return n.text(v.Text)
	case n.literals[v.Literal] != "":
		return n.literals[v.Literal]
	}
	return v.Literal
}

func quote(s string) string {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(s) // a string always encodes
	return strings.TrimSuffix(out.String(), "\n")
}

var (
	jsonNotation   = notation{key: quote, text: quote}
	pythonNotation = notation{key: quote, text: quote, literals: map[string]string{"true": "True", "false": "False", "null": "None"}}
)

func gemmaNotation(delimiter string) notation {
	return notation{key: func(k string) string { return k }, text: func(s string) string { return delimiter + s + delimiter }}
}

func (c Call) object() Value { return Value{Members: append([]Member{}, c.Arguments...)} }

// JSON returns the arguments as a JSON object.
func (c Call) JSON() string { return jsonNotation.write(c.object()) }

// A Spelling writes a call as one model's template does.
type Spelling struct {
	Name   string
	Format toolcall.Format
	// Raw says that strings stand unescaped, and so cannot hold the format's tags.
	Raw   bool
	Spell func(Call) string
}

func envelope(template string) func(Call) string {
	return func(c Call) string { return fmt.Sprintf(template, c.Name, c.JSON()) }
}

func gemma(template, delimiter string) func(Call) string {
	return func(c Call) string { return fmt.Sprintf(template, c.Name, gemmaNotation(delimiter).write(c.object())) }
}

// pairs spells each argument by a template of its key and its value.
func pairs(template, pair string, value func(Value) string) func(Call) string {
	return func(c Call) string {
		var body strings.Builder
		for _, m := range c.Arguments {
			fmt.Fprintf(&body, pair, m.Key, value(m.Value))
		}
		return fmt.Sprintf(template, c.Name, body.String())
	}
}

func rawValue(v Value) string {
	if v.IsString() {
		return v.Text
	}
	return jsonNotation.write(v)
}

func compactValue(v Value) string {
	if v.IsString() {
		// Compact has no \b or \f.
		return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(v.Text) + `"`
	}
	return jsonNotation.write(v)
}

// Spellings holds every built-in format, some in several spellings.
var Spellings = []Spelling{
	{"compact", toolcall.FormatCompact, false, pairs("<call>%s%s</call>", " %s=%s", compactValue)},
	{"compact-json", toolcall.FormatCompact, false, envelope("<call>%s %s</call>")},
	{"invoke", toolcall.FormatInvoke, true, pairs("<function_calls>\n<invoke name=%q>\n%s</invoke>\n</function_calls>", "<parameter name=%q>%s</parameter>\n", rawValue)},
	{"invoke-prefix", toolcall.FormatInvoke, true, pairs("<ns:invoke name=%q>%s</ns:invoke>", "<ns:parameter name='%s'>%s</ns:parameter>", rawValue)},
	{"invoke-json", toolcall.FormatInvoke, false, envelope("<invoke name=%q>%s</invoke>")},
	{"minimax", toolcall.FormatInvoke, true, pairs("<minimax:tool_call>\n<invoke name=%q>\n%s</invoke>\n</minimax:tool_call>", "<parameter name=%q>%s</parameter>\n", rawValue)},
	{"dsml", toolcall.FormatInvoke, true, pairs("<｜DSML｜function_calls>\n<｜DSML｜invoke name=%q>\n%s</｜DSML｜invoke>\n</｜DSML｜function_calls>", "<｜DSML｜parameter name=%q>%s</｜DSML｜parameter>\n", rawValue)},
	{"claude2", toolcall.FormatInvoke, true, pairs("<function_calls>\n<invoke>\n<tool_name>%s</tool_name>\n<parameters>\n%s</parameters>\n</invoke>\n</function_calls>", "<%[1]s>%[2]s</%[1]s>\n", rawValue)},
	{"json", toolcall.FormatJSON, false, envelope("```json\n{\"name\": %q, \"arguments\": %s}\n```")},
	{"json-name-last", toolcall.FormatJSON, false, envelope("```\n[{\"input\": %[2]s, \"tool\": %[1]q}]\n```")},
	{"json-openai", toolcall.FormatJSON, false, func(c Call) string {
		return fmt.Sprintf("```json\n{\"tool_calls\":[{\"type\":\"function\",\"function\":{\"name\":%q,\"arguments\":%s}}]}\n```", c.Name, quote(c.JSON()))
	}},
	{"hermes", toolcall.FormatHermes, false, envelope("<tool_call>\n{\"name\": %q, \"arguments\": %s}\n</tool_call>")},
	{"granite", toolcall.FormatHermes, false, envelope(`<|tool_call|>[{"name": %q, "arguments": %s}]`)},
	{"qwen", toolcall.FormatQwen, true, pairs("<tool_call>\n<function=%s>\n%s</function>\n</tool_call>", "<parameter=%s>\n%s\n</parameter>\n", rawValue)},
	{"glm", toolcall.FormatGLM, true, pairs("<tool_call>%s\n%s</tool_call>", "<arg_key>%s</arg_key>\n<arg_value>%s</arg_value>\n", rawValue)},
	{"chatmd", toolcall.FormatChatMD, true, pairs("```tool_call\n<tool_call>\n<tool_name>%s</tool_name>\n%s</tool_call>\n```", "<param name=%q>%s</param>\n", rawValue)},
	{"chatmd-prefix", toolcall.FormatChatMD, true, pairs("<cmd:tool_call>\n<cmd:tool_name>%s</cmd:tool_name>\n%s</cmd:tool_call>", "<cmd:param name=%q>%s</cmd:param>\n", rawValue)},
	{"chatmd-cdata", toolcall.FormatChatMD, true, pairs("<tool_call>\n<tool_name>%s</tool_name>\n%s</tool_call>", "<param name=%q>%s</param>\n", func(v Value) string {
		if v.IsString() {
			return "<![CDATA[" + v.Text + "]]>"
		}
		return rawValue(v)
	})},
	{"deepseek", toolcall.FormatDeepSeek, false, envelope("<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>%s<｜tool▁sep｜>%s<｜tool▁call▁end｜><｜tool▁calls▁end｜>")},
	{"deepseek-v3", toolcall.FormatDeepSeek, false, envelope("<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>%s\n```json\n%s\n```<｜tool▁call▁end｜><｜tool▁calls▁end｜>")},
	{"kimi", toolcall.FormatKimi, false, envelope("<|tool_calls_section_begin|><|tool_call_begin|>functions.%s:0<|tool_call_argument_begin|>%s<|tool_call_end|><|tool_calls_section_end|>")},
	{"mistral", toolcall.FormatMistral, false, envelope("[TOOL_CALLS]%s[ARGS]%s")},
	{"mistral-list", toolcall.FormatMistral, false, envelope(`[TOOL_CALLS] [{"name": %q, "arguments": %s, "id": "aB3dE6gH9"}]`)},
	{"llama", toolcall.FormatLlama, false, envelope(`<|python_tag|>{"name": %q, "parameters": %s}<|eom_id|>`)},
	{"llama-function", toolcall.FormatLlama, false, envelope("<function=%s>%s</function>")},
	{"gemma", toolcall.FormatGemma, true, gemma("<|tool_call>call:%s%s<tool_call|>", `<|"|>`)},
	{"functiongemma", toolcall.FormatGemma, true, gemma("<start_function_call>call:%s%s<end_function_call>", "<escape>")},
	{"tags", toolcall.FormatTags, true, pairs("<%[1]s>\n%[2]s</%[1]s>", "<%[1]s>\n%[2]s\n</%[1]s>\n", rawValue)},
	{"pythonic", toolcall.FormatPythonic, false, pairs("<|tool_call_start|>[%s(%s)]<|tool_call_end|>", "%s=%s, ", pythonNotation.write)},
	{"harmony", toolcall.FormatHarmony, false, envelope("<|start|>assistant<|channel|>commentary to=functions.%s <|constrain|>json<|message|>%s<|call|>")},
}

// SpellingNamed returns one of Spellings.
func SpellingNamed(name string) Spelling {
	for _, s := range Spellings {
		if s.Name == name {
			return s
		}
	}
	panic("no spelling named " + name)
}

// AllFormats returns the default formats and the optional ones; tags only with tools.
func AllFormats(tools *toolcall.Toolset) []toolcall.Format {
	formats := append(toolcall.DefaultFormats(), toolcall.FormatPythonic, toolcall.FormatHarmony)
	if tools != nil {
		formats = append(formats, toolcall.FormatTags)
	}
	return formats
}
