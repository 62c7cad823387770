package toolcall_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/replytest"
)

// TestMain seeds the properties. -rapid.seed=0 draws a new seed for each run.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "1000", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

// run parses a reply and checks what holds for any input: spans tile it,
// arguments are one JSON object, and deltas join to the arguments.
func run(t rapid.TB, reply string, opts toolcall.Options, sizes ...int) replytest.Outcome {
	t.Helper()
	outcome, err := replytest.Run(reply, opts, sizes...)
	if err != nil {
		t.Fatalf("%q in pieces of %v: %v", reply, sizes, err)
	}
	return outcome
}

func checkSplit(t rapid.TB, reply string, opts toolcall.Options, whole replytest.Outcome, sizes ...int) {
	t.Helper()
	if got := run(t, reply, opts, sizes...); !reflect.DeepEqual(whole, got) {
		t.Fatalf("%q (-whole +in pieces of %v):\n%s", reply, sizes, cmp.Diff(whole, got))
	}
}

func checkPrefix(t rapid.TB, prefix string, opts toolcall.Options, whole replytest.Outcome) {
	t.Helper()
	opts.Stop = toolcall.StopLength
	cut := run(t, prefix, opts).Calls
	if !whole.Limited && len(cut) > 0 && (len(cut) > len(whole.Calls) || !reflect.DeepEqual(cut, whole.Calls[:len(cut)])) {
		t.Fatalf("%q, cut short, gives calls that the whole reply does not:\n%s", prefix, cmp.Diff(whole.Calls, cut))
	}
}

// optionsFrom spends one bit of choice on each option.
func optionsFrom(choice uint16, tools *toolcall.Toolset) toolcall.Options {
	has := func(bit int) bool { return choice>>bit&1 != 0 }
	opts := toolcall.Options{Stop: toolcall.Stop(choice & 3), Strict: has(2) && has(3), Thinking: has(4) && has(5), Unwrap: has(6)}
	if !has(7) {
		opts.Tools = tools
	}
	if has(8) {
		opts.Formats = replytest.AllFormats(opts.Tools)
		opts.Dialects = customDialects
	}
	if has(9) && has(10) {
		opts.DefaultTool = "run"
	}
	if has(11) && has(12) {
		opts.MaxDepth = 3
	}
	if has(13) && has(14) {
		opts.MaxCallBytes = 64
	}
	return opts
}

func checkAnyReply(t rapid.TB, reply string, opts toolcall.Options, size, cut int) {
	whole := run(t, reply, opts)
	checkSplit(t, reply, opts, whole, 1)
	checkSplit(t, reply, opts, whole, size%61+2, size%7+1)
	cut %= len(reply) + 1
	checkPrefix(t, reply[:cut], opts, whole)
	earlier := reply[cut:] + reply + reply[:cut]
	if got, err := replytest.RunAfter(earlier, reply, opts); err != nil || !reflect.DeepEqual(whole, got) {
		t.Fatalf("%q after %q and Reset: %v\n%s", reply, earlier, err, cmp.Diff(whole, got))
	}
}

func FuzzReply(f *testing.F) {
	for i, c := range readCases(f) {
		for _, reply := range c.Input {
			f.Add(reply, uint16(i%2<<8|i%3), uint8(i), uint16(i))
		}
	}
	tools := caseTools(f)
	f.Fuzz(func(t *testing.T, reply string, choice uint16, size uint8, cut uint16) {
		checkAnyReply(t, reply, optionsFrom(choice, tools), int(size), int(cut))
	})
}

var fragmentPattern = regexp.MustCompile("(?s)<[^<>]*>|\\[/?[A-Z_]+\\]|`+|\"\\w*\"|\\w+=?|.")

