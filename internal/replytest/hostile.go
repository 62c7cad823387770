package replytest

import (
	"fmt"
	"strings"
)

// A Hostile is a kind of input that could make a parser slow or greedy.
type Hostile struct {
	Name string
	// Reply returns an input of about that many bytes. It suits ToolsJSON.
	Reply func(size int) string
}

// repeated is head, then unit over and over, then tail.
func repeated(name, head, unit, tail string) Hostile {
	return Hostile{name, func(size int) string { return head + strings.Repeat(unit, size/len(unit)) + tail }}
}

// numbered is repeated with a count in each unit.
func numbered(name, head, unit, tail string) Hostile {
	return Hostile{name, func(size int) string {
		var reply strings.Builder
		for i := 0; reply.Len() < size; i++ {
			fmt.Fprintf(&reply, unit, i)
		}
		return head + reply.String() + tail
	}}
}

// spaced fills each %s of a template with a share of blanks.
func spaced(name, template string) Hostile {
	return Hostile{name, func(size int) string {
		return strings.ReplaceAll(template, "%s", strings.Repeat(" ", size/strings.Count(template, "%s")))
	}}
}

const (
	openValue  = `<invoke name="run"><parameter name="cmd">`
	closeValue = "</parameter></invoke>"
)

// Hostiles lists the kinds.
var Hostiles = []Hostile{
	repeated("angles", "", "<", ""),
	repeated("brackets", "", "[", ""),
	repeated("near-misses", "", `<cal<invoke name="x"> <tool_call> [TOOL_CALL<function_calls><function=f`, ""),
	repeated("long-tags", "", "<invoke "+strings.Repeat("a=b ", 300), ""),
	repeated("backticks", "", "`", ""),
	repeated("backticks-in-block", "a\n```\n<call>run ls</call>", "`", ""),
	repeated("spans", "", "`a` ``", ""),
	repeated("fences", "", "```\n", ""),
	repeated("json-fences", "", "```json\n{\"name\":\n```\n", ""),
	repeated("fences-in-comments", "", "```json\n{/*\n```\n", ""),
	repeated("thinking", "", "<think><call>run ls</call></think>\n", ""),
	repeated("calls-in-thinking", "<think>", "<call>run ls</call>\n", ""),
	spaced("space-after-opener", "<call>%srun%scmd=a%sb%s</call>"),
	spaced("space-in-wrapper", "```tool%s\n%s<function_calls>%s<invoke name=\"run\">%s<parameter name=\"cmd\">\n%sa</parameter%s>%s\n%s</parameter>%s</invoke>%s</function_calls>%s```%s"),
	spaced("space-in-block", "a\n```\n<call>run ls</call>\n%s```%sx"),
	spaced("space-in-envelope", "%s{%s\"name\"%s:\"run\",\"arguments\":%s{}%s}%s"),
	spaced("space-round-comments", "<tool_call>[%s"+strings.Repeat("/**/"+strings.Repeat(" ", 33), 13)+"%sx"),
	repeated("line-breaks-after-opener", "<tool_call>", "\n", "x"),
	repeated("closers-in-value", openValue, "</parameter> ", closeValue),
	repeated("stray-closers", openValue, "</parameter>\n", closeValue),
	repeated("call-closers-in-value", openValue, "</invoke> ", closeValue),
	repeated("nested-invokes", "", openValue, ""),
	repeated("unclosed-cdata", "", `<tool_call><tool_name>run</tool_name><param name="cmd"><![CDATA[]]`, ""),
	repeated("bare-words", "<call>run cmd=a", " b", "</call>"),
	repeated("one-word", "<call>run ", "a", "</call>"),
	repeated("one-number", `<invoke name="run"><parameter name="n">`, "1", closeValue),
	repeated("escapes", `<call>run "`, `\u00e9\\`, `"</call>`),
	repeated("deep-json", `<call>run {"a":`, "[", "</call>"),
	repeated("long-path", "<call>run a", ".a", "=1</call>"),
	repeated("huge-indexes", "", "<call>run cmd='' a[999999999]=1</call>", ""),
	repeated("bad-values", `<call>read_file {"path":""`, `,"limit":"x"`, "}</call>"),
	numbered("keys", `<call>run "ls"`, " k%d=1", "</call>"),
	numbered("json-keys", `{"name":"run","arguments":{"cmd":""`, `,"k%d":1`, "}}"),
	numbered("parameters", openValue, `</parameter><parameter name="k%d">1`, closeValue),
	numbered("dot-paths", `<call>run "ls"`, " a.k%[1]d=1 b[%[1]d]=2", "</call>"),
	repeated("calls", "", "<call>run ls</call>", ""),
	repeated("unknown-calls", "", "<call>nope</call>", ""),
}
