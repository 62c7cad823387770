package jsonindex

import (
	"bytes"
	"unicode/utf16"
	"unicode/utf8"
)

// unescaped maps the letter after a backslash to its byte.
var unescaped = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

// An Unescaper decodes a string that comes in pieces. It joins a surrogate pair
// that is split between two, and turns a lone surrogate into U+FFFD.
type Unescaper struct {
	high rune // the first half of a pair, or 0
	buf  []byte
}

// Decode returns the text of the next piece, which must come from
// [Value.Escaped] or [Template.Match]. It is borrowed until the next call.
func (u *Unescaper) Decode(piece []byte) []byte {
	plain := bytes.IndexByte(piece, '\\')
	if plain < 0 && u.high == 0 {
		return piece
	}
	u.buf = u.buf[:0]
	for ; len(piece) > 0; plain = bytes.IndexByte(piece, '\\') {
		if plain < 0 {
			plain = len(piece)
		}
		switch {
		case plain > 0:
			u.dropHigh()
			u.buf, piece = append(u.buf, piece[:plain]...), piece[plain:]
		case piece[1] == 'u':
			u.codeUnit(hexDigit(piece[2])<<12 | hexDigit(piece[3])<<8 | hexDigit(piece[4])<<4 | hexDigit(piece[5]))
			piece = piece[6:]
		default:
			u.dropHigh()
			u.buf, piece = append(u.buf, unescaped[piece[1]]), piece[2:]
		}
	}
	return u.buf
}

// Flush ends the string, and returns U+FFFD if half a pair was waiting.
func (u *Unescaper) Flush() []byte {
	u.buf = u.buf[:0]
	u.dropHigh()
	return u.buf
}

func (u *Unescaper) codeUnit(r rune) {
	if pair := utf16.DecodeRune(u.high, r); pair != utf8.RuneError {
		u.high, r = 0, pair
	}
	u.dropHigh()
	if 0xd800 <= r && r < 0xdc00 {
		u.high = r
	} else {
		u.buf = utf8.AppendRune(u.buf, r)
	}
}

func (u *Unescaper) dropHigh() {
	if u.high != 0 {
		u.high, u.buf = 0, utf8.AppendRune(u.buf, utf8.RuneError)
	}
}

func decodeString(escaped []byte) string {
	var u Unescaper
	text := string(u.Decode(escaped))
	return text + string(u.Flush())
}
