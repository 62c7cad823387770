package args

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Repairs is a set of mended slips, in the order in which a call lists them.
type Repairs uint8

// The repairs.
const (
	Name Repairs = 1 << iota
	MissingClose
	StrayClose
	UnquotedWords
	LooseJSON
	Coerced
	UnclosedBlock
)

// A Code says why a call failed.
type Code uint8

// The codes.
const (
	OK Code = iota
	Duplicate
	Missing
	Invalid
	Strict
	Ambiguous
	Syntax
	TooDeep
	UnknownTool
	Truncated
)

// rank orders the codes by which a model should hear of: a misread structure
// also causes faults in the values, which mending the structure would cure.
// Among equals the first stands.
var rank = [...]uint8{
	Duplicate: 1, Missing: 1, Invalid: 1, Strict: 1,
	Ambiguous: 2, Syntax: 3, TooDeep: 3, UnknownTool: 4, Truncated: 5,
}

// A Fault is why a call must not run.
type Fault struct {
	Code               Code
	Parameter, Message string
}

// Outranks reports whether a fault of that code would replace the present one.
// Asking first saves building messages for a call with many faults.
func (b *Builder) Outranks(code Code) bool { return rank[code] > rank[b.Fault.Code] }

// Fail records a fault. The builder goes on following the call's structure.
func (b *Builder) Fail(code Code, parameter, message string) {
	if b.Outranks(code) {
		b.Fault = Fault{code, strings.ToValidUTF8(parameter, "\uFFFD"), message}
	}
}

// FailValue records a fault in the current value; the message's %s is its path.
func (b *Builder) FailValue(code Code, message string) {
	if b.Outranks(code) {
		path := b.Path()
		name := "the arguments"
		if path != "" {
			name = Quote([]byte(path))
		}
		b.Fail(code, path, fmt.Sprintf(message, name))
	}
}

// Path returns the place of the current value, such as items[0].id.
func (b *Builder) Path() string {
	var path []byte
	for i, f := range b.frames {
		switch {
		case f.array && f.hasValue:
			path = fmt.Appendf(path, "[%d]", f.count-1)
		case f.hasValue:
			if i > 0 {
				path = append(path, '.')
			}
			path = append(path, b.keys[f.keyStart:f.keyEnd]...)
		}
	}
	return string(path)
}

// maxQuoted is how much of the model's own text a message repeats.
const maxQuoted = 80

// Quote returns a model's text fit for a message: short, quoted and with no
// control characters.
func Quote(text []byte) string {
	if len(text) <= maxQuoted {
		return strconv.Quote(string(text))
	}
	end := maxQuoted
	for end > 0 && !utf8.RuneStart(text[end]) {
		end--
	}
	return strconv.Quote(string(text[:end]) + "…")
}

var advice = [...]string{
	"spell the tool's name exactly as it is declared",
	"close every value and the call",
	"write each closing tag once",
	"put quotes round a value of several words",
	"write strict JSON, with double quotes and no comments or trailing commas",
	"write each value as its declared type",
	"close the thinking or code block before the call",
}

// Advice tells a model how to write its call so that it needs none of the repairs.
func (r Repairs) Advice() string {
	var steps []string
	for i, step := range advice {
		if r>>i&1 != 0 {
			steps = append(steps, step)
		}
	}
	return "The call is not written exactly as its format requires. Write it again, and " + strings.Join(steps, "; ") + "."
}
