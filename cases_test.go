package toolcall_test

import (
	"bytes"
	"encoding/json"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/jsontree"
	"github.com/toolcall/toolcall/internal/replytest"
)

const casesDir = "testdata/cases"

// A tableCase is one line of a file in casesDir; its README describes the keys.
type tableCase struct {
	ID    string
	Tools json.RawMessage
	Flags []string
	Input inputs
	Want  expectation
}

type inputs []string

func (in *inputs) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		data = slices.Concat([]byte("["), data, []byte("]"))
	}
	return json.Unmarshal(data, (*[]string)(in))
}

type expectation struct {
	Text, Thinking *string
	Calls          []expectedCall
	Errors         []toolcall.Code
	Parameter      *string // of the first error
}

type expectedCall struct {
	Name       string
	Arguments  json.RawMessage
	ID, Format *string
	Repairs    *[]toolcall.Repair
}

func readCases(t testing.TB) []tableCase {
	files, err := filepath.Glob(filepath.Join(casesDir, "*.jsonl"))
	if err != nil || len(files) == 0 {
		t.Fatalf("no cases in %s: %v", casesDir, err)
	}
	var cases []tableCase
	for _, file := range files {
		decoder := json.NewDecoder(bytes.NewReader(readCaseFile(t, filepath.Base(file))))
		decoder.DisallowUnknownFields()
		for decoder.More() {
			var c tableCase
			if err := decoder.Decode(&c); err != nil {
				t.Fatalf("%s: %v", file, err)
			}
			cases = append(cases, c)
		}
	}
	return cases
}

func readCaseFile(t testing.TB, name string) []byte {
	data, err := os.ReadFile(filepath.Join(casesDir, name))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

func mustTools(t testing.TB, definitions []byte) *toolcall.Toolset {
	tools, err := toolcall.ParseTools(definitions)
	if err != nil {
		t.Fatal(err)
	}
	return tools
}

func caseTools(t testing.TB) *toolcall.Toolset { return mustTools(t, readCaseFile(t, "tools.json")) }

func (c tableCase) options(t testing.TB) toolcall.Options {
	var opts toolcall.Options
	var file string
	if json.Unmarshal(c.Tools, &file) == nil {
		opts.Tools = mustTools(t, readCaseFile(t, file))
	} else if c.Tools != nil {
		opts.Tools = mustTools(t, c.Tools)
	}
	flags := flag.NewFlagSet(c.ID, flag.ContinueOnError)
	flags.BoolVar(&opts.Strict, "strict", false, "")
	flags.BoolVar(&opts.Thinking, "thinking", false, "")
	flags.BoolVar(&opts.Unwrap, "unwrap", false, "")
	flags.StringVar(&opts.DefaultTool, "default-tool", "", "")
	stop, formats := flags.String("stop", "", ""), flags.String("formats", "", "")
	if err := flags.Parse(c.Flags); err != nil {
		t.Fatal(err)
	}
	opts.Stop = map[string]toolcall.Stop{"end": toolcall.StopEnd, "length": toolcall.StopLength}[*stop]
	if strings.HasPrefix(*formats, "+") {
		opts.Formats = toolcall.DefaultFormats()
	}
	for _, name := range strings.FieldsFunc(*formats, func(r rune) bool { return r == ',' || r == '+' }) {
		opts.Formats = append(opts.Formats, toolcall.Format(name))
	}
	return opts
}

// observe returns the parts of an outcome that want has an opinion on.
func observe(got replytest.Outcome, want expectation) expectation {
	seen := expectation{Text: ifSet(want.Text, got.Text), Thinking: ifSet(want.Thinking, got.Thinking)}
	for i, call := range got.Calls {
		var w expectedCall
		if i < len(want.Calls) {
			w = want.Calls[i]
		}
		seen.Calls = append(seen.Calls, expectedCall{
			call.Name, call.Arguments, ifSet(w.ID, call.ID), ifSet(w.Format, string(call.Format)), ifSet(w.Repairs, call.Repairs),
		})
	}
	for _, e := range got.Errors {
		seen.Errors = append(seen.Errors, e.Code)
	}
	if len(got.Errors) > 0 {
		seen.Parameter = ifSet(want.Parameter, got.Errors[0].Parameter)
	}
	return seen
}

func ifSet[T any](want *T, got T) *T {
	if want == nil {
		return nil
	}
	return &got
}

// sameJSON compares JSON by value, in any key order.
var sameJSON = cmp.Transformer("JSON", func(raw json.RawMessage) string {
	v, err := jsontree.Parse(raw)
	if err != nil {
		return err.Error()
	}
	return v.Canonical()
})

func TestCases(t *testing.T) {
	for _, c := range readCases(t) {
		t.Run(c.ID, func(t *testing.T) {
			opts := c.options(t)
			for _, reply := range c.Input {
				whole := run(t, reply, opts)
				if diff := cmp.Diff(c.Want, observe(whole, c.Want), sameJSON, cmpopts.EquateEmpty()); diff != "" {
					t.Errorf("%q (-want +got):\n%s\n%+v", reply, diff, whole.Errors)
				}
				checkSplit(t, reply, opts, whole, 1)
				checkSplit(t, reply, opts, whole, 4)
				for at := 1; at < len(reply); at++ {
					checkSplit(t, reply, opts, whole, at, len(reply))
					checkPrefix(t, reply[:at], opts, whole)
				}
			}
		})
	}
}
