// Package args writes a call's arguments as JSON while they are read, typed and
// checked by the tool's schema. Every format drives the same Builder.
package args

import (
	"fmt"
	"strings"

	"github.com/toolcall/toolcall/internal/jsonscan"
	"github.com/toolcall/toolcall/internal/scan"
	"github.com/toolcall/toolcall/internal/schema"
)

// A Listener hears the text of top-level string arguments as it is written.
type Listener interface {
	ValueDelta(parameter string, text []byte)
}

// A Builder writes one arguments object. Its output only grows, so any part of
// it may be sent on at once.
type Builder struct {
	Out      []byte
	Repairs  Repairs
	Fault    Fault
	Listener Listener

	root     *schema.Node
	maxDepth int
	frames   []frame
	keys     []byte   // the current key of each open object
	given    []uint64 // for each open object, a bit for each declared property
	others   KeyTable // undeclared top-level keys

	node      *schema.Node // of the current value
	optional  bool         // the current value may be null or left out
	sameValue bool         // the value's text is being read again, as JSON
	wrapping  bool         // the value is being made the one item of an array
	text      textValue
	parameter string // names the string being written, if it is a top-level one
	spare     []*textReader
	scratch   []byte
	names     map[string]string
}

type frame struct {
	node             *schema.Node
	property         *schema.Property // of the current key
	array, hasValue  bool
	count, written   int
	required         int // how many are given
	keyStart, keyEnd int
	givenStart       int
	outStart         int // kept for a container that must be among an enum
}

// Reset starts on the arguments of a tool whose schema is root.
func (b *Builder) Reset(root *schema.Node, maxDepth int) {
	b.Out, b.frames, b.keys, b.given = scan.Grow(b.Out[:0], 1), b.frames[:0], b.keys[:0], b.given[:0]
	b.Repairs, b.Fault = 0, Fault{}
	b.root, b.node, b.optional, b.maxDepth = root, root, false, maxDepth
	b.others.Reset()
	b.dropText()
}

// Root returns the schema of the arguments.
func (b *Builder) Root() *schema.Node { return b.root }

// Intern returns name as a string, with no allocation if it was seen lately.
func (b *Builder) Intern(name []byte) string {
	const maxNames, maxLength = 256, 256
	s, ok := b.names[string(name)]
	if ok {
		return s
	}
	if s = string(name); len(s) <= maxLength {
		if b.names == nil || len(b.names) == maxNames {
			b.names = make(map[string]string)
		}
		b.names[s] = s
	}
	return s
}

// Pending reports whether name is a declared parameter that is not yet given.
func (b *Builder) Pending(name []byte) bool {
	p := b.root.Property(name)
	return p != nil && !b.isGiven(&b.frames[0], p)
}

func (b *Builder) isGiven(f *frame, p *schema.Property) bool {
	return b.given[f.givenStart+p.Index/64]>>(p.Index%64)&1 != 0
}

// Key names the next member of the open object.
func (b *Builder) Key(name []byte) {
	f := &b.frames[len(b.frames)-1]
	name = b.validUTF8(name)
	b.keys = append(b.keys[:f.keyStart], name...)
	f.keyEnd, f.hasValue = len(b.keys), true
	f.property = f.node.Property(name)
	b.node, b.optional = nil, false

	twice := false
	if p := f.property; p != nil {
		b.node, b.optional = p.Node, !p.Required
		if twice = b.isGiven(f, p); !twice && p.Required {
			f.required++
		}
		b.given[f.givenStart+p.Index/64] |= 1 << (p.Index % 64)
	} else {
		if len(b.frames) == 1 {
			if twice = b.others.Find(0, name) >= 0; !twice {
				b.others.Add(0, name)
			}
		}
		if f.node != nil {
			b.node = f.node.Additional
			if f.node.Closed && b.Outranks(Invalid) {
				b.Fail(Invalid, b.Path(), fmt.Sprintf("There is no argument %s. %s", Quote([]byte(b.Path())), Declared(f.node)))
			}
		}
	}
	if twice && len(b.frames) == 1 {
		b.FailValue(Duplicate, "The argument %s is given twice. Give it once.")
	}
}

// Declared returns a sentence that lists an object's properties.
func Declared(n *schema.Node) string {
	if len(n.Properties) == 0 {
		return "No arguments are declared."
	}
	return "The arguments are " + propertyList(n.Properties) + "."
}

func propertyList(properties []*schema.Property) string {
	names := make([]string, 0, maxListed+1)
	for _, p := range properties[:min(len(properties), maxListed+1)] {
		names = append(names, Quote([]byte(p.Name)))
	}
	return list(names)
}

// maxListed is how many names or values a message lists.
const maxListed = 20

func list(items []string) string {
	if len(items) > maxListed {
		return strings.Join(items[:maxListed], ", ") + ", …"
	}
	return strings.Join(items, ", ")
}

// nextValue finds the schema of a value that is about to be read.
func (b *Builder) nextValue() {
	if len(b.frames) == 0 || b.sameValue {
		b.sameValue = false
		return
	}
	if f := &b.frames[len(b.frames)-1]; f.array {
		b.node, b.optional = f.node.Item(f.count), false
		f.count++
		f.hasValue = true
	}
}

// lead writes what comes before a value. Until then the value may be left out.
func (b *Builder) lead() {
	if len(b.frames) == 0 {
		return
	}
	f := &b.frames[len(b.frames)-1]
	if f.written++; f.written > 1 {
		b.Out = append(b.Out, ',')
	}
	if !f.array {
		b.Out = append(b.Out, '"')
		b.Out = jsonscan.AppendEscaped(b.Out, b.keys[f.keyStart:f.keyEnd])
		b.Out = append(b.Out, '"', ':')
	}
}

