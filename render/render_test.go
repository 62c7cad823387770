package render_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/render"
)

var (
	update  = flag.Bool("update", false, "rewrite the golden prompts")
	formats = []toolcall.Format{toolcall.FormatCompact, toolcall.FormatInvoke, toolcall.FormatJSON}
	details = []render.Detail{render.DetailFull, render.DetailBrief, render.DetailSignatures}
)

// TestMain seeds the properties, unless the command line does.
func TestMain(m *testing.M) {
	if err := flag.Set("rapid.seed", "1"); err != nil {
		panic(err)
	}
	os.Exit(m.Run())
}

// A tester is a *testing.T, *testing.F or *rapid.T.
type tester interface {
	Helper()
	Fatalf(format string, args ...any)
}

// must turns a value and an error into a function that gives the value or fails the test.
func must[T any](value T, err error) func(tester) T {
	return func(t tester) T {
		t.Helper()
		if err != nil {
			t.Fatalf("%v", err)
		}
		return value
	}
}

func loadTools(t tester) *toolcall.Toolset {
	return must(toolcall.ParseTools(must(os.ReadFile("testdata/tools.json"))(t)))(t)
}

func loadCases[T any](t tester, path string) (cases []T) {
	if err := json.Unmarshal(must(os.ReadFile(path))(t), &cases); err != nil {
		t.Fatalf("%s: %v", path, err)
	}
	return cases
}

func TestGoldenPrompts(t *testing.T) {
	for _, format := range formats {
		for _, detail := range details {
			if format == toolcall.FormatJSON && detail != render.DetailSignatures {
				continue // its listing is compact's
			}
			path := fmt.Sprintf("testdata/prompt-%s-%s.txt", format, detail)
			r := must(render.New(render.Options{Tools: loadTools(t), Format: format, Detail: detail}))(t)
			got := must(r.Prompt(render.Choice{}))(t) + "\n"
			if *update {
				if err := os.WriteFile(path, []byte(got), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			want := strings.ReplaceAll(string(must(os.ReadFile(path))(t)), "\r\n", "\n")
			if diff := cmp.Diff(want, got); diff != "" {
				t.Errorf("%s (-want +got):\n%s", path, diff)
			}
		}
	}
}

type callCase struct {
	Why       string
	Options   render.Options
	Name      string
	Arguments json.RawMessage
	Want      string
}

func TestCalls(t *testing.T) {
	tools := loadTools(t)
	for _, c := range loadCases[callCase](t, "testdata/calls.json") {
		c.Options.Tools = tools
		got, err := must(render.New(c.Options))(t).Calls(toolcall.Call{Name: c.Name, Arguments: c.Arguments})
		if err != nil {
			got = err.Error()
		}
		if diff := cmp.Diff(c.Want, got); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.Why, diff)
		}
	}
}

type resultCase struct {
	Why     string
	Options render.Options
	Results []render.Result
	Want    string
}

func TestResults(t *testing.T) {
	for _, c := range loadCases[resultCase](t, "testdata/results.json") {
		if diff := cmp.Diff(c.Want, must(render.New(c.Options))(t).Results(c.Results...)); diff != "" {
			t.Errorf("%s (-want +got):\n%s", c.Why, diff)
		}
	}
}

func TestChoiceChangesOnlyTheLastLine(t *testing.T) {
	r := must(render.New(render.Options{Tools: loadTools(t)}))(t)
	auto := must(r.Prompt(render.Choice{}))(t)
	prefix := auto[:strings.LastIndexByte(auto, '\n')+1]
	for choice, want := range map[render.Choice]string{
		{None: true}:                 "Do not call any tool in your next reply.",
		{Single: true}:               "Make at most one call a reply.",
		{Required: true}:             "You must call a tool in your next reply. You may make several calls at once.",
		{Tool: "ping", Single: true}: "You must call ping, and no other tool, in your next reply. Make at most one call a reply.",
	} {
		if diff := cmp.Diff(prefix+want, must(r.Prompt(choice))(t)); diff != "" {
			t.Errorf("%+v (-want +got):\n%s", choice, diff)
		}
	}
}

