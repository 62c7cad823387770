package schema

import (
	"fmt"

	"github.com/toolcall/toolcall/internal/jsontree"
)

// object merges the keywords about properties. A name that any part declares is
// declared, even beside another part's additionalProperties: false, since
// generators write intersections that way.
func (c *compiler) object(parts []*jsontree.Value) *Node {
	n := &Node{byName: make(map[string]*Property)}
	var (
		schemas    = make(map[string][]*jsontree.Value)
		additional []*jsontree.Value
	)
	for _, part := range parts {
		properties := part.Get("properties")
		if properties.Kind() != jsontree.Object && !isBlank(properties) {
			c.fail(fmt.Errorf(`"properties" is %v, not an object`, properties.Kind()))
			return n
		}
		n.Lists = n.Lists || properties.Given()
		for _, member := range properties.Children() {
			if c.spend(1+len(member.Key)/16) && properties.Get(member.Key) == member {
				n.declare(member.Key)
				schemas[member.Key] = append(schemas[member.Key], member)
			}
		}
		if rest := n.readUndeclared(part); rest != nil {
			additional = append(additional, rest)
		}
	}
	for _, part := range parts {
		for _, name := range c.required(part) {
			if p := n.declare(name); !p.Required {
				p.Required = true
				n.Required = append(n.Required, p)
			}
		}
	}

	n.Open = n.Open && !n.Closed
	n.Additional = c.node(c.parameter, additional...)
	for _, p := range n.Properties {
		if p.Node = c.node(p.Name, schemas[p.Name]...); p.Node == nil {
			p.Node = n.Additional
		}
	}
	if n.Closed {
		n.Additional = new(Node)
	}
	return n
}

func (n *Node) declare(name string) *Property {
	if n.byName[name] == nil {
		n.byName[name] = &Property{Name: name, Index: len(n.Properties)}
		n.Properties = append(n.Properties, n.byName[name])
	}
	return n.byName[name]
}

// readUndeclared notes whether part allows undeclared properties, and returns
// their schema if it has one.
func (n *Node) readUndeclared(part *jsontree.Value) *jsontree.Value {
	additional := part.First("additionalProperties", "additional_properties")
	patterns := part.Get("patternProperties").Children()
	switch {
	case len(patterns) > 0:
		// Patterns are not matched, so a key's schema is known only if there is no other.
		n.Open = true
		if len(patterns) == 1 && additional.Is("false") {
			return patterns[0]
		}
	case additional.Is("false"):
		n.Closed = true
	case additional != nil:
		n.Open = true
		return additional
	}
	return nil
}

// required returns the names that part requires, by its list or by the
// "required": true that draft 3 puts on a property.
func (c *compiler) required(part *jsontree.Value) []string {
	var names []string
	switch keyword := part.Get("required"); keyword.Kind() {
	case jsontree.Boolean:
	case jsontree.String:
		names = append(names, keyword.Text())
	default:
		for _, name := range c.list(part, "required") {
			if name.Kind() != jsontree.String {
				c.fail(fmt.Errorf(`"required" holds %v, not a name`, name.Kind()))
			}
			c.spend(len(name.Raw) / 16)
			names = append(names, name.Text())
		}
	}
	for _, member := range part.Get("properties").Children() {
		if member.Get("required").Is("true") {
			names = append(names, member.Key)
		}
	}
	return names
}

// array merges the keywords about items.
func (c *compiler) array(parts []*jsontree.Value) *Node {
	length := 0
	for _, part := range parts {
		prefix, _ := c.items(part)
		length = max(length, len(prefix))
	}
	if !c.spend(length * len(parts)) {
		return new(Node)
	}
	// The last place stands for all the items after the prefix.
	places := make([][]*jsontree.Value, length+1)
	for _, part := range parts {
		prefix, rest := c.items(part)
		for i := range places {
			if i < len(prefix) {
				places[i] = append(places[i], prefix[i])
			} else if rest != nil {
				places[i] = append(places[i], rest)
			}
		}
	}
	n := &Node{Items: c.node(c.parameter, places[length]...)}
	for _, schemas := range places[:length] {
		n.Prefix = append(n.Prefix, c.node(c.parameter, schemas...))
	}
	return n
}

func (c *compiler) items(part *jsontree.Value) (prefix []*jsontree.Value, rest *jsontree.Value) {
	if items := part.Get("items"); items.Kind() == jsontree.Array { // a tuple, before draft 2020-12
		return items.Children(), part.First("additionalItems")
	}
	return c.list(part, "prefixItems"), part.First("items")
}
