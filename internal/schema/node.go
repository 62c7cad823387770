// Package schema compiles tool definitions into the little that decides an
// argument's type, and finds a tool by a name that a model wrote.
package schema

// Types is a set of JSON types.
type Types uint8

// The JSON types. A set that holds Number holds Integer too.
const (
	Null Types = 1 << iota
	Boolean
	Integer
	Number
	String
	Array
	Object

	Any = Null | Boolean | Integer | Number | String | Array | Object
)

// A Node is a compiled schema, with references and combinators resolved. Nodes
// may form cycles. A nil *Node allows anything, and its methods work.
type Node struct {
	// Types is empty for the schema false.
	Types Types
	// Enumerated holds the types whose values must be among Enum.
	Enumerated Types
	// Enum holds the values of enum and const as minified JSON, in order.
	Enum []string

	// Properties is in declared order, followed by names that are only required.
	Properties []*Property
	// Required is in the order of the required keyword.
	Required []*Property
	// Lists says that the schema has a properties keyword, even an empty one.
	Lists bool
	// Additional is the schema of undeclared properties.
	Additional *Node
	// Closed says that additionalProperties is false; Open, that the schema
	// expressly allows undeclared properties.
	Closed, Open bool

	// Prefix holds the schemas of an array's first items, and Items that of the rest.
	Prefix []*Node
	Items  *Node

	// Description and Default (minified JSON) serve prompts alone.
	Description, Default string

	// Variants holds a union's branches where several are objects, or several are
	// arrays. Their contents go unchecked, so they too serve prompts alone.
	Variants []*Node

	byName map[string]*Property
	enum   *enumSet
}

// A Property is a declared member of an object.
type Property struct {
	Name     string
	Node     *Node
	Index    int // in Node.Properties
	Required bool
}

// Allowed returns the types that a value may have.
func (n *Node) Allowed() Types {
	if n == nil {
		return Any
	}
	return n.Types
}

// Property returns the declared property of that name, or nil.
func (n *Node) Property(name []byte) *Property {
	if n == nil {
		return nil
	}
	// Comparing a few names is faster than hashing one.
	if len(n.Properties) <= 8 {
		for _, p := range n.Properties {
			if p.Name == string(name) {
				return p
			}
		}
		return nil
	}
	return n.byName[string(name)]
}

// Member returns the schema of an object's member, declared or not.
func (n *Node) Member(name []byte) *Node {
	if p := n.Property(name); p != nil {
		return p.Node
	} else if n == nil {
		return nil
	}
	return n.Additional
}

// Item returns the schema of an array's item i.
func (n *Node) Item(i int) *Node {
	switch {
	case n == nil:
		return nil
	case i < len(n.Prefix):
		return n.Prefix[i]
	}
	return n.Items
}

// Positional returns the parameters that positional values fill, in order.
func (n *Node) Positional() []*Property {
	switch {
	case n == nil:
		return nil
	case len(n.Required) > 0:
		return n.Required
	}
	return n.Properties
}

// Variadic reports whether, as the last positional parameter, n takes all the
// values that are left.
func (n *Node) Variadic() bool {
	return n.Allowed()&^Null == Array
}
