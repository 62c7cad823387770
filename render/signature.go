package render

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/toolcall/toolcall/internal/inert"
	"github.com/toolcall/toolcall/internal/jsontree"
	"github.com/toolcall/toolcall/internal/schema"
)

// These keep a signature linear in the size of its schema.
const (
	maxInlineDepth = 6   // a deeper shape gets a name
	maxRepeated    = 120 // bytes of an enum, default, path or description that may be written twice
)

// signature writes a tool as one line, followed by its descriptions and by the
// types that it shares or that recur, each on an indented line.
//
//	tree root:T1 depth?:int=3 - Draws a tree.
//	 depth Levels to draw.
//	 T1 = {label kids?:[T1]}
func signature(tool *schema.Tool, detail Detail) string {
	w := signatureWriter{detail: detail, uses: countShapes(tool.Root), names: map[shape]string{}, written: map[string]string{}}
	line := append([]string{tool.Name}, w.parameters(tool.Root)...)
	description := tool.Description
	if tool.Root != nil {
		description = cmp.Or(description, tool.Root.Description)
	}
	if description = detail.keep(description); description != "" {
		line = append(line, "-", indented(description))
	}
	w.writeLine(strings.Join(line, " "))
	for i := 0; i < len(w.named); i++ {
		name := w.names[w.named[i].shape]
		w.writeLine(" " + name + " = " + w.inline(w.named[i].shape, w.named[i].node, place{path: name}))
	}
	return w.out.String()
}

type signatureWriter struct {
	detail  Detail
	out     strings.Builder
	notes   []string // descriptions to write after the current line
	uses    map[shape]int
	names   map[shape]string
	named   []namedShape
	written map[string]string // each long description or default, with the path that has it
}

type namedShape struct {
	shape shape
	node  *schema.Node
}

// A place says where in the arguments a type stands.
type place struct {
	path  string
	depth int
}

func (w *signatureWriter) writeLine(line string) {
	w.out.WriteString(line + "\n" + strings.Join(w.notes, ""))
	w.notes = w.notes[:0]
}

func (w *signatureWriter) parameters(root *schema.Node) []string {
	if root == nil {
		return nil
	}
	words := w.members(root, place{})
	if len(root.Variants) > 0 {
		words = append(words, "("+w.inline(shape{kind: variantsShape}, root, place{})+")")
	}
	return words
}

// members lists an object's properties, required ones first, as positional values fill them.
func (w *signatureWriter) members(n *schema.Node, at place) (words []string) {
	optional := slices.DeleteFunc(slices.Clone(n.Properties), func(p *schema.Property) bool {
		return p.Required || p.Node.Allowed() == 0
	})
	for _, p := range slices.Concat(n.Required, optional) {
		word := p.Name
		if !isKey(word) {
			word = inert.String(word)
		}
		here := place{strings.TrimPrefix(at.path+"."+word, "."), at.depth}
		if !p.Required {
			word += "?"
		}
		if spelled := w.typeOf(p.Node, here); spelled != "str" {
			word += ":" + spelled
		}
		words = append(words, word+w.defaultOf(p.Node, here))
	}
	if n.Additional != nil && n.Additional.Types != 0 {
		words = append(words, "*:"+w.typeOf(n.Additional, place{at.path + ".*", at.depth}))
	}
	return words
}

func (w *signatureWriter) defaultOf(n *schema.Node, at place) string {
	// Null and "" are how generators say that there is no default.
	if n == nil || n.Default == "" || n.Default == "null" || n.Default == `""` || w.earlier(n.Default, at) != "" {
		return ""
	}
	return "=" + literal(n.Default)
}

// earlier returns the path at which a long text was written, if it was.
func (w *signatureWriter) earlier(text string, at place) string {
	path := w.written[text]
	if path == "" && len(text) > maxRepeated {
		w.written[text] = fmt.Sprintf("%.*s", maxRepeated, at.path)
	}
	return path
}

func (w *signatureWriter) describe(n *schema.Node, at place) {
	if n == nil || n.Description == "" || w.detail == DetailSignatures {
		return
	}
	path := cmp.Or(at.path, "arguments")
	if earlier := w.earlier(n.Description, at); earlier != "" {
		w.notes = append(w.notes, " "+path+": as for "+earlier+"\n")
	} else if description := w.detail.keep(n.Description); description != "" {
		// A capital letter shows where the name ends, and saves the colon's token.
		if initial, _ := utf8.DecodeRuneInString(description); !unicode.IsUpper(initial) {
			path += ":"
		}
		w.notes = append(w.notes, " "+path+" "+indented(description)+"\n")
	}
}

