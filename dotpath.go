package toolcall

import (
	"bytes"
	"fmt"
	"strconv"

	"github.com/toolcall/toolcall/internal/args"
	"github.com/toolcall/toolcall/internal/scan"
	"github.com/toolcall/toolcall/internal/schema"
)

// A pathTree gathers keys such as items[0].id. They come in any order, so their
// values are written last.
type pathTree struct {
	keys  args.KeyTable // numbers the nodes; an array's keys are its indexes
	nodes []pathNode
	root  pathNode
}

type pathNode struct {
	id                int
	shape             pathShape
	value             keptValue
	children          int
	first, last, next int // children in input order, and the next sibling
}

type pathShape uint8

const (
	unset pathShape = iota
	leaf
	object
	array
)

const rootPath, noPath = -1, -2

func (t *pathTree) reset() {
	t.keys.Reset()
	t.nodes, t.root = t.nodes[:0], pathNode{id: rootPath, shape: object}
}

func (t *pathTree) node(id int) *pathNode {
	if id == rootPath {
		return &t.root
	}
	return &t.nodes[id]
}

func (t *pathTree) set(id int, v keptValue) {
	if id != noPath {
		t.nodes[id].value = v
	}
}

func (t *pathTree) child(parent int, key []byte) int {
	id := t.keys.Find(parent, key)
	if id >= 0 {
		return id
	}
	id = t.keys.Add(parent, key)
	t.nodes = append(t.nodes, pathNode{id: id})
	n := t.node(parent)
	if n.children++; n.children == 1 {
		n.first = id
	} else {
		t.nodes[n.last].next = id
	}
	n.last = id
	return id
}

// isKey reports whether a word's brackets, if it has any, are indexes.
func isKey(word []byte) bool {
	for rest := word; ; {
		i := scan.Word.Run(rest)
		if i == len(rest) {
			return true
		}
		digits := scan.Digit.Run(rest[i+1:])
		end := i + 1 + digits
		if len(rest) == len(word) && i == 0 || rest[i] != '[' || digits == 0 || end == len(rest) || rest[end] != ']' {
			return false
		}
		if rest = rest[end+1:]; len(rest) > 0 && rest[0] != '.' && rest[0] != '[' {
			return false
		}
	}
}

// nextName splits a path after its first name. A declared name that holds a dot stays whole.
func nextName(n *schema.Node, path []byte) (name, rest []byte) {
	first := 0
	for first < len(path) && path[first] != '.' && path[first] != '[' {
		first++
	}
	if n != nil && len(n.Properties) > 0 {
		for end := min(len(path), scan.MaxName); end > first; end-- {
			if (end == len(path) || path[end] == '.' || path[end] == '[') && n.Property(path[:end]) != nil {
				return path[:end], path[end:]
			}
		}
	}
	return path[:first], path[first:]
}

// startKey picks the target for the value of a key=value pair.
func (p *Parser) startKey(key []byte) {
	b, w := &p.call.args, &p.call.words
	if _, rest := nextName(b.Root(), key); len(rest) > 0 {
		w.target = toPath
		w.path, w.node = p.addPath(key)
		return
	}
	b.Key(key)
	w.target, w.node = toBuilder, b.Root().Member(key)
}

// addPath returns the node for a path's value, and the value's schema.
func (p *Parser) addPath(path []byte) (int, *schema.Node) {
	t := &p.call.words.paths
	id, node := rootPath, p.call.args.Root()
	for rest, depth := path, 1; len(rest) > 0; depth++ {
		if depth > p.maxDepth {
			p.call.args.FailTooDeep()
			return noPath, nil
		}
		var name []byte
		shape, parent := object, t.node(id)
		if rest[0] == '[' && depth > 1 {
			name, rest, _ = bytes.Cut(rest[1:], []byte("]"))
			shape = array
		} else {
			if depth > 1 {
				rest = rest[1:]
			}
			if name, rest = nextName(node, rest); depth > 1 && isIndex(name, node, parent.shape) {
				shape = array
			}
		}
		switch {
		case len(name) == 0:
			return p.failPath(args.Syntax, path, "The key %s has an empty part. Write a path as a.b[0].c, or give the arguments as one JSON object.")
		case parent.shape == leaf:
			return p.failPath(args.Duplicate, path, "The key %s leads through a value that is already set. Give each value once.")
		case parent.shape != unset && parent.shape != shape:
			return p.failPath(args.Invalid, path, "The key %s treats one value as both a list and an object. Use one of the two.")
		}
		if parent.shape = shape; shape == object {
			node = node.Member(name)
		} else {
			for len(name) > 1 && name[0] == '0' {
				name = name[1:]
			}
			index, _ := strconv.ParseUint(string(name), 10, 31) // too large is the largest
			node = node.Item(int(index))
		}
		id = t.child(id, name)
	}
	if t.nodes[id].shape != unset {
		return p.failPath(args.Duplicate, path, "The key %s is given twice. Give it once.")
	}
	t.nodes[id].shape = leaf
	return id, node
}

// isIndex reports whether a name after a dot indexes an array.
func isIndex(name []byte, n *schema.Node, parent pathShape) bool {
	if len(name) == 0 || !scan.Digit.All(name) {
		return false
	}
	switch n.Allowed() & (schema.Array | schema.Object) {
	case schema.Array:
		return true
	case schema.Object:
		return false
	}
	return parent == array || parent == unset && string(name) == "0"
}

func (p *Parser) failPath(code args.Code, path []byte, message string) (int, *schema.Node) {
	if b := &p.call.args; b.Outranks(code) {
		b.Fail(code, string(path), fmt.Sprintf(message, args.Quote(path)))
	}
	return noPath, nil
}

// writePaths writes the members of an object in the tree.
func (p *Parser) writePaths(n *pathNode) {
	t := &p.call.words.paths
	for i, id := 0, n.first; i < n.children; i, id = i+1, t.nodes[id].next {
		p.call.args.Key(t.keys.Key(id))
		p.writePath(&t.nodes[id])
	}
}

func (p *Parser) writePath(n *pathNode) {
	b, t := &p.call.args, &p.call.words.paths
	switch n.shape {
	case leaf:
		p.writeKept(n.value)
	case object:
		b.BeginObject()
		p.writePaths(n)
		b.End()
	case array:
		b.BeginArray()
		for i := range n.children {
			var digits [20]byte
			id := t.keys.Find(n.id, strconv.AppendInt(digits[:0], int64(i), 10))
			if id < 0 {
				b.FailGap(i)
				break
			}
			p.writePath(&t.nodes[id])
		}
		b.End()
	}
}
