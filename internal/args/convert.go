package args

import (
	"bytes"
	"fmt"

	"github.com/toolcall/toolcall/internal/jsonscan"
	"github.com/toolcall/toolcall/internal/scan"
	"github.com/toolcall/toolcall/internal/schema"
)

var nullText, trueText, falseText = []byte("null"), []byte("true"), []byte("false")

// scalarType returns the type of text if it is exactly a JSON null, boolean or number.
func scalarType(text []byte) schema.Types {
	switch string(text) {
	case "null":
		return schema.Null
	case "true", "false":
		return schema.Boolean
	}
	switch n, ok := jsonscan.ParseNumber(text); {
	case !ok || !n.Strict:
		return 0
	case n.Plain():
		return schema.Integer
	}
	return schema.Number
}

// scalar writes a JSON null, boolean or number if the schema takes it as it is.
func (b *Builder) scalar(text []byte, kind schema.Types) bool {
	n := b.node
	fits := n.Allowed()&kind != 0 && (n == nil || n.Enumerated&kind == 0 || n.MatchJSON(text))
	if !fits && (kind != schema.Null || !b.optional) {
		return false
	}
	b.lead()
	b.Out = append(b.Out, text...)
	return true
}

// literal writes a null, boolean or number that stood in JSON.
func (b *Builder) literal(text []byte) {
	b.nextValue()
	kind := scalarType(text)
	switch {
	case len(b.frames) == 0 && kind == schema.Null:
		b.Empty()
	case len(b.frames) == 0:
		b.notAnObject()
	case kind == 0 && b.allowed() == schema.Any:
		b.FailValue(Syntax, "The number in %s is not valid JSON. Write it without a leading zero, plus sign or point, or put it in quotes.")
	case kind != 0 && b.scalar(text, kind):
	case kind != schema.Null && (b.number(text) || b.string(text) || b.oneItem(text, false)):
		b.Repairs |= Coerced
	default:
		b.mismatch(text, kind)
	}
}

// Empty writes the arguments of a call that has none, and checks them.
func (b *Builder) Empty() {
	b.begin(schema.Object, '{')
	b.End()
}

// wholeString writes text for a value that may be a string.
func (b *Builder) wholeString(text []byte) {
	if !b.string(text) {
		b.convert(text, true)
	}
}

// string writes text as a string if the schema takes it.
func (b *Builder) string(text []byte) bool {
	n := b.node
	if n.Allowed()&schema.String == 0 {
		return false
	}
	if n != nil && n.Enumerated&schema.String != 0 {
		canonical, exact, ok := n.MatchString(text)
		if !ok {
			return false
		}
		if !exact {
			text = []byte(canonical)
			b.Repairs |= Coerced
		}
	}
	b.writeString(text)
	return true
}

// convertKept writes the kept text of a value that is not a string.
func (b *Builder) convertKept() {
	t := &b.text
	text := scan.Space.Trim(t.kept)
	switch {
	case len(b.frames) == 0 && (len(text) == 0 || string(text) == "null"):
		b.Empty()
	case len(b.frames) == 0:
		b.notAnObject()
	case len(text) == 0 && b.optional:
		b.Repairs |= Coerced
	case !t.quoted && len(text) > 0 && text[0] == '"':
		b.endKept()
	default:
		b.convert(text, t.quoted)
	}
}

// convert writes text as some other type than string, where nothing is lost.
func (b *Builder) convert(text []byte, quoted bool) {
	trimmed := scan.Space.Trim(text)
	kind := scalarType(trimmed)
	switch {
	case kind != 0 && b.scalar(trimmed, kind):
		if !quoted {
			return
		}
	case string(trimmed) == "None" && b.allowed()&schema.String == 0 && b.scalar(nullText, schema.Null):
	case scan.EqualFold(trimmed, "true") && b.scalar(trueText, schema.Boolean):
	case scan.EqualFold(trimmed, "false") && b.scalar(falseText, schema.Boolean):
	case b.number(trimmed):
	case kind != schema.Null && b.oneItem(text, quoted):
	default:
		b.mismatch(text, schema.String)
		return
	}
	b.Repairs |= Coerced
}

// number writes a number that is oddly spelled, or whole but not written so.
func (b *Builder) number(text []byte) bool {
	n, ok := jsonscan.ParseNumber(text)
	if !ok {
		return false
	}
	b.scratch = n.Append(b.scratch[:0])
	if b.scalar(b.scratch, scalarType(b.scratch)) {
		return true
	}
	b.scratch, ok = n.AppendInteger(b.scratch[:0])
	return ok && b.scalar(b.scratch, schema.Integer)
}

// oneItem writes a lone scalar as an array, unless it could be a list in some
// other notation.
func (b *Builder) oneItem(text []byte, quoted bool) bool {
	if b.allowed()&schema.Array == 0 || len(text) == 0 || bytes.ContainsAny(text, ",\r\n[{") {
		return false
	}
	if item := b.node.Item(0).Allowed(); item&^(schema.Array|schema.Object|schema.Null) == 0 || b.wrapping {
		return false
	}
	b.wrapping = true
	b.begin(schema.Array, '[')
	b.nextValue()
	if kind := scalarType(text); quoted || kind == 0 || !b.scalar(text, kind) {
		b.wholeString(text)
	}
	b.End()
	b.wrapping = false
	return true
}

// mismatch records that the current value does not fit its schema. For a
// container, text may be nil.
func (b *Builder) mismatch(text []byte, kind schema.Types) {
	if !b.Outranks(Invalid) {
		return
	}
	path, got := b.Path(), Quote(text)
	if text == nil && kind&(schema.Array|schema.Object) != 0 {
		got = kind.String()
	} else if kind&(schema.Null|schema.Boolean|schema.Integer|schema.Number) != 0 {
		got = got[1 : len(got)-1] // in quotes it would read as a string
	}
	name := Quote([]byte(path))
	if b.node.Allowed() == 0 {
		b.Fail(Invalid, path, fmt.Sprintf("The argument %s is not allowed. Leave it out.", name))
		return
	}
	b.Fail(Invalid, path, fmt.Sprintf("The argument %s must be %s, not %s.", name, expected(b.node), got))
}

func expected(n *schema.Node) string {
	free := n.Allowed()
	switch {
	case free == schema.Any && (n == nil || n.Enumerated == 0):
		return "JSON"
	case free&^schema.Null == schema.Array && n.Item(0).Allowed()&schema.String != 0:
		return `a JSON array, such as ["a", "b"]`
	case free&^schema.Null == schema.Array:
		return "a JSON array in square brackets"
	case n.Enumerated == 0:
		return free.String()
	}
	want := "one of " + list(n.Enum)
	if free &^= n.Enumerated; free != 0 {
		want += ", or " + free.String()
	}
	return want
}
