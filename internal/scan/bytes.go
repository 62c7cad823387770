package scan

import (
	"encoding/binary"
	"math/bits"
	"unicode/utf8"
	"unsafe"
)

// View returns the bytes of s without a copy. They must not be changed.
func View(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// WordSize is how many bytes EscapedIn judges at once.
const WordSize = 8

// A Found marks bytes of a word, and is 0 if there are none.
type Found uint64

// First returns the index of the first marked byte.
func (f Found) First() int { return bits.TrailingZeros64(uint64(f)|1<<63) / 8 }

// EscapedIn finds the first control character, backslash or quote in a little-endian word.
func EscapedIn(word uint64, quote byte) Found {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	// A subtraction borrows into the high bit of the first byte below its operand.
	return Found(((word - ones*' ') | ((word ^ ones*uint64(quote)) - ones) | ((word ^ ones*'\\') - ones)) &^ word & highs)
}

// Unescaped returns the length of the run that opens text and holds no control
// character, backslash or quote.
func Unescaped(text []byte, quote byte) int {
	i := 0
	for ; i+WordSize <= len(text); i += WordSize {
		if found := EscapedIn(binary.LittleEndian.Uint64(text[i:]), quote); found != 0 {
			return i + found.First()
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
	// A small buffer grows faster still, since a new parser pays for each step.
	const least, small = 256, 4 << 10
	return append(make([]byte, 0, max(len(buf)+n, least, min(4*cap(buf), small), 2*cap(buf))), buf...)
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