// splicedReplies cuts the table cases into tags, words and marks, and joins
// runs of them at random. That reaches far deeper than random bytes do.
func splicedReplies(t testing.TB) func(*rapid.T) {
	var replies [][]string
	for _, c := range readCases(t) {
		for _, reply := range c.Input {
			replies = append(replies, fragmentPattern.FindAllString(reply, 200))
		}
	}
	replies = append(replies, []string{"\r\n", "\xff", "\xe2\x82", "é", strings.Repeat(" ", 70), strings.Repeat("`", 40), "~~~", "\\", "\n  "})
	tools := caseTools(t)
	return func(t *rapid.T) {
		var parts []string
		for range rapid.IntRange(1, 6).Draw(t, "runs") {
			// rapid favours small numbers, and so would favour the first cases.
			from := replies[rapid.Uint64().Draw(t, "reply")*0x9E3779B97F4A7C15>>32%uint64(len(replies))]
			start := rapid.IntRange(0, len(from)).Draw(t, "start")
			end := len(from) - rapid.IntRange(0, len(from)-start).Draw(t, "end")
			parts = slices.Insert(parts, len(parts)-rapid.IntRange(0, len(parts)).Draw(t, "at"), from[start:end]...)
		}
		reply := strings.Join(parts, "")
		opts := optionsFrom(uint16(rapid.Uint64().Draw(t, "options")*0x9E3779B97F4A7C15>>48), tools)
		checkAnyReply(t, reply, opts, rapid.IntRange(0, 255).Draw(t, "size"), len(reply)-rapid.IntRange(0, len(reply)).Draw(t, "cut"))
	}
}

func TestSplicedRepliesKeepEveryPromise(t *testing.T) { rapid.Check(t, splicedReplies(t)) }

var (
	numbers = rapid.StringMatching(`-?(0|[1-9][0-9]{0,25})(\.[0-9]{1,25})?([eE][-+]?[0-9]{1,4})?`)
	keys    = rapid.StringMatching(`[a-z][a-z0-9_]{0,6}_`)
	awkward = []string{
		" ", "\n", "\r\n", "\t", `"`, "'", `\`, `\n`, "`", "```", "{", "}", "[", "]", ",", "=", "é", "😀", "\x00", "null", "007",
		"<", "<p>", "</p>", "</call>", "<call>ping</call>", "<think>", "[TOOL_CALLS]", "x</parameter>y", "</invoke>z",
	}
	// closers cannot stand in every raw value.
	closers = []string{"</parameter>", "</tool_call>", "</function>", "]]>", `<|"|>`, "<|call|>", "<escape>"}
	prose   = []string{
		"Sure", " ", "\n", ", é ", "a < b ", "<div>", "[1] ", " `<call>ping</call>` ", "the <call> tag ", "</call>", "~ ", "it`s ",
		"\n```go\n<call>ping</call>\n```\n", "\n```json\n{\"name\": \"Kim\", \"age\": 4}\n```\n", "<tool_call> and ", "<invoke name=\"x\"> is ",
	}
)

func joined(parts []string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 0, 6), func(s []string) string { return strings.Join(s, "") })
}

func drawValue(t *rapid.T, s replytest.Spelling, depth int) (v replytest.Value, jsonType string) {
	switch kind := rapid.IntRange(0, 5).Draw(t, "kind"); {
	case kind == 1:
		return replytest.Value{Literal: numbers.Draw(t, "number")}, "number"
	case kind == 2:
		return replytest.Value{Literal: rapid.SampledFrom([]string{"true", "false", "null"}).Draw(t, "literal")}, "boolean"
	case kind == 3 && depth > 0:
		v.Items = []replytest.Value{}
		for _, m := range drawMembers(t, s, depth-1, nil) {
			v.Items = append(v.Items, m.Value)
		}
		return v, "array"
	case kind == 4 && depth > 0:
		return replytest.Value{Members: drawMembers(t, s, depth-1, nil)}, "object"
	case s.Raw:
		return replytest.Value{Text: joined(awkward).Draw(t, "text")}, "string"
	}
	return replytest.Value{Text: joined(slices.Concat(awkward, closers)).Draw(t, "text") + rapid.String().Draw(t, "more")}, "string"
}

