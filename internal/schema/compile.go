package schema

import (
	"bytes"
	"encoding/binary"
	"fmt"

	"github.com/toolcall/toolcall/internal/jsontree"
)

// Merging allOf can take exponential work, so a schema gets a budget in
// proportion to its size. Ordinary schemas spend a small part of it.
const (
	baseSteps     = 10_000
	stepsPerByte  = 16
	stepsPerEntry = 12 // what a node, an outline or an enum's value costs
	maxChain      = 10_000
)

// Compile reads the JSON Schema of a tool's arguments. An empty or null source
// gives a nil Node.
func Compile(source []byte) (*Node, error) {
	if len(bytes.TrimSpace(source)) == 0 {
		return nil, nil
	}
	root, err := jsontree.Parse(source)
	if err != nil {
		return nil, fmt.Errorf("the schema is invalid JSON: %w", err)
	}
	if !root.Given() {
		return nil, nil
	}
	c := compiler{
		refs:      resolver{root: root},
		steps:     baseSteps + stepsPerByte*len(source),
		outlines:  make(map[*jsontree.Value]outline),
		resolving: make(map[*jsontree.Value]int),
		nodes:     make(map[string]*Node),
		objects:   make(map[string]*Node),
		arrays:    make(map[string]*Node),
	}
	node := c.node("", root)
	for i := 0; i < len(c.queue) && c.err == nil; i++ {
		c.fill(c.queue[i])
	}
	switch {
	case c.err != nil:
		return nil, c.err
	case node.Types&Object == 0:
		return nil, fmt.Errorf("the schema allows %v, but arguments are an object", node.Types)
	}
	// A copy, since a reference to the root keeps the types that it declares.
	arguments := *node
	arguments.Types = Object
	return &arguments, nil
}

// A compiler makes one Node for each distinct list of schemas that apply to a
// value. It works from a queue, so that recursive schemas end and long chains
// of references do not deepen the stack.
type compiler struct {
	refs      resolver
	steps     int
	err       error
	parameter string // the nearest property's name, for errors

	outlines  map[*jsontree.Value]outline
	resolving map[*jsontree.Value]int // each outline under way, with its depth
	loopsTo   int                     // the least depth that a cycle has reached

	nodes, objects, arrays map[string]*Node // by identity
	queue                  []unfilled
}

type unfilled struct {
	node      *Node
	parameter string
	schemas   []*jsontree.Value
}

// fail keeps the first error.
func (c *compiler) fail(err error) {
	if err == nil || c.err != nil {
		return
	}
	if c.err = err; c.parameter != "" {
		c.err = fmt.Errorf("parameter %.64q: %w", c.parameter, err)
	}
}

// spend reports whether the compiler may go on.
func (c *compiler) spend(steps int) bool {
	if c.steps -= steps; c.steps < 0 && c.err == nil {
		c.err = fmt.Errorf("the schema's references and combinators expand past the limit of %d steps for each of its bytes", stepsPerByte)
	}
	return c.err == nil
}

func (c *compiler) identity(schemas []*jsontree.Value) string {
	c.spend(len(schemas))
	var id []byte
	for _, schema := range schemas {
		id = binary.AppendUvarint(id, uint64(schema.Offset))
	}
	return string(id)
}

// node returns the Node for the values that all of schemas allow. It is filled later.
func (c *compiler) node(parameter string, schemas ...*jsontree.Value) *Node {
	if len(schemas) == 0 {
		return nil
	}
	id := c.identity(schemas)
	if c.nodes[id] == nil && c.spend(stepsPerEntry) {
		c.nodes[id] = new(Node)
		c.queue = append(c.queue, unfilled{c.nodes[id], parameter, schemas})
	}
	return c.nodes[id]
}

func (c *compiler) fill(job unfilled) {
	c.parameter = job.parameter
	o := c.intersect(outline{types: Any}, job.schemas)
	n := job.node
	if o.types&Object != 0 && len(o.object.parts) > 0 {
		*n = *c.shared(c.objects, o.object.parts, c.object)
		// The variants may declare more properties.
		n.Open = n.Open || !n.Closed && c.declareProperties(o.object.variants)
	}
	if o.types&Array != 0 && len(o.array.parts) > 0 {
		array := c.shared(c.arrays, o.array.parts, c.array)
		n.Prefix, n.Items = array.Prefix, array.Items
	}
	for _, variant := range c.join(o.object.variants, o.array.variants) {
		n.Variants = append(n.Variants, c.node(c.parameter, variant))
	}
	n.Types, n.Enumerated, n.enum = o.types, o.enumerated, o.enum
	if o.enum != nil {
		n.Enum = o.enum.minified
	}
	n.Description, n.Default = o.description, o.fallback
}

// shared builds a container's contents once, however many schemas refer to them.
func (c *compiler) shared(built map[string]*Node, parts []*jsontree.Value, build func([]*jsontree.Value) *Node) *Node {
	id := c.identity(parts)
	if built[id] == nil {
		built[id] = build(parts)
	}
	return built[id]
}

func (c *compiler) declareProperties(schemas []*jsontree.Value) bool {
	for _, schema := range schemas {
		o, _ := c.outline(schema)
		if len(o.object.variants) > 0 {
			return true
		}
		for _, part := range o.object.parts {
			if !c.spend(1) || part.Get("properties").Given() {
				return true
			}
		}
	}
	return false
}
