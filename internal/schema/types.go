package schema

import (
	"fmt"
	"strings"

	"github.com/toolcall/toolcall/internal/jsontree"
)

const numeric = Integer | Number

// String names the types for an error message, such as "an integer or null".
func (t Types) String() string {
	switch {
	case t == 0:
		return "nothing"
	case t == Any:
		return "any value"
	case t&Number != 0:
		t &^= Integer
	}
	var names []string
	for _, each := range [...]struct {
		bit  Types
		name string
	}{
		{String, "a string"}, {Integer, "an integer"}, {Number, "a number"}, {Boolean, "a boolean"},
		{Array, "an array"}, {Object, "an object"}, {Null, "null"},
	} {
		if t&each.bit != 0 {
			names = append(names, each.name)
		}
	}
	if last := len(names) - 1; last > 0 {
		return strings.Join(names[:last], ", ") + " or " + names[last]
	}
	return strings.Join(names, "")
}

// TypeOf returns the one type of a value. A number is an Integer if it is spelled as one.
func TypeOf(v *jsontree.Value) Types {
	if v.Kind() == jsontree.Number && !strings.ContainsAny(v.Raw, ".eE") {
		return Integer
	}
	return [...]Types{
		jsontree.Null: Null, jsontree.Boolean: Boolean, jsontree.Number: Number,
		jsontree.String: String, jsontree.Array: Array, jsontree.Object: Object,
	}[v.Kind()]
}

// declaredTypes reads the value of a type keyword.
func declaredTypes(keyword *jsontree.Value) (Types, error) {
	switch keyword.Kind() {
	case jsontree.Absent, jsontree.Null:
		return Any, nil
	case jsontree.String:
		return namedType(keyword.Text())
	case jsontree.Array:
		var types Types
		for _, name := range keyword.Children() {
			if name.Kind() == jsontree.Null { // YAML's reading of [string, null]
				types |= Null
				continue
			}
			named, err := declaredTypes(name)
			if err != nil {
				return 0, err
			}
			types |= named
		}
		if types == 0 {
			return Any, nil
		}
		return types, nil
	}
	return 0, fmt.Errorf(`"type" is %v, not a name or a list of names`, keyword.Kind())
}

// namedType also knows Gemini's upper case, and the Python names of hand-written schemas.
func namedType(name string) (Types, error) {
	switch strings.ToLower(strings.TrimSpace(name)) {
	case "null", "none":
		return Null, nil
	case "boolean", "bool":
		return Boolean, nil
	case "integer", "int":
		return Integer, nil
	case "number", "float", "double":
		return numeric, nil
	case "string", "str":
		return String, nil
	case "array", "list", "tuple":
		return Array, nil
	case "object", "dict":
		return Object, nil
	case "", "any", "type_unspecified":
		return Any, nil
	}
	return 0, fmt.Errorf("unknown type %.64q: use string, integer, number, boolean, array, object or null", name)
}
