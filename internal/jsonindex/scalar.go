package jsonindex

import (
	"encoding/binary"
	"math/bits"
)

// The functions named for an end return the offset after a token or, with
// false, that of the first wrong byte, which is len(b) if the token is unfinished.

// IsSpace reports whether c is JSON whitespace.
func IsSpace(c byte) bool {
	return c <= ' ' && (c == ' ' || c == '\n' || c == '\r' || c == '\t')
}

// SkipSpace returns the offset of the first byte from i on that is not whitespace.
func SkipSpace(b []byte, i int) int {
	for i < len(b) && IsSpace(b[i]) {
		i++
	}
	return i
}

func scalarEnd(b []byte, i int) (int, bool) {
	switch b[i] {
	case '"':
		end, _, ok := stringEnd(b, i+1)
		return end, ok
	case 't':
		return wordEnd(b, i, "true")
	case 'f':
		return wordEnd(b, i, "false")
	case 'n':
		return wordEnd(b, i, "null")
	}
	return numberEnd(b, i)
}

func wordEnd(b []byte, i int, word string) (int, bool) {
	for j := range len(word) {
		if i+j == len(b) || b[i+j] != word[j] {
			return i + j, false
		}
	}
	return i + len(word), true
}

func numberEnd(b []byte, i int) (int, bool) {
	if b[i] == '-' {
		i++
	}
	ok := true
	if i < len(b) && b[i] == '0' {
		i++
	} else {
		i, ok = digitsEnd(b, i)
	}
	if ok && i < len(b) && b[i] == '.' {
		i, ok = digitsEnd(b, i+1)
	}
	if ok && i < len(b) && b[i]|0x20 == 'e' {
		if i++; i < len(b) && (b[i] == '+' || b[i] == '-') {
			i++
		}
		i, ok = digitsEnd(b, i)
	}
	return i, ok
}

func digitsEnd(b []byte, start int) (int, bool) {
	i := start
	for i < len(b) && b[i]-'0' <= 9 {
		i++
	}
	return i, i > start
}

// stringEnd starts after the opening quote.
func stringEnd(b []byte, i int) (end int, escaped, ok bool) {
	for {
		if i = plainEnd(b, i); i == len(b) || b[i] < ' ' {
			return i, escaped, false
		}
		if b[i] == '"' {
			return i + 1, escaped, true
		}
		escaped = true
		if i++; i == len(b) {
			return i, escaped, false
		}
		if b[i] == 'u' {
			for range 4 {
				if i++; i == len(b) || hexDigit(b[i]) < 0 {
					return i, escaped, false
				}
			}
		} else if unescaped[b[i]] == 0 {
			return i, escaped, false
		}
		i++
	}
}

// plainEnd returns the offset of the first quote, backslash or control
// character from i on, or len(b). It tests eight bytes at a time.
func plainEnd(b []byte, i int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; i+8 <= len(b); i += 8 {
		w := binary.LittleEndian.Uint64(b[i:])
		// A subtraction borrows, and so sets the high bit, in the first byte sought.
		if hit := ((w - ' '*ones) | (w ^ '"'*ones - ones) | (w ^ '\\'*ones - ones)) &^ w & highs; hit != 0 {
			return i + bits.TrailingZeros64(hit)/8
		}
	}
	for i < len(b) && b[i] >= ' ' && b[i] != '"' && b[i] != '\\' {
		i++
	}
	return i
}

func hexDigit(c byte) rune {
	switch {
	case c-'0' <= 9:
		return rune(c - '0')
	case c|0x20-'a' < 6:
		return rune(c|0x20-'a') + 10
	}
	return -1
}