// BeginObject opens an object; the first is the arguments themselves.
func (b *Builder) BeginObject() {
	b.nextValue()
	b.begin(schema.Object, '{')
}

// BeginArray opens an array.
func (b *Builder) BeginArray() {
	b.nextValue()
	b.begin(schema.Array, '[')
}

func (b *Builder) begin(kind schema.Types, opener byte) {
	node := b.node
	if len(b.frames) == 0 && kind != schema.Object {
		b.notAnObject()
	} else if len(b.frames) > 0 && node.Allowed()&kind == 0 {
		b.mismatch(nil, kind)
		node = nil
	}
	if len(b.frames) >= b.maxDepth {
		b.FailTooDeep()
	}
	b.lead()
	b.frames = append(b.frames, frame{node: node, array: kind == schema.Array, keyStart: len(b.keys), givenStart: len(b.given)})
	if node != nil && node.Enumerated&kind != 0 {
		b.frames[len(b.frames)-1].outStart = len(b.Out)
	}
	b.Out = append(b.Out, opener)
	if node != nil && kind == schema.Object {
		for i := 0; i < len(node.Properties); i += 64 {
			b.given = append(b.given, 0)
		}
	}
}

// FailTooDeep records that the arguments nest past the limit.
func (b *Builder) FailTooDeep() {
	if b.Outranks(TooDeep) {
		b.Fail(TooDeep, "", fmt.Sprintf("The arguments nest more than %d levels deep. Flatten them.", b.maxDepth))
	}
}

// FailGap records that the open array has later items, but not item i.
func (b *Builder) FailGap(i int) {
	b.frames[len(b.frames)-1].hasValue = false
	b.FailValue(Invalid, fmt.Sprintf("The list %%s has no item %d. Indexes start at 0 and skip nothing.", i))
}

// WantObject is the message for arguments that are not an object.
const WantObject = `The arguments must be a JSON object, such as {"key": "value"}.`

func (b *Builder) notAnObject() {
	b.Fail(Syntax, "", WantObject)
}

// End closes the open object or array, and checks it.
func (b *Builder) End() {
	f := &b.frames[len(b.frames)-1]
	f.hasValue = false
	kind, closer := schema.Object, byte('}')
	if f.array {
		kind, closer = schema.Array, ']'
	}
	b.Out = append(b.Out, closer)
	if n := f.node; n != nil && b.Outranks(Invalid) {
		if !f.array && f.required < len(n.Required) {
			b.failMissing(f)
		} else if n.Enumerated&kind != 0 && !n.MatchJSON(b.Out[f.outStart:]) {
			b.node = n
			b.mismatch(b.Out[f.outStart:], kind)
		}
	}
	b.pop()
}

func (b *Builder) pop() {
	f := &b.frames[len(b.frames)-1]
	b.keys, b.given = b.keys[:f.keyStart], b.given[:f.givenStart]
	b.frames = b.frames[:len(b.frames)-1]
}

// EndValue says that the current top-level argument is over, so that a later
// fault is not laid to it.
func (b *Builder) EndValue() {
	if len(b.frames) == 1 {
		b.frames[0].hasValue = false
	}
}

func (b *Builder) failMissing(f *frame) {
	var missing []*schema.Property
	for _, p := range f.node.Required {
		if !b.isGiven(f, p) {
			missing = append(missing, p)
		}
	}
	parameter, where := missing[0].Name, ""
	if path := b.Path(); path != "" {
		parameter, where = path+"."+parameter, " from "+Quote([]byte(path))
	}
	message := "The required argument %s is missing%s. Add it."
	if len(missing) > 1 {
		message = "The required arguments %s are missing%s. Add them."
	}
	b.Fail(Missing, parameter, fmt.Sprintf(message, propertyList(missing), where))
}

// Read writes the value that s scans, as far as buf goes. It returns the token
// that stopped it: More, Done, Invalid or TooDeep.
func (b *Builder) Read(s *jsonscan.Scanner, buf []byte) jsonscan.Token {
	for {
		switch token := s.Next(buf); token {
		case jsonscan.StringPart:
			b.QuotedText(s.Text, s.Source())
		case jsonscan.BeginString:
			b.BeginText(Quoted)
		case jsonscan.EndString:
			b.QuotedText(s.Text, s.Source())
			b.NoteSlips(&s.Slips)
			b.EndText()
		case jsonscan.Key:
			b.Key(s.Text)
		case jsonscan.Literal:
			b.literal(s.Text)
		case jsonscan.BeginObject:
			b.BeginObject()
		case jsonscan.BeginArray:
			b.BeginArray()
		case jsonscan.EndObject, jsonscan.EndArray:
			b.End()
		case jsonscan.Done:
			b.NoteSlips(&s.Slips)
			return token
		default:
			return token
		}
	}
}

// NoteSlips turns what a scanner found irregular into repairs or a fault.
func (b *Builder) NoteSlips(slips *jsonscan.Slips) {
	if slips.Loose {
		b.Repairs |= LooseJSON
	}
	if slips.Lossy {
		b.Repairs |= Coerced
	}
	if slips.Ambiguous {
		b.FailValue(Ambiguous, `The backslashes in %s could be escapes or part of a path. Write each literal backslash as \\.`)
	}
}
