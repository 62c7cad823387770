package dialect

import (
	"github.com/toolcall/toolcall/internal/jsonscan"
	"github.com/toolcall/toolcall/internal/scan"
)

// Rows that no opener in the table leads to.
var (
	// JSON is an envelope in a code block, or opening the reply.
	JSON = row(Row{Format: "json", Shape: Envelopes, Endless: true})
	// JSONMode is the default tool's arguments in either place.
	JSONMode = row(Row{Format: "json", Shape: Object, Endless: true})
	// Native is a call that the provider has already taken apart.
	Native = row(Row{Format: "native", Shape: Object, Endless: true})

	// None stands where there is no row.
	None = row(Row{Shape: Markup})

	barePython = row(Row{Format: "pythonic", Shape: Python, Endless: true, Close: patterns(") ]")})

	harmonyEnds     = patterns("<|end|>", "<|call|>", "<|return|>")
	harmonyCall     = row(Row{Format: "harmony", Shape: Object, Close: harmonyEnds})
	harmonyThinking = row(Row{Format: "harmony", Shape: Thinking, Close: harmonyEnds})
	harmonyText     = row(Row{Format: "harmony", Shape: Markup})
)

var (
	xmlWrapper = &Wrapper{patterns(
		"</{anyprefix}function_calls >", "</{anyprefix}tool_calls >", "</{anyprefix}tool_call >",
		"</｜DSML｜ calls>", "</｜｜DSML｜｜ calls>", "</|DSML| calls>",
	)}
	deepSeekWrapper = &Wrapper{patterns("<｜tool▁calls▁end｜>")}
	kimiWrapper     = &Wrapper{patterns("<|tool_calls_section_end|>")}

	deepSeekFence = patterns("```json", "```")
	deepSeekClose = patterns("<｜tool▁call▁end｜>", "``` <｜tool▁call▁end｜>")
)

