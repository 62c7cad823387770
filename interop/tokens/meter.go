package main

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tiktoken-go/tokenizer"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/inert"
	"github.com/toolcall/toolcall/internal/jsontree"
	"github.com/toolcall/toolcall/render"
)

var formats = [...]toolcall.Format{toolcall.FormatCompact, toolcall.FormatInvoke, toolcall.FormatJSON}

// A row is one thing counted as native JSON and in each format.
type row struct {
	label    string
	native   int
	rendered [len(formats)]int
}

// A meter counts tokens, and keeps the first error.
type meter struct {
	codec tokenizer.Codec
	err   error
}

func newMeter() (*meter, error) {
	codec, err := tokenizer.Get(tokenizer.O200kBase)
	return &meter{codec: codec}, err
}

func (m *meter) text(text string, err error) string {
	m.err = cmp.Or(m.err, err)
	return text
}

func (m *meter) count(text string) int {
	tokens, err := m.codec.Count(text)
	m.err = cmp.Or(m.err, err)
	return tokens
}

func renderer(tools *toolcall.Toolset, format toolcall.Format, detail render.Detail) *render.Renderer {
	r, err := render.New(render.Options{Tools: tools, Format: format, Detail: detail})
	if err != nil {
		panic(err) // the options are constants
	}
	return r
}

// splitPrompt parts the tools' own lines from what any prompt holds: the rules,
// the example, the listing's heading and the closing line.
func (m *meter) splitPrompt(r *render.Renderer) (listing, fixed string) {
	rules, rest, _ := strings.Cut(m.text(r.Prompt(render.Choice{})), "\n\n")
	heading, rest, _ := strings.Cut(rest, "\n")
	listing, closing, _ := strings.Cut(rest, "\n\n")
	return listing, rules + "\n\n" + heading + "\n\n" + closing
}

// native minifies JSON, with no needless escape to count against it.
func (m *meter) native(json string) int {
	v, err := jsontree.Parse([]byte(json))
	if m.err = cmp.Or(m.err, err); err != nil {
		return 0
	}
	return m.count(inert.JSON(v))
}

func (m *meter) nativeTools(tools *toolcall.Toolset) int {
	var definitions []string
	for _, tool := range tools.Tools() {
		definitions = append(definitions, fmt.Sprintf(`{"name":%q,"description":%s,"parameters":%s}`,
			tool.Name, inert.String(tool.Description), cmp.Or(string(tool.Schema), "{}")))
	}
	return m.native("[" + strings.Join(definitions, ",") + "]")
}

func (m *meter) nativeCall(call toolcall.Call) int {
	return m.native(fmt.Sprintf(`{"name":%q,"arguments":%s}`, call.Name, call.Arguments))
}

// samples sums the tool listings at each level of detail, and then the calls, each alone.
func (m *meter) samples(samples []sample) (rows []row) {
	for _, detail := range []render.Detail{render.DetailFull, render.DetailBrief, render.DetailSignatures} {
		listings := row{label: "Tool listing, " + detail.String()}
		for _, s := range samples {
			listings.native += m.nativeTools(s.tools)
			for i, format := range formats {
				listing, _ := m.splitPrompt(renderer(s.tools, format, detail))
				listings.rendered[i] += m.count(listing)
			}
		}
		rows = append(rows, listings)
	}
	calls := row{label: "Calls"}
	for _, s := range samples {
		for _, call := range s.calls {
			calls.native += m.nativeCall(call)
			for i, format := range formats {
				calls.rendered[i] += m.count(m.text(renderer(s.tools, format, render.DetailFull).Calls(call)))
			}
		}
	}
	return append(rows, calls)
}

func (m *meter) rules(tools *toolcall.Toolset) row {
	rules := row{label: "Rules and example"}
	for i, format := range formats {
		_, fixed := m.splitPrompt(renderer(tools, format, render.DetailFull))
		rules.rendered[i] = m.count(fixed)
	}
	return rules
}

// conversation sums the input of every request: the first, and one after each step.
func (m *meter) conversation(tools *toolcall.Toolset, talk conversation) row {
	total := row{label: fmt.Sprintf("Input of a %d-step conversation", len(talk.Steps))}
	requests := len(talk.Steps) + 1
	total.native = requests * (m.nativeTools(tools) + m.count(talk.Task))
	for i, format := range formats {
		prompt := m.text(renderer(tools, format, render.DetailFull).Prompt(render.Choice{}))
		total.rendered[i] = requests * (m.count(prompt) + m.count(talk.Task))
	}
	for _, step := range talk.Steps {
		requests-- // those that repeat this step
		var (
			calls   []toolcall.Call
			results []render.Result
		)
		for _, answered := range step {
			calls, results = append(calls, answered.Call), append(results, render.Result{Name: answered.Name, Content: answered.Result})
			total.native += requests * (m.nativeCall(answered.Call) + m.count(answered.Result))
		}
		for i, format := range formats {
			r := renderer(tools, format, render.DetailFull)
			total.rendered[i] += requests * (m.count(m.text(r.Calls(calls...))) + m.count(r.Results(results...)))
		}
	}
	return total
}
