package schema

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/toolcall/toolcall/internal/jsontree"
)

// An outline is what a schema says of a value itself, with references and
// combinators resolved, before any property or item is looked at.
type outline struct {
	types, enumerated Types
	enum              *enumSet
	object, array     contents
	description       string
	fallback          string // the default
}

// contents says which schemas describe the inside of an object, or of an array.
type contents struct {
	parts    []*jsontree.Value // all of these apply
	variants []*jsontree.Value // one of these applies, unchecked
}

// outline resolves a schema. It reports false for one that is being resolved
// further up, which adds nothing to itself and so is left out.
func (c *compiler) outline(schema *jsontree.Value) (outline, bool) {
	if done, ok := c.outlines[schema]; ok {
		return done, true
	}
	if depth, ok := c.resolving[schema]; ok {
		c.loopsTo = min(c.loopsTo, depth)
		return outline{}, false
	}
	depth := len(c.resolving)
	if depth > maxChain {
		c.fail(fmt.Errorf("references and combinators chain past the limit of %d", maxChain))
	}
	if !c.spend(stepsPerEntry) {
		return outline{}, false
	}

	outer := c.loopsTo
	c.resolving[schema], c.loopsTo = depth, depth
	o, counts := c.resolve(schema)
	delete(c.resolving, schema)
	// An outline that left out a schema further up holds only beneath that one.
	if c.loopsTo == depth {
		c.outlines[schema], counts = o, true
	}
	c.loopsTo = min(c.loopsTo, outer)
	return o, counts
}

func (c *compiler) resolve(schema *jsontree.Value) (o outline, counts bool) {
	switch schema.Kind() {
	case jsontree.Object:
	case jsontree.String: // "path": "string"
		types, err := namedType(schema.Text())
		c.fail(err)
		return outline{types: types}, true
	default:
		if schema.Is("false") {
			return outline{}, true
		}
		if !schema.Is("true") && !isBlank(schema) {
			c.fail(fmt.Errorf("the schema is %v, not an object", schema.Kind()))
		}
		return outline{types: Any}, true
	}

	o, counts = c.own(schema), true
	if ref := schema.Get("$ref"); ref.Given() {
		var referred outline
		c.spend(len(ref.Raw) / 16)
		target, err := c.refs.find(ref)
		c.fail(err)
		// A reference is left out with its target, siblings and all: they only narrow it.
		if referred, counts = c.outline(target); counts {
			o = c.both(o, referred)
		}
	}
	o = c.intersect(o, c.list(schema, "allOf"))
	for _, keyword := range [...]string{"anyOf", "any_of", "oneOf"} {
		if union, ok := c.union(c.list(schema, keyword)); ok {
			o = c.both(o, union)
		}
	}
	if schema.Get("nullable").Is("true") {
		o.types |= Null
		o.enumerated &^= Null
	}
	return o, counts
}

// own reads the keywords that refer to no other schema.
func (c *compiler) own(schema *jsontree.Value) outline {
	types, err := declaredTypes(schema.Get("type"))
	c.fail(err)
	o := outline{types: types}
	if constant := schema.Get("const"); constant != nil {
		o = enumOf([]*jsontree.Value{constant}, types)
	} else if values := c.list(schema, "enum"); len(values) > 0 && c.spend(len(schema.Get("enum").Raw)) {
		o = enumOf(values, types)
	}
	o.description, o.fallback = schema.Get("description").Text(), schema.Get("default").Minified()
	c.spend(len(o.fallback) + len(o.description)/16)
	if schema.First("properties", "required", "additionalProperties", "additional_properties", "patternProperties") != nil {
		o.object.parts = []*jsontree.Value{schema}
	}
	if schema.First("items", "prefixItems") != nil {
		o.array.parts = []*jsontree.Value{schema}
	}
	return o
}

// list returns the items of a keyword that takes an array.
func (c *compiler) list(schema *jsontree.Value, keyword string) []*jsontree.Value {
	v := schema.Get(keyword)
	if v.Kind() != jsontree.Array && !isBlank(v) {
		c.fail(fmt.Errorf("%q is %v, not an array", keyword, v.Kind()))
		return nil
	}
	c.spend(len(v.Children()))
	return v.Children()
}

// isBlank reports whether v is absent, null or an empty container. Go writes an
// empty list as null, PHP an empty object as [], and Lua an empty list as {}.
func isBlank(v *jsontree.Value) bool {
	return !v.Given() || v.Kind() >= jsontree.Array && len(v.Children()) == 0
}