// Builtin is the set of the built-in formats. Where two rows match, the first wins.
var Builtin = newSet([]Row{
	{Format: "compact", Shape: Compact, Open: pattern("<call>"), Close: patterns("</call>")},

	// An envelope between markers.
	{Format: "hermes", Shape: Envelopes, Open: pattern("<tool_call>"), Close: patterns("</tool_call >")},
	{Format: "hermes", Shape: Envelopes, Open: pattern("<|tool_call|>"), Endless: true}, // Granite 3
	{Format: "mistral", Shape: Envelopes, Open: pattern("[TOOL_CALLS]"), Endless: true},
	{Format: "llama", Shape: Envelopes, Open: pattern("<|python_tag|>"), Close: patterns("<|eom_id|>", "<|eot_id|>"), Endless: true},

	// A name, then a JSON object.
	{Format: "mistral", Shape: Object, Open: pattern("[TOOL_CALLS] {name} [ARGS]"), Endless: true, Certain: true},
	{Format: "mistral", Shape: Object, Open: pattern("[TOOL_CALLS] {name} [CALL_ID] {id} [ARGS]"), Endless: true, Certain: true},
	{Format: "mistral", Shape: Object, Open: pattern("[TOOL_CALLS] {name}"), Endless: true, SpaceDoubts: true},
	{
		Format: "deepseek", Shape: Object, Wrapper: deepSeekWrapper, Certain: true,
		Open: pattern("<｜tool▁call▁begin｜> function <｜tool▁sep｜> {name}"),
		Lead: deepSeekFence, Trail: pattern("```"), Close: deepSeekClose,
	},
	{
		Format: "deepseek", Shape: Object, Wrapper: deepSeekWrapper, Certain: true,
		Open: pattern("<｜tool▁call▁begin｜> {name} <｜tool▁sep｜>"),
		Lead: deepSeekFence, Close: deepSeekClose,
	},
	{
		Format: "deepseek", Shape: Object, Wrapper: deepSeekWrapper, SpaceDoubts: true,
		Open: pattern("<｜tool▁call▁begin｜> {name}"), Close: deepSeekClose[:1],
	},
	{
		Format: "kimi", Shape: Object, Wrapper: kimiWrapper, Certain: true, NameInID: true,
		Open: pattern("<|tool_call_begin|> {id} <|tool_call_argument_begin|>"), Close: patterns("<|tool_call_end|>"),
	},
	{
		Format: "kimi", Shape: Object, Wrapper: kimiWrapper, SpaceDoubts: true, NameInID: true,
		Open: pattern("<|tool_call_begin|> {id}"), Close: patterns("<|tool_call_end|>"),
	},
	{
		Format: "gemma", Shape: Object, Syntax: jsonscan.Syntax{RawQuote: `<|"|>`},
		Open: pattern("<|tool_call> call: {name}"), Close: patterns("<tool_call|>"),
	},
	{
		Format: "gemma", Shape: Object, Syntax: jsonscan.Syntax{RawQuote: "<escape>"},
		Open: pattern("<start_function_call> call: {name}"), Close: patterns("<end_function_call>"),
	},

	// A name, then named raw values.
	{
		Format: "invoke", Shape: Element, Wrapper: xmlWrapper, JSONBody: true,
		Open: pattern("<{prefix}invoke{attrs}"), Close: patterns("</{prefix}invoke >"),
		Parameter: pattern("<{prefix}parameter{attrs}"), ParameterClose: pattern("</{prefix}parameter >"),
		Signs:  patterns("<{prefix}parameter name", "<{prefix}parameter ="),
		Sample: `<parameter name="key">value</parameter>`,
	},
	{
		Format: "invoke", Shape: Element, Wrapper: xmlWrapper, Certain: true, Keyed: true,
		Open: pattern("<invoke> <tool_name> {name} </tool_name>"), Lead: patterns("<parameters >", "<parameters />"),
		Close:     patterns("</parameters> </invoke>", "</invoke>"),
		Parameter: pattern("<{word}>"), ParameterClose: pattern("</{=key}>"), Sample: "<key>value</key>",
	},
	{
		Format: "qwen", Shape: Element, Wrapper: xmlWrapper, TrimBreaks: true,
		Open: pattern("<function={name}>"), Close: patterns("</function >"),
		Parameter: pattern("<parameter={key}>"), ParameterClose: pattern("</parameter >"), Signs: patterns("<parameter"),
		Sample: "<parameter=key>value</parameter>",
	},
	// After qwen, which can run such a call when the reply ends at its opener.
	{Format: "llama", Shape: Object, Open: pattern("<function={name}>"), Close: patterns("</function >"), Wrapper: xmlWrapper},
	{
		Format: "chatmd", Shape: Element, Certain: true, CDATA: true,
		Open: pattern("<tool_call> <tool_name> {name} </tool_name>"), Close: patterns("</tool_call >"),
		Parameter: pattern("<param{attrs}"), ParameterClose: pattern("</param >"), Signs: patterns("<param name", "<param ="),
		Sample: `<param name="key">value</param>`,
	},
	{
		Format: "chatmd", Shape: Element, Certain: true, CDATA: true,
		Open: pattern("<cmd:tool_call> <cmd:tool_name> {name} </cmd:tool_name>"), Close: patterns("</cmd:tool_call >"),
		Parameter: pattern("<cmd:param{attrs}"), ParameterClose: pattern("</cmd:param >"), Signs: patterns("<cmd:param name", "<cmd:param ="),
		Sample: `<cmd:param name="key">value</cmd:param>`,
	},
	{
		Format: "glm", Shape: Element, SpaceDoubts: true, JSONBody: true,
		Open: pattern("<tool_call> {name}"), Close: patterns("</tool_call >"), Signs: patterns("<arg_key>", "<arg_value>"),
		Parameter: pattern("<arg_key>{key}</arg_key> <arg_value>"), ParameterClose: pattern("</arg_value >"),
		Sample: "<arg_key>key</arg_key><arg_value>value</arg_value>",
	},

	{Format: "pythonic", Shape: Python, Open: pattern("<|tool_call_start|>"), Close: patterns("<|tool_call_end|>")},
	{Format: "pythonic", Shape: Python, Open: pattern("<|python_start|>"), Close: patterns("<|python_end|>")},
	{Format: "pythonic", Shape: Python, Open: pattern("<function_calls>"), Close: patterns("</function_calls >")},

	{Format: "harmony", Shape: Header, Open: pattern("<|start|>assistant")},
	{Format: "harmony", Shape: Header, Open: pattern("<|channel|>")},
	{Format: "harmony", Shape: Markup, Open: harmonyEnds[0]},
	{Format: "harmony", Shape: Markup, Open: harmonyEnds[1]},
	{Format: "harmony", Shape: Markup, Open: harmonyEnds[2]},

	{Shape: Wrapping, Wrapper: xmlWrapper, Open: pattern("<{anyprefix}function_calls >")},
	{Shape: Wrapping, Wrapper: xmlWrapper, Open: pattern("<{anyprefix}tool_calls >")},
	{Shape: Wrapping, Wrapper: xmlWrapper, Open: pattern("<{anyprefix}tool_call >")},
	// Spelled out, since a file may well hold a plain <calls> element.
	{Shape: Wrapping, Wrapper: xmlWrapper, Open: pattern("<｜DSML｜ calls>")},
	{Shape: Wrapping, Wrapper: xmlWrapper, Open: pattern("<｜｜DSML｜｜ calls>")},
	{Shape: Wrapping, Wrapper: xmlWrapper, Open: pattern("<|DSML| calls>")},
	{Shape: Wrapping, Wrapper: deepSeekWrapper, Open: pattern("<｜tool▁calls▁begin｜>")},
	{Shape: Wrapping, Wrapper: kimiWrapper, Open: pattern("<|tool_calls_section_begin|>")},

	{Shape: Thinking, Open: pattern("<think>"), Close: patterns("</think>")},
	{Shape: Thinking, Open: pattern("<thinking>"), Close: patterns("</thinking>")},
	{Format: "mistral", Shape: Thinking, Open: pattern("[THINK]"), Close: patterns("[/THINK]")},
	{Format: "gemma", Shape: Thinking, Open: pattern("<|channel>thought"), Close: patterns("<channel|>"), TrimBreaks: true},

	// Last, since any other opener also looks like a tool's name in brackets.
	{
		Format: "tags", Shape: Element, Declared: true, Keyed: true, TrimBreaks: true,
		Open: pattern("<{name}>"), Close: patterns("</{=name}>"),
		Parameter: pattern("<{word}>"), ParameterClose: pattern("</{=key}>"), Sample: "<key>value</key>",
	},
})

// OwnNameClose is a closer that bears the parameter's name, which models write
// in place of the format's.
var OwnNameClose = pattern("</{=key}>")

// OwnNameOpen is the like slip in an opener.
var OwnNameOpen = pattern("<{word}>")

func row(r Row) *Row { return r.finish() }

func pattern(template string) scan.Pattern {
	p, err := scan.Compile(template)
	if err != nil {
		panic(err) // the templates above are constants
	}
	return p
}

func patterns(templates ...string) []scan.Pattern {
	compiled := make([]scan.Pattern, len(templates))
	for i, template := range templates {
		compiled[i] = pattern(template)
	}
	return compiled
}
