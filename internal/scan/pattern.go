package scan

import (
	"fmt"
	"strings"
)

// MaxName is the length of the longest name, key or id in a tag.
const MaxName = 256

// A Pattern matches one piece of markup. In its template a space stands for any
// whitespace or none, other text matches in any ASCII case, and these match:
//
//	{name}       a tool's name
//	{id}         a call's id
//	{key}        a parameter's name: the text up to what follows, on one line
//	{word}       a parameter's name that is one word
//	{attrs}      XML attributes and the tag's end
//	{anyprefix}  a namespace prefix, or none
//	{prefix}     the same in a call's opener; after that, the opener's prefix
//	{=name}      the call's name again
//	{=key}       the parameter's name again
type Pattern struct{ steps []step }

type step struct {
	op   op
	text string
}

type op uint8

const (
	opLiteral op = iota
	opSpace
	opName
	opID
	opKey
	opWord
	opAttrs
	opAnyPrefix
	opPrefix
	opSameName
	opSameKey
)

var placeholders = [...]string{
	opName: "{name}", opID: "{id}", opKey: "{key}", opWord: "{word}", opAttrs: "{attrs}",
	opAnyPrefix: "{anyprefix}", opPrefix: "{prefix}", opSameName: "{=name}", opSameKey: "{=key}",
}

// A Tag is what a pattern captured.
type Tag struct {
	Name, ID, Prefix Span
	// Named is false for attributes that hold no name.
	Named      bool
	SelfClosed bool
	// String is the value of a string="…" attribute.
	String Span
}

// A Scope is the call in which a pattern is matched.
type Scope struct{ Prefix, Name, Key Span }

// Compile reads a template. It must start with text that matches itself.
func Compile(template string) (Pattern, error) {
	var p Pattern
	for rest := strings.Trim(template, " \t\r\n"); rest != ""; {
		next := step{op: opLiteral, text: string([]byte{Lower(rest[0])})}
		size := 1
		if Space.Has(rest[0]) {
			next = step{op: opSpace}
		}
		for i, placeholder := range placeholders {
			if placeholder != "" && strings.HasPrefix(rest, placeholder) {
				next, size = step{op: op(i)}, len(placeholder)
			}
		}
		rest = rest[size:]
		if n := len(p.steps); n > 0 && next.op <= opSpace && p.steps[n-1].op == next.op {
			p.steps[n-1].text += next.text
		} else {
			p.steps = append(p.steps, next)
		}
	}
	if len(p.steps) == 0 || p.steps[0].op != opLiteral {
		return Pattern{}, fmt.Errorf("%q must start with fixed text", template)
	}
	if len(p.steps) > maxSteps {
		return Pattern{}, fmt.Errorf("%q has more than %d parts", template, maxSteps)
	}
	return p, nil
}

// maxSteps keeps the runs of whitespace in one decision within a runMemo.
const maxSteps = 14

// Lead returns the fixed text, in lower case, that the pattern starts with.
func (p Pattern) Lead() string {
	if len(p.steps) == 0 {
		return ""
	}
	return p.steps[0].text
}

// AfterPrefix returns the fixed text that follows a leading "<" and prefix. It
// is empty if the pattern does not start so.
func (p Pattern) AfterPrefix() string {
	if len(p.steps) > 2 && p.steps[0].text == "<" && (p.steps[1].op == opPrefix || p.steps[1].op == opAnyPrefix) {
		return p.steps[2].text
	}
	return ""
}

// Match passes the pattern if it comes next, and stores its captures in tag.
// The scope is nil outside a call. The zero Pattern matches nothing.
func (c *Cursor) Match(p Pattern, scope *Scope, tag *Tag) bool {
	start := c.Pos
	if len(p.steps) == 0 || !c.Literal(p.steps[0].text) {
		return false
	}
	*tag = Tag{}
	for i := 1; i < len(p.steps); i++ {
		ok := true
		switch s := &p.steps[i]; s.op {
		case opLiteral:
			ok = c.Literal(s.text)
		case opSpace:
			c.Skip(Space)
		case opName:
			tag.Name, ok = c.ToolName()
			tag.Named = true
		case opID:
			tag.ID, ok = c.Take(Name, 2*MaxName)
		case opKey:
			tag.Name, ok = c.key(p.steps[i+1:])
			tag.Named = true
		case opWord:
			tag.Name, ok = c.Take(Word, MaxName)
			tag.Named = true
		case opAttrs:
			ok = c.attributes(tag)
		case opAnyPrefix:
			c.SkipPrefix()
		case opPrefix:
			if scope == nil {
				tag.Prefix = c.SkipPrefix()
			} else {
				ok = c.samePrefix(scope.Prefix)
			}
		case opSameName:
			ok = c.Again(scope.Name)
		case opSameKey:
			ok = c.Again(scope.Key)
		}
		if !ok {
			c.Pos = start
			return false
		}
	}
	return true
}

// MatchAny passes the first of the patterns that comes next.
func (c *Cursor) MatchAny(patterns []Pattern, scope *Scope) bool {
	var tag Tag
	for _, p := range patterns {
		if c.Match(p, scope, &tag) {
			return true
		}
	}
	return false
}