// intersect narrows o by each of schemas.
func (c *compiler) intersect(o outline, schemas []*jsontree.Value) outline {
	var objects, arrays []*jsontree.Value
	for _, schema := range schemas {
		if next, ok := c.outline(schema); ok && c.spend(len(next.object.parts)+len(next.array.parts)) {
			// Parts are joined once, at the end, to keep a long allOf linear.
			objects, arrays = append(objects, next.object.parts...), append(arrays, next.array.parts...)
			next.object.parts, next.array.parts = nil, nil
			o = c.both(o, next)
		}
	}
	o.object.parts, o.array.parts = c.join(o.object.parts, objects), c.join(o.array.parts, arrays)
	return o
}

// both is the outline of the values that a and b allow. Annotations are a's first.
func (c *compiler) both(a, b outline) outline {
	o := outline{
		types:       a.types & b.types,
		enum:        cmp.Or(a.enum, b.enum),
		object:      c.merge(a.object, b.object),
		array:       c.merge(a.array, b.array),
		description: cmp.Or(a.description, b.description),
		fallback:    cmp.Or(a.fallback, b.fallback),
	}
	o.enumerated = (a.enumerated | b.enumerated) & o.types
	if o.enum == nil || (a.enum == b.enum || a.enum == nil || b.enum == nil) && o.enum.types&^family(o.types) == 0 {
		return o
	}
	o.enum = newEnumSet()
	for _, set := range [...]*enumSet{a.enum, b.enum} {
		for i := 0; set != nil && i < len(set.values) && c.spend(stepsPerEntry+len(set.minified[i])); i++ {
			if v := set.values[i]; a.allows(v) && b.allows(v) {
				o.enum.add(v)
			}
		}
	}
	o.types &^= o.enumerated &^ family(o.enum.types)
	o.enumerated &= o.types
	return o
}

func (o outline) allows(v *jsontree.Value) bool {
	t := TypeOf(v)
	return o.types&t != 0 && (o.enumerated&t == 0 || o.enum.canonical[v.Canonical()])
}

func (c *compiler) merge(a, b contents) contents {
	return contents{c.join(a.parts, b.parts), c.join(a.variants, b.variants)}
}

// join returns the distinct schemas of a and b, and changes neither.
func (c *compiler) join(a, b []*jsontree.Value) []*jsontree.Value {
	if len(b) == 0 || !c.spend(len(a)+len(b)) {
		return a
	}
	seen := make(map[*jsontree.Value]bool)
	return slices.DeleteFunc(slices.Concat(a, b), func(v *jsontree.Value) bool {
		repeated := seen[v]
		seen[v] = true
		return repeated
	})
}

// union is the outline of the values that any branch allows. It reports false
// if no branch counts.
func (c *compiler) union(schemas []*jsontree.Value) (outline, bool) {
	var (
		o               outline
		free            Types
		enums           []*enumSet
		objects, arrays branches
		counted, values int
	)
	for _, schema := range schemas {
		branch, ok := c.outline(schema)
		if !ok {
			continue
		}
		counted++
		o.types |= branch.types
		free |= branch.types &^ branch.enumerated
		if branch.enum != nil {
			enums = append(enums, branch.enum)
		}
		if branch.types&Object != 0 {
			objects.add(schema, branch.object)
		}
		if branch.types&Array != 0 {
			arrays.add(schema, branch.array)
		}
		if branch.types != Null {
			values++
			o.description, o.fallback = branch.description, branch.fallback
		}
	}
	if values > 1 { // one branch's words do not describe the others
		o.description, o.fallback = "", ""
	}
	o.enumerated, o.enum = o.types&^free, c.pool(enums)
	o.object, o.array = objects.contents(), arrays.contents()
	return o, counted > 0
}

func (c *compiler) pool(sets []*enumSet) *enumSet {
	switch len(sets) {
	case 0:
		return nil
	case 1:
		return sets[0]
	}
	pooled := newEnumSet()
	for _, set := range sets {
		for i := 0; i < len(set.values) && c.spend(stepsPerEntry+len(set.minified[i])); i++ {
			pooled.add(set.values[i])
		}
	}
	return pooled
}

// branches gathers those branches of a union that allow one kind of container.
type branches struct {
	schemas []*jsontree.Value
	last    contents
}

func (b *branches) add(schema *jsontree.Value, inside contents) {
	b.schemas, b.last = append(b.schemas, schema), inside
}

func (b *branches) contents() contents {
	if len(b.schemas) > 1 {
		return contents{variants: b.schemas}
	}
	return b.last
}
