package args

import (
	"bytes"
	"unicode/utf8"

	"github.com/toolcall/toolcall/internal/jsonscan"
	"github.com/toolcall/toolcall/internal/scan"
	"github.com/toolcall/toolcall/internal/schema"
)

// A Spelling says what a value's spelling tells of its type.
type Spelling uint8

// The spellings.
const (
	Raw          Spelling = iota // bare or between tags: it tells nothing
	Quoted                       // a string
	MarkedString                 // raw, and a string unless the schema forbids it
	MarkedJSON                   // raw, and JSON unless the schema wants a string
)

// textValue is a value that arrives as text, in pieces.
type textValue struct {
	mode   textMode
	quoted bool
	*textReader
}

type textMode uint8

const (
	noText     textMode = iota
	asString            // certainly a string: written as it comes
	undecided           // a string, unless it turns out to be exactly a literal
	enumerated          // a string or literal that must be seen whole
	converted           // not a string: kept, to be converted at its end
	asJSON              // an array or object: scanned and written as it comes
)

// A textReader keeps a value's text. A string may hold JSON that holds such
// strings, so several can be in use.
type textReader struct {
	kept    []byte
	scanner jsonscan.Scanner
	depth   int // of the builder, where the value began
	begun   bool
	inner   textValue // a string inside the JSON that is being scanned
}

// BeginText starts a value that is given as text.
func (b *Builder) BeginText(spelling Spelling) {
	b.nextValue()
	allowed := b.allowed()
	b.text = textValue{quoted: spelling == Quoted}
	switch {
	case allowed&schema.String == 0, spelling == MarkedJSON && allowed == schema.Any:
		b.text.mode = converted
	case b.node != nil && b.node.Enumerated&schema.String != 0:
		b.text.mode = enumerated
	case allowed == schema.String || spelling == Quoted || spelling == MarkedString:
		b.openString()
		return
	default:
		b.text.mode = undecided
	}
	if n := len(b.spare); n > 0 {
		b.text.textReader, b.spare = b.spare[n-1], b.spare[:n-1]
	} else {
		b.text.textReader = new(textReader)
	}
	b.text.kept, b.text.depth = b.text.kept[:0], len(b.frames)
	b.text.begun, b.text.inner = false, textValue{}
	b.text.scanner.Reset(jsonscan.Syntax{}, 0, b.maxDepth)
}

// allowed returns the types that the current value may have.
func (b *Builder) allowed() schema.Types {
	if len(b.frames) == 0 {
		return schema.Object
	}
	return b.node.Allowed()
}

func (b *Builder) dropText() {
	if b.text.textReader != nil {
		b.spare = append(b.spare, b.text.textReader)
	}
	b.text = textValue{}
}

// Streaming reports whether a string is open whose text can go straight to Out.
func (b *Builder) Streaming() bool { return b.text.mode == asString }

// Parameter returns the name of the open string, if it is a top-level argument.
func (b *Builder) Parameter() (name string, topLevel bool) { return b.parameter, len(b.frames) == 1 }

// Text adds a piece of the value. It does not end inside a UTF-8 character.
func (b *Builder) Text(piece []byte) {
	t := &b.text
	if t.mode == asString {
		b.stringText(piece)
		return
	}
	if len(piece) == 0 {
		return
	}
	if t.mode == converted && len(t.kept) == 0 {
		piece = piece[scan.Space.Run(piece):]
		if len(piece) > 0 && (piece[0] == '{' || piece[0] == '[') {
			t.mode = asJSON
		}
	}
	t.kept = append(t.kept, piece...)
	switch {
	case t.mode == asJSON:
		b.readKept()
	case t.mode == undecided && !b.mayBeLiteral(piece):
		b.openString()
		b.stringText(t.kept)
	}
}

// QuotedText is Text for a piece whose spelling in JSON, if not nil, is at hand.
func (b *Builder) QuotedText(piece, escaped []byte) {
	if len(escaped) == 0 || b.text.mode != asString || b.Fault.Code != OK || !utf8.Valid(piece) {
		b.Text(piece)
		return
	}
	b.Out = scan.Append(b.Out, escaped)
	if len(b.frames) == 1 {
		b.Listener.ValueDelta(b.parameter, piece)
	}
}

// EndText ends the value.
func (b *Builder) EndText() {
	t := &b.text
	switch t.mode {
	case asString:
		b.Out = append(b.Out, '"')
	case undecided, enumerated:
		if t.quoted || !b.exactLiteral() {
			b.wholeString(t.kept)
		}
	case converted:
		b.convertKept()
	case asJSON:
		b.endKept()
	}
	b.dropText()
}

