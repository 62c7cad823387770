// Package scan holds the byte-level tools that every format shares: byte
// classes, a cursor that knows when it ran out of input, and tag patterns.
package scan

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
	"unsafe"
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

// View returns the bytes of s without a copy. They must not be changed.
func View(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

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

// Unescaped returns the length of the run that opens text and holds no control
// character, backslash or quote. It reads eight bytes at a time.
func Unescaped(text []byte, quote byte) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	quotes := ones * uint64(quote)
	i := 0
	for ; i+8 <= len(text); i += 8 {
		w := binary.LittleEndian.Uint64(text[i:])
		// A subtraction borrows into the high bit of the first byte below its operand.
		found := ((w - ones*' ') | ((w ^ quotes) - ones) | ((w ^ ones*'\\') - ones)) &^ w & highs
		if found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	for i < len(text) && text[i] >= ' ' && text[i] != quote && text[i] != '\\' {
		i++
	}
	return i
}

// WholeRunes returns the length of text without the start of a UTF-8 character
// that later bytes may finish.
func WholeRunes(text []byte) int {
	for i := len(text) - 1; i >= 0 && i > len(text)-utf8.UTFMax && text[i] >= utf8.RuneSelf; i-- {
		if utf8.RuneStart(text[i]) {
			if !utf8.FullRune(text[i:]) {
				return i
			}
			break
		}
	}
	return len(text)
}

// Append is append with a capacity that doubles at any size, so that a growing
// buffer is copied twice at most, where append would copy it five times.
func Append(dst, text []byte) []byte {
	if len(text) > cap(dst)-len(dst) {
		dst = Grow(dst, len(text))
	}
	return append(dst, text...)
}

// Grow returns buf with room for at least n more bytes.
func Grow(buf []byte, n int) []byte {
	if n <= cap(buf)-len(buf) {
		return buf
	}
	return append(make([]byte, 0, max(2*cap(buf), len(buf)+n, 64)), buf...)
}

// AppendShort is Append for a few bytes, which a loop copies faster than a call does.
func AppendShort(dst, text []byte) []byte {
	n := len(dst)
	if len(text) > cap(dst)-n {
		return Append(dst, text)
	}
	dst = dst[:n+len(text)]
	for i, b := range text {
		dst[n+i] = b
	}
	return dst
}

// EndsAtLineStart reports whether only blanks follow the last line break, given
// whether that was so before text.
func EndsAtLineStart(text []byte, before bool) bool {
	for i := len(text) - 1; i >= 0; i-- {
		if !Blank.Has(text[i]) {
			return text[i] == '\n'
		}
	}
	return before
}
