package render

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/toolcall/toolcall/internal/inert"
	"github.com/toolcall/toolcall/internal/jsontree"
	"github.com/toolcall/toolcall/internal/schema"
)

// An example is given up past this many values or bytes, as for a schema that requires itself.
const (
	maxSampleValues = 64
	maxSampleBytes  = 2048
)

// example writes a call of the tool that shows the most of the format in the least room.
func (r *Renderer) example() string {
	type candidate struct {
		name, arguments string
		shows           int
	}
	var candidates []candidate
	for _, tool := range r.tools.Tools() {
		parameters := sampleParameters(tool.Root)
		s := sampler{left: maxSampleValues}
		if arguments := s.object(parameters); s.left >= 0 && len(arguments) <= maxSampleBytes {
			shows := min(len(parameters), 2)
			if shows == 2 && !parameters[len(parameters)-1].Required {
				shows++ // a pair after a positional value
			}
			if strings.Contains(arguments, " ") {
				shows++ // quotes
			}
			candidates = append(candidates, candidate{tool.Name, arguments, shows})
		}
	}
	slices.SortStableFunc(candidates, func(a, b candidate) int {
		return cmp.Or(b.shows-a.shows, len(a.arguments)-len(b.arguments))
	})
	for _, c := range candidates {
		if arguments, err := jsontree.Parse([]byte(c.arguments)); err == nil {
			if call := r.spellExample(c.name, arguments); r.readsBack(call, c.name, arguments) {
				return r.wrap(call)
			}
		}
	}
	// No tool has a short valid call, so the shape is shown quoted, where it does not run.
	arguments, _ := jsontree.Parse([]byte(`{"name":"value"}`))
	return "````text\n" + r.wrap(r.spell("TOOL", arguments)) + "\n````"
}

// spellExample names optional arguments, as the rules ask, even where it need not.
func (r *Renderer) spellExample(name string, arguments *jsontree.Value) string {
	writer := *r
	if root := r.declared(name).Root; root != nil && len(root.Required) == 0 {
		writer.opts.KeepKeys = true
	}
	return writer.spell(name, arguments)
}

// sampleParameters returns the required parameters and the first optional scalar.
func sampleParameters(root *schema.Node) []*schema.Property {
	if root == nil {
		return nil
	}
	for _, p := range root.Properties {
		if !p.Required && p.Node.Allowed()&(schema.String|schema.Integer|schema.Boolean) != 0 {
			return append(slices.Clone(root.Required), p)
		}
	}
	return root.Required
}

// A sampler makes up JSON that fits a schema.
type sampler struct{ left, numbers int }

func (s *sampler) value(name string, n *schema.Node) string {
	if s.left--; s.left < 0 {
		return "null"
	}
	types := n.Allowed()
	switch {
	case n != nil && n.Enumerated&^schema.Null != 0 && len(n.Enum) > 0:
		return n.Enum[0][:min(len(n.Enum[0]), maxSampleBytes)]
	case types&schema.String != 0:
		return inert.String("some " + strings.ReplaceAll(name, "_", " "))
	case types&schema.Integer != 0:
		s.numbers++
		return strconv.Itoa(s.numbers)
	case types&schema.Boolean != 0:
		return "true"
	case len(n.Variants) > 0:
		return s.value(name, n.Variants[0])
	case types&schema.Array != 0:
		return s.array(name, n)
	case types&schema.Object != 0:
		return s.object(n.Required)
	}
	return "null"
}

func (s *sampler) array(name string, n *schema.Node) string {
	var items []string
	// Once half the room is used, arrays are left empty, which ends a recursive one.
	for i := 0; i < max(len(n.Prefix), 1) && n.Item(i).Allowed() != 0 && s.left > maxSampleValues/2; i++ {
		items = append(items, s.value(name, n.Item(i)))
	}
	return "[" + strings.Join(items, ",") + "]"
}

func (s *sampler) object(properties []*schema.Property) string {
	var members []string
	for i := 0; i < len(properties) && s.left >= 0; i++ {
		members = append(members, inert.String(properties[i].Name)+":"+s.value(properties[i].Name, properties[i].Node))
	}
	return "{" + strings.Join(members, ",") + "}"
}
