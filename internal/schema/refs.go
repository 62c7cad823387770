package schema

import (
	"fmt"
	"net/url"
	"strconv"
	"strings"

	"github.com/toolcall/toolcall/internal/jsontree"
)

// A resolver follows references within one schema.
type resolver struct {
	root *jsontree.Value
	// named holds what a reference may name other than by a pointer from the
	// root. A name that two different schemas claim maps to nil.
	named map[string]*jsontree.Value
}

func (r *resolver) find(ref *jsontree.Value) (*jsontree.Value, error) {
	if ref.Kind() != jsontree.String {
		return nil, fmt.Errorf(`"$ref" is %v, not a string`, ref.Kind())
	}
	base, fragment, _ := strings.Cut(ref.Text(), "#")
	from := r.root
	if base != "" {
		if from = r.lookUp(base); from == nil {
			return nil, fmt.Errorf("$ref %.200q is outside the schema: copy its target into $defs", ref.Text())
		}
	}
	if decoded, err := url.PathUnescape(fragment); err == nil {
		fragment = decoded
	}
	target := follow(from, fragment)
	if target == nil {
		target = r.lookUp("#" + fragment)
	}
	if target == nil {
		return nil, fmt.Errorf("$ref %.200q points to nothing", ref.Text())
	}
	return target, nil
}

// follow returns the value at a JSON pointer, or nil.
func follow(v *jsontree.Value, pointer string) *jsontree.Value {
	if pointer == "" || pointer == "/" {
		return v
	}
	if pointer[0] != '/' {
		return nil
	}
	for _, step := range strings.Split(pointer[1:], "/") {
		if i, err := strconv.Atoi(step); err == nil && v.Kind() == jsontree.Array && i >= 0 && i < len(v.Children()) {
			v = v.Children()[i]
		} else {
			v = v.Get(strings.ReplaceAll(strings.ReplaceAll(step, "~1", "/"), "~0", "~"))
		}
	}
	return v
}

func (r *resolver) lookUp(name string) *jsontree.Value {
	if r.named == nil {
		r.named = make(map[string]*jsontree.Value)
		r.index(r.root)
	}
	return r.named[name]
}

// index finds ids and anchors, and the definitions of a schema that was pasted
// into another without its references being rewritten.
func (r *resolver) index(v *jsontree.Value) {
	if id := v.Get("$id").Text(); id != "" {
		r.name(strings.TrimSuffix(id, "#"), v)
	}
	if anchor := v.Get("$anchor").Text(); anchor != "" {
		r.name("#"+anchor, v)
	}
	for _, child := range v.Children() {
		if v.Key == "$defs" || v.Key == "definitions" {
			r.name("#/"+v.Key+"/"+child.Key, child)
		}
		r.index(child)
	}
}

func (r *resolver) name(name string, v *jsontree.Value) {
	if earlier, taken := r.named[name]; taken && !earlier.Is(v.Raw) {
		v = nil
	}
	r.named[name] = v
}