func TestMisuseIsAnError(t *testing.T) {
	tools := loadTools(t)
	for want, c := range map[string]struct {
		opts   render.Options
		choice render.Choice
	}{
		`cannot write format "hermes"`: {opts: render.Options{Format: toolcall.FormatHermes}},
		"unknown Detail(9)":            {opts: render.Options{Detail: 9}},
		"needs format invoke":          {opts: render.Options{Namespace: "x"}},
		`namespace "x:"`:               {opts: render.Options{Format: toolcall.FormatInvoke, Namespace: "x:"}},
		"there are no tools":           {choice: render.Choice{Required: true}},
		"both forbids and demands":     {render.Options{Tools: tools}, render.Choice{None: true, Tool: "ping"}},
		`tool "PING" is not declared`:  {render.Options{Tools: tools}, render.Choice{Tool: "PING"}},
	} {
		r, err := render.New(c.opts)
		if err == nil {
			_, err = r.Prompt(c.choice)
		}
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %q", err, want)
		}
	}
}

// A server cuts the reply at the first stop sequence, and drops the sequence.
func TestCallsSurviveTheirStopSequences(t *testing.T) {
	tools := loadTools(t)
	call := toolcall.Call{Name: "say", Arguments: []byte(`{"text":"hello"}`)}
	for _, opts := range everyStyle(tools) {
		for _, single := range []bool{false, true} {
			r := must(render.New(opts))(t)
			reply := must(r.Calls(call, call))(t) + "\n" + r.Results(render.Result{Name: "say", Content: "made up"})
			for _, stop := range r.StopSequences(render.Choice{Single: single}) {
				reply, _, _ = strings.Cut(reply, stop)
			}
			want := 2
			if single && opts.Format != toolcall.FormatJSON {
				want = 1
			}
			got := must(toolcall.Parse(reply, toolcall.Options{Tools: tools, Stop: toolcall.StopEnd}))(t)
			if len(got.Calls) != want || len(got.Errors) != 0 || strings.TrimSpace(got.Text) != "" {
				t.Errorf("%q gave %+v, want %d calls alone", reply, got, want)
			}
		}
	}
}

func TestFailureOfAnUnknownToolShowsTheNearest(t *testing.T) {
	tools := loadTools(t)
	failed := must(toolcall.Parse("<call>chopp onion</call>", toolcall.Options{Tools: tools}))(t).Errors[0]
	got := must(render.New(render.Options{Tools: tools}))(t).Failure(failed)
	if want := failed.Message + "\nSignature: chop ingredient style:dice|slice|mince count:int\n"; !strings.HasPrefix(got.Content, want) || !got.IsError {
		t.Errorf("got %+v, want an error that starts %q", got, want)
	}
}

func TestPromptIsLinearInItsSchema(t *testing.T) {
	long := strings.Repeat("x", 2000)
	for name, link := range map[string]string{
		"doubling":           `{"properties":{"a":NEXT,"b":NEXT},"required":["a","b"]}`,
		"doubling union":     `{"anyOf":[{"items":NEXT},{"items":NEXT}]}`,
		"deep":               `{"properties":{"a":NEXT},"description":"d"}`,
		"shared description": `{"properties":{"a":NEXT,"b":{"$ref":"#/$defs/long"}}}`,
	} {
		var source strings.Builder
		fmt.Fprintf(&source, `{"$ref":"#/$defs/d0","$defs":{"long":{"description":%q,"default":"y%[1]s","enum":["y%[1]s"]},`, long)
		for i := range 500 {
			fmt.Fprintf(&source, `"d%d":%s,`, i, strings.ReplaceAll(link, "NEXT", fmt.Sprintf(`{"$ref":"#/$defs/d%d"}`, i+1)))
		}
		source.WriteString(`"d500":{"type":"string"}}}`)
		tools := must(toolcall.NewToolset(toolcall.Tool{Name: "f", Schema: []byte(source.String())}))(t)
		for _, format := range formats {
			if prompt := checkPrompt(t, render.Options{Tools: tools, Format: format}); len(prompt) > 2*source.Len() {
				t.Errorf("%s, %s: %d bytes from a schema of %d", name, format, len(prompt), source.Len())
			}
		}
	}
}
