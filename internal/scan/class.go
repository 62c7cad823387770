// Package scan holds the byte-level tools that every format shares: byte
// classes, a cursor that knows when it ran out of input, and tag patterns.
package scan

import (
	"unicode/utf8"
)

// A Class is a set of bytes. Classes combine with |.
type Class uint16

// The byte classes.
const (
	Blank    Class = 1 << iota // space and tab
	Break                      // CR and LF
	Alnum                      // ASCII letters and digits
	Name                       // a tool's name
	Word                       // a parameter's name, in a tag or before "="
	Bracket                    // the brackets of an index
	Prefix                     // a namespace prefix
	Label                      // a code block's label
	Backtick                   // `
	Tilde                      // ~
	Digit                      // 0 to 9
	Bare                       // a compact value that cannot end here
	InTag                      // anything that does not end a tag or its line
	notTagEnd
	notQuote

	Space = Blank | Break
)

var classes = func() (table [256]Class) {
	add := func(class Class, members string) {
		for _, b := range []byte(members) {
			table[b] |= class
		}
	}
	const digits = "0123456789"
	add(Alnum|Name|Word|Prefix|Label, digits+"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
	add(Digit, digits)
	add(Blank, " \t")
	add(Break, "\r\n")
	add(Name, "_.:/-")
	add(Word, "_-.$@")
	add(Bracket, "[]")
	add(Prefix, "_-")
	add(Label, "_-+#.")
	add(Backtick, "`")
	add(Tilde, "~")
	for b := range table {
		if b >= utf8.RuneSelf {
			table[b] |= Word
		}
		if table[b]&Space == 0 && b != '<' {
			table[b] |= Bare
		}
		if !isQuote(byte(b)) {
			table[b] |= notQuote
		}
		if b != '>' && b < utf8.RuneSelf {
			table[b] |= notTagEnd
		}
		if table[b]&Break == 0 && b != '<' && b != '>' {
			table[b] |= InTag
		}
	}
	return table
}()

// Has reports whether b is in the class.
func (c Class) Has(b byte) bool { return classes[b]&c != 0 }

// Run returns the length of the run of the class's bytes that opens text.
func (c Class) Run(text []byte) int {
	for i, b := range text {
		if classes[b]&c == 0 {
			return i
		}
	}
	return len(text)
}

// All reports whether every byte of text is in the class.
func (c Class) All(text []byte) bool { return c.Run(text) == len(text) }

// Trim returns text without the class's bytes at either end.
func (c Class) Trim(text []byte) []byte {
	text = text[c.Run(text):]
	for len(text) > 0 && c.Has(text[len(text)-1]) {
		text = text[:len(text)-1]
	}
	return text
}

// Lower folds an ASCII letter to lower case.
func Lower(b byte) byte {
	if b-'A' < 26 {
		return b + 'a' - 'A'
	}
	return b
}

// EqualFold reports whether text is lower in any ASCII case.
func EqualFold(text []byte, lower string) bool {
	if len(text) != len(lower) {
		return false
	}
	for i, b := range text {
		if Lower(b) != lower[i] {
			return false
		}
	}
	return true
}