func drawMembers(t *rapid.T, s replytest.Spelling, depth int, declare func(key, jsonType string)) []replytest.Member {
	members := []replytest.Member{}
	for _, key := range rapid.SliceOfNDistinct(keys, 0, 4, rapid.ID).Draw(t, "keys") {
		v, jsonType := drawValue(t, s, depth)
		members = append(members, replytest.Member{Key: key, Value: v})
		if declare != nil {
			declare(key, jsonType)
		}
	}
	return members
}

// generatedCalls writes calls of any format into prose, and wants both back
// exactly: with every digit, and with no repair.
func generatedCalls(t *rapid.T) {
	var (
		reply, text strings.Builder
		tools       []toolcall.Tool
		calls       []replytest.Call
		formats     []toolcall.Format
	)
	for i := range rapid.IntRange(1, 4).Draw(t, "calls") {
		s := replytest.Spellings[rapid.Uint64().Draw(t, "spelling")*0x9E3779B97F4A7C15>>32%uint64(len(replytest.Spellings))]
		var properties []string
		call := replytest.Call{Name: fmt.Sprint("tool_", i), Arguments: drawMembers(t, s, 3, func(key, jsonType string) {
			properties = append(properties, fmt.Sprintf(`%q:{"type":%q}`, key, jsonType))
		})}
		tools = append(tools, toolcall.Tool{Name: call.Name, Schema: []byte(`{"properties":{` + strings.Join(properties, ",") + `}}`)})
		calls, formats = append(calls, call), append(formats, s.Format)
		before := "So " + joined(prose).Draw(t, "prose") + ".\n"
		reply.WriteString(before + s.Spell(call) + "\n")
		text.WriteString(before + "\n")
	}
	toolset, err := toolcall.NewToolset(tools...)
	if err != nil {
		t.Fatal(err)
	}
	opts := toolcall.Options{Tools: toolset, Formats: replytest.AllFormats(toolset), Strict: true}
	got := run(t, reply.String(), opts)
	if got.Text != text.String() || len(got.Calls) != len(calls) {
		t.Fatalf("%q gives the text %q, the calls %+v and the errors %+v", &reply, got.Text, got.Calls, got.Errors)
	}
	for i, call := range got.Calls {
		if call.Name != calls[i].Name || call.Format != formats[i] || !slices.Equal(tokens(t, string(call.Arguments)), tokens(t, calls[i].JSON())) {
			t.Fatalf("%q: call %d is %s %s %s", &reply, i, call.Format, call.Name, call.Arguments)
		}
	}
	checkAnyReply(t, reply.String(), opts, rapid.IntRange(0, 255).Draw(t, "size"), rapid.IntRange(0, reply.Len()).Draw(t, "cut"))
}

// tokens returns JSON's tokens in order, with numbers as they are spelled.
func tokens(t *rapid.T, text string) (all []json.Token) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	for int(decoder.InputOffset()) < len(text) {
		token, err := decoder.Token()
		if err != nil {
			t.Fatalf("%s: %v", text, err)
		}
		all = append(all, token)
	}
	return all
}

func TestGeneratedCallsComeBackExactly(t *testing.T) { rapid.Check(t, generatedCalls) }

// FuzzGenerated lets coverage steer the two generators above.
func FuzzGenerated(f *testing.F) {
	spliced := splicedReplies(f)
	f.Fuzz(rapid.MakeFuzz(func(t *rapid.T) {
		if rapid.Bool().Draw(t, "spliced") {
			spliced(t)
		} else {
			generatedCalls(t)
		}
	}))
}

var customDialects = []toolcall.Dialect{
	{Format: "action", Open: "Action: {name} Input:"},
	{Format: "request", Open: "[TOOL_REQUEST]", Close: "[END_TOOL_REQUEST]"},
	{
		Format: "square", Open: "[use {name}]", Close: "[/use]", Parameter: "[arg {key}]", ParameterClose: "[/arg]",
		WrapperOpen: "[tools]", WrapperClose: "[/tools]", TrimLineBreaks: true,
	},
}