// typeOf writes a type as its alternatives, and notes its description.
func (w *signatureWriter) typeOf(n *schema.Node, at place) string {
	w.describe(n, at)
	var alternatives []string
	plain := n.Allowed()
	if n != nil {
		plain &^= n.Enumerated
	}
	for _, s := range shapesOf(n) {
		spelled := w.shape(s, n, at)
		if last := len(alternatives) - 1; s.kind == variantsShape && len(n.Properties) > 0 && last >= 0 {
			alternatives[last] += "&(" + spelled + ")" // common properties, and one variant's too
		} else {
			alternatives = append(alternatives, spelled)
		}
		plain &^= covered(s, n)
	}
	if len(alternatives) > 0 && n.Types == schema.Any {
		plain = 0 // a schema that describes its contents but omits its type
	}
	return strings.Join(append(alternatives, typeNames(plain, len(alternatives) == 0)...), "|")
}

// covered returns the types that a shape stands for.
func covered(s shape, n *schema.Node) (types schema.Types) {
	switch s.kind {
	case objectShape:
		return schema.Object
	case arrayShape:
		return schema.Array
	case variantsShape:
		for _, variant := range n.Variants {
			types |= variant.Types
		}
	}
	return types
}

func typeNames(types schema.Types, alone bool) (names []string) {
	switch {
	case types == schema.Any:
		return []string{"any"}
	case types == 0 && alone:
		return []string{"never"}
	case types&schema.Number != 0:
		types &^= schema.Integer
	}
	for i, bit := range [...]schema.Types{schema.String, schema.Integer, schema.Number, schema.Boolean, schema.Array, schema.Object, schema.Null} {
		if types&bit != 0 {
			names = append(names, plainTypes[i])
		}
	}
	return names
}

var plainTypes = [...]string{"str", "int", "num", "bool", "list", "object", "null"}

// shape writes a shape in place, or else its name.
func (w *signatureWriter) shape(s shape, n *schema.Node, at place) string {
	if w.uses[s] == 1 && at.depth < maxInlineDepth && len(at.path) <= maxRepeated || isShort(s, n) {
		return w.inline(s, n, place{at.path, at.depth + 1})
	}
	if w.names[s] == "" {
		w.named = append(w.named, namedShape{s, n})
		w.names[s] = "T" + strconv.Itoa(len(w.named))
	}
	return w.names[s]
}

// isShort reports whether a shape is an enum that is better repeated than named.
func isShort(s shape, n *schema.Node) bool {
	size := 0
	for i := 0; i < len(n.Enum) && size <= maxRepeated; i++ {
		size += len(n.Enum[i])
	}
	return s.kind == enumShape && size <= maxRepeated
}

func (w *signatureWriter) inline(s shape, n *schema.Node, at place) string {
	var parts []string
	switch s.kind {
	case objectShape:
		return "{" + strings.Join(w.members(n, at), " ") + "}"
	case arrayShape:
		for i, item := range n.Prefix {
			parts = append(parts, w.typeOf(item, place{at.path + "[" + strconv.Itoa(i) + "]", at.depth}))
		}
		if n.Items != nil && n.Items.Types != 0 {
			rest := w.typeOf(n.Items, place{at.path + "[]", at.depth})
			if len(parts) > 0 {
				rest += "..."
			}
			parts = append(parts, rest)
		}
		return "[" + strings.Join(parts, ",") + "]"
	case variantsShape:
		for _, variant := range n.Variants {
			parts = append(parts, w.typeOf(variant, at))
		}
	case enumShape:
		for _, value := range n.Enum {
			parts = append(parts, literal(value))
		}
		// Alone and bare, a value would look like the name of a type.
		if len(parts) == 1 && n.Enum[0] == `"`+parts[0]+`"` {
			return n.Enum[0]
		}
	}
	return strings.Join(parts, "|")
}

// literal writes an enum's value or a default, bare where it can be taken for nothing else.
func literal(minified string) string {
	v, err := jsontree.Parse([]byte(minified))
	if err != nil {
		return inert.String(minified)
	}
	text := v.Text()
	named := strings.HasPrefix(text, "T") && json.Valid([]byte(text[1:]))
	if isKey(strings.ReplaceAll(text, "/", "")) && !json.Valid([]byte(text)) && !named && text != "any" && !slices.Contains(plainTypes[:], text) {
		return text
	}
	return inert.JSON(v)
}

// indented keeps a description's later lines from passing for tools or parameters.
func indented(description string) string {
	lines := strings.FieldsFunc(inert.Prose(description), func(r rune) bool { return r == '\n' || r == '\u2028' || r == '\u2029' })
	return strings.Join(lines, "\n   ")
}
