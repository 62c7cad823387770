package schema

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// sketch spells a node on one line: "!" marks an enumerated type, "#2" the
// second required property, "*" the undeclared ones, and parentheses a variant.
func sketch(n *Node, above ...*Node) string {
	if slices.Contains(above, n) {
		return "cycle"
	}
	above = append(above, n)
	switch n.Allowed() {
	case Any:
		return "any"
	case 0:
		return "never"
	}
	var types []string
	for i, name := range []string{"null", "boolean", "integer", "number", "string", "array", "object"} {
		if n.Enumerated&(1<<i) != 0 {
			name += "!"
		}
		if n.Types&(1<<i) != 0 {
			types = append(types, name)
		}
	}
	out := strings.Join(types, "|") + sketchContents(n, above)
	for _, note := range []struct {
		applies bool
		text    string
	}{
		{n.Open, "open"}, {n.Closed, "closed"}, {n.Enum != nil, "=" + strings.Join(n.Enum, ",")},
		{n.Description != "", "'" + n.Description + "'"}, {n.Default != "", "default " + n.Default},
	} {
		if note.applies {
			out += " " + note.text
		}
	}
	for _, variant := range n.Variants {
		out += " (" + sketch(variant, above...) + ")"
	}
	return out
}

func sketchContents(n *Node, above []*Node) string {
	var inside []string
	for _, p := range n.Properties {
		mark := "?"
		if p.Required {
			mark = fmt.Sprint("#", slices.Index(n.Required, p)+1)
		}
		inside = append(inside, p.Name+mark+":"+sketch(p.Node, above...))
	}
	for _, item := range n.Prefix {
		inside = append(inside, sketch(item, above...))
	}
	for _, rest := range []*Node{n.Additional, n.Items} {
		if rest != nil {
			inside = append(inside, "*:"+sketch(rest, above...))
		}
	}
	switch {
	case n.Lists:
		return "{" + strings.Join(inside, " ") + "}"
	case inside != nil:
		return "[" + strings.Join(inside, " ") + "]"
	}
	return ""
}

func TestCompile(t *testing.T) {
	data, err := os.ReadFile("testdata/compile.json")
	if err != nil {
		t.Fatal(err)
	}
	type outcome struct{ Want, Error string }
	var cases []struct {
		Name   string
		Schema json.RawMessage
		outcome
	}
	if err := json.Unmarshal(data, &cases); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		t.Run(c.Name, func(t *testing.T) {
			var got outcome
			if node, err := Compile(c.Schema); err != nil {
				got.Error = err.Error()
			} else {
				got.Want = sketch(node)
			}
			if diff := cmp.Diff(c.outcome, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

// chain defines d0 to dN, each by link with NEXT standing for a reference to the next.
func chain(n int, link, last string) []byte {
	var out strings.Builder
	out.WriteString(`{"properties":{"p":{"$ref":"#/$defs/d0"}},"$defs":{`)
	for i := range n {
		next := fmt.Sprintf(`{"$ref":"#/$defs/d%d"}`, i+1)
		fmt.Fprintf(&out, `"d%d":%s,`, i, strings.NewReplacer("NEXT", next, "INDEX", fmt.Sprint(i)).Replace(link))
	}
	fmt.Fprintf(&out, `"d%d":%s}}`, n, last)
	return []byte(out.String())
}

func TestCompileIsLinearOrRefuses(t *testing.T) {
	const text = `{"type":"string"}`
	for name, c := range map[string]struct {
		build   func(n int) []byte
		refusal string
	}{
		"doubling properties": {build: func(n int) []byte { return chain(n, `{"properties":{"a":NEXT,"b":NEXT}}`, text) }},
		"doubling allOf":      {build: func(n int) []byte { return chain(n, `{"allOf":[NEXT,NEXT]}`, `{"properties":{"a":true}}`) }},
		"doubling anyOf":      {build: func(n int) []byte { return chain(n, `{"anyOf":[NEXT,NEXT]}`, `{"enum":["a",{}]}`) }},
		"deep": {build: func(n int) []byte {
			return []byte(strings.Repeat(`{"properties":{"a":`, n) + text + strings.Repeat("}}", n))
		}},
		"doubling in a cycle": {func(n int) []byte { return chain(n, `{"anyOf":[NEXT,NEXT]}`, `{"$ref":"#/$defs/d0"}`) }, "steps for each of its bytes"},
		"growing enum":        {func(n int) []byte { return chain(n, `{"anyOf":[{"const":INDEX},NEXT]}`, text) }, "steps for each of its bytes"},
		"long chain":          {func(n int) []byte { return chain(n*20, `NEXT`, text) }, "chain past the limit"},
		"too deep": {func(n int) []byte {
			return []byte(strings.Repeat(`{"items":`, n*20) + text + strings.Repeat("}", n*20))
		}, "exceeded max depth"},
	} {
		t.Run(name, func(t *testing.T) {
			small, large := c.build(200), c.build(2000)
			_, err := Compile(large)
			if (err != nil) != (c.refusal != "") || err != nil && !strings.Contains(err.Error(), c.refusal) {
				t.Fatalf("got error %v, want %q", err, c.refusal)
			}
			allocations := func(source []byte) float64 {
				return testing.AllocsPerRun(1, func() { _, _ = Compile(source) })
			}
			if few, many := allocations(small), allocations(large); err == nil && many > 12*few {
				t.Errorf("10 times the schema took %.0f allocations, from %.0f", many, few)
			}
		})
	}
}
