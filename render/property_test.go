package render_test

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/replytest"
	"github.com/toolcall/toolcall/render"
)

// awkward holds every delimiter, and text that looks like another type.
var awkward = []string{
	"", " ", "\n", "\r\n", "\r", "\t", `"`, "'", `\`, `\n`, `\u0041`, ",", "=", ":", ".", "a.b", "a=b", "[0]", "{", "}", "[", "]", "{}",
	"0", "007", "-1.5e3", "+5", "true", "True", "null", "None", "C:", "C:\new", "D:\temp", "word", "path", "args", "é", "😀", "\x00", "\x1b[2J", "\u009b", "\uFEFF",
	"`", "``", "```", "\n```\n", "\n~~~", "\n```json\n", `{"name":"ping","arguments":{}}`, "<", ">", "<json>", "<![CDATA[", "]]>", "&lt;",
	"<call>", "</call>", "<call>ping</call>", "<CALL>ping</CALL>", `<invoke name="ping">`, "</invoke>", `<x:invoke name="ping"/>`,
	`<parameter name="path">`, "</parameter>", "<function_calls>", "</function_calls>", "</result>", `<result tool="ping">`, "</function_results>",
	"\n<think>", "</think>", "[THINK]", "<tool_call>", "<tool_call>ping</tool_call>", "<function=ping>{}</function>", "[TOOL_CALLS]ping{}",
	"<|python_tag|>", "<|tool_call>call:ping{}<tool_call|>", "<|channel>thought\n", "<|tool_call_begin|>functions.ping:0<|tool_call_argument_begin|>{}",
	"<｜tool▁call▁begin｜>ping<｜tool▁sep｜>{}", `<｜DSML｜invoke name="ping"/>`, "<start_function_call>call:ping{}<end_function_call>",
}

var anyText = rapid.Map(rapid.SliceOfN(rapid.OneOf(rapid.SampledFrom(awkward), rapid.SampledFrom(awkward), rapid.String()), 0, 4),
	func(pieces []string) string { return strings.Join(pieces, "") })

var anyKey = rapid.OneOf(rapid.StringMatching(`[a-c]{1,2}`), rapid.StringMatching(`[a-c0-1.$]{1,3}`), anyText)

func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return string(quoted)
}

// A typed is a JSON value with a schema that it fits.
type typed struct{ value, schema string }

func drawValue(t *rapid.T, depth int) typed {
	var v typed
	switch kind := rapid.IntRange(0, 5+min(depth, 3)).Draw(t, "kind"); kind {
	case 0, 1, 2:
		v = typed{quote(anyText.Draw(t, "text")), `{"type":"string"}`}
	case 3:
		v = typed{rapid.StringMatching(`-?[1-9][0-9]{0,30}`).Draw(t, "integer"), `{"type":"integer"}`}
	case 4:
		v = typed{rapid.StringMatching(`-?(0|[1-9][0-9]{0,20})(\.[0-9]{1,20})?([eE][+-]?[0-9]{1,3})?`).Draw(t, "number"), `{"type":"number"}`}
	case 5:
		v = typed{rapid.SampledFrom([]string{"true", "false", "null"}).Draw(t, "literal"), `{"type":["boolean","null"]}`}
	case 6:
		v = drawArray(t, depth-1)
	default:
		v = drawObject(t, depth-1)
	}
	v.schema = rapid.SampledFrom([]string{
		v.schema, v.schema, v.schema, "true", `{"anyOf":[{"type":"string"},` + v.schema + `]}`, `{"enum":["other",` + v.value + `]}`,
		`{"allOf":[` + v.schema + `],"description":` + quote(anyText.Draw(t, "description")) + `,"default":` + v.value + `}`,
	}).Draw(t, "schema")
	return v
}

func drawArray(t *rapid.T, depth int) typed {
	var values, schemas []string
	for range rapid.IntRange(0, 3).Draw(t, "items") {
		item := drawValue(t, depth)
		values, schemas = append(values, item.value), append(schemas, item.schema)
	}
	return typed{"[" + strings.Join(values, ",") + "]", `{"type":"array","items":{"anyOf":[` + strings.Join(schemas, ",") + `]}}`}
}

func drawObject(t *rapid.T, depth int) typed {
	var members, properties, required []string
	for _, key := range rapid.SliceOfNDistinct(anyKey, 0, 3, rapid.ID).Draw(t, "keys") {
		member := drawValue(t, depth)
		use := rapid.SampledFrom([]string{"required", "required", "optional", "absent", "undeclared"}).Draw(t, "use")
		if use != "absent" {
			members = append(members, quote(key)+":"+member.value)
		}
		if use != "undeclared" {
			properties = append(properties, quote(key)+":"+member.schema)
		}
		if use == "required" {
			required = slices.Insert(required, 0, quote(key))
		}
	}
	return typed{"{" + strings.Join(members, ",") + "}",
		`{"type":"object","properties":{` + strings.Join(properties, ",") + `},"required":[` + strings.Join(required, ",") + `]}`}
}

// drawArguments buries the object, now and then, ten levels down.
func drawArguments(t *rapid.T) typed {
	v := drawObject(t, 3)
	for range rapid.SampledFrom([]int{0, 0, 0, 1, 10}).Draw(t, "levels") {
		key := quote(anyKey.Draw(t, "key"))
		v = typed{"{" + key + ":" + v.value + "}", `{"type":"object","properties":{` + key + ":" + v.schema + "}}"}
	}
	return v
}

func everyStyle(tools *toolcall.Toolset) []render.Options {
	return []render.Options{
		{Tools: tools}, {Tools: tools, KeepKeys: true}, {Tools: tools, Format: toolcall.FormatJSON},
		{Tools: tools, Format: toolcall.FormatInvoke}, {Tools: tools, Format: toolcall.FormatInvoke, Namespace: "x"},
	}
}

// decode uses encoding/json, so that the comparison shares no code with the renderer.
func decode(t tester, arguments []byte) (object map[string]any) {
	decoder := json.NewDecoder(bytes.NewReader(arguments))
	decoder.UseNumber()
	if err := decoder.Decode(&object); err != nil {
		t.Fatalf("%s: %v", arguments, err)
	}
	return object
}

func checkPrintable(t tester, text string) {
	if !utf8.ValidString(text) || strings.ContainsFunc(strings.ReplaceAll(text, "\r\n", ""), func(r rune) bool {
		return unicode.IsControl(r) && r != '\n' && r != '\t'
	}) {
		t.Fatalf("%q holds a control character or invalid UTF-8", text)
	}
}

// checkRoundTrip renders a call twice over, and reads both back strictly with every default format on.
func checkRoundTrip(t tester, opts render.Options, arguments []byte) {
	call := toolcall.Call{Name: "f", Arguments: arguments}
	text := must(must(render.New(opts))(t).Calls(call, call))(t)
	checkPrintable(t, text)
	got := must(toolcall.Parse("Before.\n"+text+"\nAfter.", toolcall.Options{Tools: opts.Tools, Strict: true}))(t)
	if len(got.Calls) != 2 || len(got.Errors) != 0 || !slices.Equal(strings.Fields(got.Text), []string{"Before.", "After."}) {
		t.Fatalf("%s\ngave %d calls, errors %v and text %q", text, len(got.Calls), got.Errors, got.Text)
	}
	for _, read := range got.Calls {
		if diff := cmp.Diff(decode(t, arguments), decode(t, read.Arguments)); diff != "" {
			t.Fatalf("%s\n(-want +got):\n%s", text, diff)
		}
	}
}

// checkPrompt checks that the example is the only call in a prompt, and that nothing after it is swallowed.
func checkPrompt(t tester, opts render.Options) string {
	prompt := must(must(render.New(opts))(t).Prompt(render.Choice{}))(t)
	checkPrintable(t, prompt)
	examples := 1
	if strings.Contains(prompt, "like this:\n````text\n") {
		examples = 0
	}
	got := must(toolcall.Parse(prompt+"\n<call>probe</call>", toolcall.Options{Tools: opts.Tools, Strict: true}))(t)
	if len(got.Calls) != examples || len(got.Errors) != 1 || got.Errors[0].Raw != "<call>probe</call>" || got.Thinking != "" {
		t.Fatalf("%s\ngave %d calls, errors %v and thinking %q", prompt, len(got.Calls), got.Errors, got.Thinking)
	}
	return prompt
}

// checkResults checks that text ends no wrapper, forges no result, makes no call and hides none.
func checkResults(t tester, name, content string) {
	for _, format := range formats {
		result := render.Result{Name: name, ID: name, Content: content}
		text := must(render.New(render.Options{Format: format}))(t).Results(result, result)
		checkPrintable(t, text)
		lower := strings.ToLower(text)
		if strings.Count(lower, "</result>") != 2 || strings.Count(lower, "<result ") != 2 || strings.Count(lower, "</function_results>") > 1 {
			t.Fatalf("%s\ndoes not hold exactly two results", text)
		}
		got := must(toolcall.Parse(text+"<call>probe</call>", toolcall.Options{Unwrap: true}))(t)
		if len(got.Calls) != 1 || got.Text != text {
			t.Fatalf("%s\ngave %+v", text, got)
		}
	}
}

func TestArgumentsReadBackExactly(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		arguments := drawArguments(t)
		tools := must(toolcall.NewToolset(toolcall.Tool{Name: "f", Schema: []byte(arguments.schema)}))(t)
		for _, opts := range slices.Concat(everyStyle(nil), everyStyle(tools)) {
			checkRoundTrip(t, opts, []byte(arguments.value))
		}
	})
}

func TestArgumentsThatDoNotFitAreKept(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tools := must(toolcall.NewToolset(toolcall.Tool{Name: "f", Schema: []byte(`{"required":["never given"]}`)}))(t)
		call := toolcall.Call{Name: "f", Arguments: []byte(drawArguments(t).value)}
		for _, opts := range everyStyle(tools) {
			text := must(must(render.New(opts))(t).Calls(call))(t)
			got := must(toolcall.Parse(text, toolcall.Options{Strict: true}))(t)
			if len(got.Calls) != 1 || !cmp.Equal(decode(t, call.Arguments), decode(t, got.Calls[0].Arguments)) {
				t.Fatalf("%s\ngave %+v", text, got)
			}
		}
	})
}

func TestOnlyAPromptsExampleIsACall(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tools := must(toolcall.NewToolset(
			toolcall.Tool{Name: "f", Description: anyText.Draw(t, "description"), Schema: []byte(drawArguments(t).schema)},
			toolcall.Tool{Name: "ping"},
		))(t)
		for _, opts := range everyStyle(tools) {
			opts.Detail = rapid.SampledFrom(details).Draw(t, "detail")
			if prompt := checkPrompt(t, opts); opts.Format == toolcall.FormatInvoke && strings.Count(prompt, "</function>") != 2 {
				t.Fatalf("%s\ndoes not list exactly two tools", prompt)
			}
		}
	})
}

func TestResultsStayText(t *testing.T) {
	for _, text := range awkward {
		checkResults(t, text, text)
	}
	rapid.Check(t, func(t *rapid.T) {
		checkResults(t, anyText.Draw(t, "name"), anyText.Draw(t, "start")+anyText.Draw(t, "end"))
	})
}

// The openers that render escapes are listed apart from those that the parser reads.
func TestEveryDefaultSpellingStaysText(t *testing.T) {
	for _, s := range replytest.Spellings {
		if slices.Contains(toolcall.DefaultFormats(), s.Format) {
			checkResults(t, "read_file", "\n"+replytest.AgentTurn().Reply(s.Spell))
		}
	}
}

func FuzzCalls(f *testing.F) {
	for _, text := range awkward {
		f.Add("key", text)
		f.Add(text, "value")
	}
	f.Fuzz(func(t *testing.T, key, value string) {
		k, v := quote(key), quote(value)
		tools := must(toolcall.NewToolset(toolcall.Tool{Name: "f", Schema: []byte(`{"properties":{` + k + `:{"type":["string","object"]}}}`)}))(t)
		for _, opts := range slices.Concat(everyStyle(nil), everyStyle(tools)) {
			checkRoundTrip(t, opts, []byte("{"+k+":"+v+"}"))
			checkRoundTrip(t, opts, []byte("{"+k+":{"+k+":["+v+"]}}"))
		}
	})
}

func FuzzResults(f *testing.F) {
	for _, text := range awkward {
		f.Add("name", text)
	}
	f.Fuzz(func(t *testing.T, name, content string) { checkResults(t, name, content) })
}

func FuzzPrompt(f *testing.F) {
	for _, line := range bytes.Split(must(os.ReadFile("testdata/tools.json"))(f), []byte("\n")) {
		f.Add(bytes.TrimRight(line, ",\r"))
	}
	f.Fuzz(func(t *testing.T, definitions []byte) {
		tools, err := toolcall.ParseTools(definitions)
		if err != nil || len(tools.Tools()) == 0 || bytes.Contains(bytes.ToLower(definitions), []byte("probe")) {
			return
		}
		for _, opts := range everyStyle(tools) {
			checkPrompt(t, opts)
		}
	})
}