// mayBeLiteral reports whether the kept text, which ends in piece, can still
// become exactly a literal of an allowed type.
func (b *Builder) mayBeLiteral(piece []byte) bool {
	t := &b.text
	switch kind := literalType(t.kept[0]); {
	case kind&b.allowed() == 0:
		return false
	case kind&(schema.Array|schema.Object) != 0:
		token := t.scanner.Skim(t.kept)
		return (token == jsonscan.More || token == jsonscan.TooDeep) && !t.scanner.Loose || t.isExact(token)
	case kind&schema.Number != 0:
		return len(bytes.Trim(piece, "0123456789+-.eE")) == 0
	}
	for _, word := range [...]string{"null", "true", "false"} {
		if len(t.kept) <= len(word) && string(t.kept) == word[:len(t.kept)] {
			return true
		}
	}
	return false
}

// literalType returns the types of the JSON values, other than strings, that start with first.
func literalType(first byte) schema.Types {
	switch {
	case first == '{':
		return schema.Object
	case first == '[':
		return schema.Array
	case first == 'n':
		return schema.Null
	case first == 't' || first == 'f':
		return schema.Boolean
	case first == '-' || scan.Digit.Has(first):
		return schema.Integer | schema.Number
	}
	return 0
}

func (r *textReader) isExact(last jsonscan.Token) bool {
	return last == jsonscan.Done && r.scanner.Pos == len(r.kept) && !r.scanner.Loose && !r.scanner.Unusual
}

// exactLiteral writes the kept text as JSON if it is exactly a literal of an allowed type.
func (b *Builder) exactLiteral() bool {
	t := &b.text
	if len(t.kept) == 0 || literalType(t.kept[0])&b.allowed() == 0 {
		return false
	}
	if t.kept[0] != '{' && t.kept[0] != '[' {
		kind := scalarType(t.kept)
		return kind&b.allowed() != 0 && b.scalar(t.kept, kind)
	}
	if token := t.scanner.Skim(t.kept); token == jsonscan.TooDeep {
		b.FailTooDeep()
		return true
	} else if !t.isExact(token) {
		return false
	}
	t.scanner.Reset(jsonscan.Syntax{}, 0, b.maxDepth)
	b.readKept()
	return true
}

// IsString reports whether a bare word is read as a string under a schema.
func IsString(n *schema.Node, word []byte) bool {
	return n.Allowed()&schema.String != 0 && n.Allowed()&scalarType(word) == 0
}

// readKept writes the kept text, as far as it goes, as the current value's JSON.
func (b *Builder) readKept() jsonscan.Token {
	outer := b.text
	if !outer.begun {
		// The scanner's first token is this same value again, not the next one.
		outer.begun, b.sameValue = true, true
	}
	b.text = outer.inner
	token := b.Read(&outer.scanner, outer.kept)
	outer.inner, b.text, b.sameValue = b.text, outer, false
	return token
}

// endKept ends a value whose text is JSON.
func (b *Builder) endKept() {
	t := &b.text
	token := b.readKept()
	if t.quoted && t.depth > 0 {
		b.Repairs |= Coerced
	}
	if token == jsonscan.Done && scan.Space.All(t.kept[t.scanner.Pos:]) {
		return
	}
	for len(b.frames) > t.depth {
		b.pop()
	}
	switch {
	case token == jsonscan.TooDeep:
		b.FailTooDeep()
	case t.depth == 0:
		b.Fail(Syntax, "", "The arguments are a string that does not hold one JSON object. Write them as an object.")
	default:
		b.FailValue(Invalid, "The value of %s is not valid JSON. Write a list or an object as JSON, with its strings in double quotes.")
	}
}

func (b *Builder) openString() {
	b.text.mode = asString
	b.lead()
	b.Out = append(b.Out, '"')
	if len(b.frames) != 1 {
		return
	}
	if f := &b.frames[0]; f.property != nil {
		b.parameter = f.property.Name
	} else {
		b.parameter = b.Intern(b.keys[:f.keyEnd])
	}
}

func (b *Builder) stringText(text []byte) {
	if len(text) == 0 || b.Fault.Code != OK {
		return
	}
	text = b.validUTF8(text)
	b.Out = jsonscan.AppendEscaped(b.Out, text)
	if len(b.frames) == 1 {
		b.Listener.ValueDelta(b.parameter, text)
	}
}

func (b *Builder) writeString(text []byte) {
	b.openString()
	b.stringText(text)
	b.Out = append(b.Out, '"')
	b.text.mode = noText
}

// validUTF8 replaces each bad byte, not each run of them, so that the result
// does not depend on where the input was split.
func (b *Builder) validUTF8(text []byte) []byte {
	if utf8.Valid(text) {
		return text
	}
	b.Repairs |= Coerced
	b.scratch = b.scratch[:0]
	for len(text) > 0 {
		r, size := utf8.DecodeRune(text)
		b.scratch, text = utf8.AppendRune(b.scratch, r), text[size:]
	}
	return b.scratch
}
