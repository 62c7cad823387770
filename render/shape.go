package render

import "github.com/toolcall/toolcall/internal/schema"

// A shape is a part of a type that can be long: the inside of an object or an
// array, a union's variants, or an enum. Nodes that refer to one definition
// share its shapes, which a signature then writes once, under a name.
type shape struct {
	kind     shapeKind
	property *schema.Property
	node     *schema.Node
	prefix   **schema.Node
	enum     *string
}

type shapeKind uint8

const (
	objectShape shapeKind = iota
	arrayShape
	variantsShape
	enumShape
)

// shapesOf returns the shapes of n's type, in the order in which they are written.
func shapesOf(n *schema.Node) []shape {
	if n == nil {
		return nil
	}
	var shapes []shape
	if n.Enumerated != 0 && len(n.Enum) > 0 {
		shapes = append(shapes, shape{kind: enumShape, enum: first(n.Enum)})
	}
	free := n.Types &^ n.Enumerated
	if free&schema.Array != 0 && (n.Items != nil || len(n.Prefix) > 0) {
		shapes = append(shapes, shape{kind: arrayShape, node: n.Items, prefix: first(n.Prefix)})
	}
	switch {
	case free&schema.Object == 0:
	case len(n.Properties) > 0:
		shapes = append(shapes, shape{kind: objectShape, property: n.Properties[0]})
	case n.Additional != nil:
		shapes = append(shapes, shape{kind: objectShape, node: n.Additional})
	}
	if len(n.Variants) > 0 {
		shapes = append(shapes, shape{kind: variantsShape, node: n})
	}
	return shapes
}

func first[T any](list []T) *T {
	if len(list) == 0 {
		return nil
	}
	return &list[0]
}

// inside returns the nodes that one of n's shapes holds.
func (s shape) inside(n *schema.Node) (nodes []*schema.Node) {
	switch s.kind {
	case objectShape:
		for _, p := range n.Properties {
			nodes = append(nodes, p.Node)
		}
		return append(nodes, n.Additional)
	case arrayShape:
		return append(append(nodes, n.Prefix...), n.Items)
	case variantsShape:
		return n.Variants
	}
	return nil
}

// countShapes says in how many places each shape under root is used.
func countShapes(root *schema.Node) map[shape]int {
	uses := make(map[shape]int)
	for queue := []*schema.Node{root}; len(queue) > 0; queue = queue[1:] {
		for _, s := range shapesOf(queue[0]) {
			if uses[s]++; uses[s] == 1 {
				queue = append(queue, s.inside(queue[0])...)
			}
		}
	}
	return uses
}
