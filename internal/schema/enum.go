package schema

import (
	"strings"

	"github.com/toolcall/toolcall/internal/jsontree"
)

// An enumSet is an indexed list of distinct values. Nodes share it, so it does
// not change once it is built.
type enumSet struct {
	values   []*jsontree.Value
	minified []string
	types    Types

	texts     map[string]string    // each string, under itself
	folded    map[string]enumMatch // each string, under its folded text
	spellings map[string]bool      // each other value, minified
	canonical map[string]bool      // every value
}

type enumMatch struct {
	text   string
	unique bool
}

func newEnumSet() *enumSet {
	return &enumSet{
		texts: map[string]string{}, folded: map[string]enumMatch{},
		spellings: map[string]bool{}, canonical: map[string]bool{},
	}
}

func (e *enumSet) add(v *jsontree.Value) {
	canonical, minified := v.Canonical(), v.Minified()
	if e.canonical[canonical] {
		return
	}
	e.canonical[canonical] = true
	e.values, e.minified = append(e.values, v), append(e.minified, minified)
	if e.types |= TypeOf(v); e.types&Number != 0 {
		e.types |= Integer
	}
	if v.Kind() != jsontree.String {
		e.spellings[minified] = true
		return
	}
	text := v.Text()
	e.texts[text] = text
	_, taken := e.folded[foldValue(text)]
	e.folded[foldValue(text)] = enumMatch{text, !taken}
}

func foldValue(text string) string {
	// Through upper case, so that a final sigma meets the ordinary one.
	return strings.ToLower(strings.ToUpper(strings.TrimSpace(text)))
}

// MatchString finds text among the enum's strings: exactly, or else ignoring
// case and padding if just one fits. An exact match allocates nothing.
func (n *Node) MatchString(text []byte) (canonical string, exact, ok bool) {
	if n == nil || n.enum == nil {
		return "", false, false
	}
	if canonical, ok := n.enum.texts[string(text)]; ok {
		return canonical, true, true
	}
	if match := n.enum.folded[foldValue(string(text))]; match.unique {
		return match.text, false, true
	}
	return "", false, false
}

// MatchJSON reports whether a JSON value is in the enum. Numbers compare by
// exact decimal value, and objects in any key order. A value other than a
// string that is spelled as in Enum allocates nothing.
func (n *Node) MatchJSON(raw []byte) bool {
	if n == nil || n.enum == nil {
		return false
	}
	if n.enum.spellings[string(raw)] {
		return true
	}
	// The copy keeps the caller's buffer off the heap.
	v, err := jsontree.Parse(append([]byte(nil), raw...))
	return err == nil && n.enum.canonical[v.Canonical()]
}

// enumOf is the outline of a schema with these types that allows only values.
// Where no value has a declared type, the two keywords contradict each other.
// The values are then read as that type (Gemini lists an integer's values as
// strings) or, failing that, ignored.
func enumOf(values []*jsontree.Value, declared Types) outline {
	set := newEnumSet()
	for _, v := range values {
		if declared&family(TypeOf(v)) != 0 {
			set.add(v)
		}
	}
	if set.types&^Null == 0 {
		for _, v := range values {
			if v = retyped(v); v != nil && declared&TypeOf(v) != 0 && declared&Any != Any {
				set.add(v)
			}
		}
	}
	if len(set.values) == 0 {
		return outline{types: declared}
	}
	types := declared & family(set.types)
	if declared == Any {
		return outline{types: set.types, enumerated: set.types, enum: set}
	}
	// OpenAI's guide writes an optional enum with null in its type alone.
	return outline{types: types | declared&Null, enumerated: types, enum: set}
}

// retyped returns the JSON that a string holds, a number or boolean as a string, or nil.
func retyped(v *jsontree.Value) *jsontree.Value {
	text := v.Text()
	if v.Kind() == jsontree.Number || v.Kind() == jsontree.Boolean {
		text = `"` + v.Raw + `"`
	}
	other, _ := jsontree.Parse([]byte(text))
	return other
}

// family widens either numeric type to both, since 1 and 1.0 are one value.
func family(t Types) Types {
	if t&numeric != 0 {
		return t | numeric
	}
	return t
}
