package jsonscan

import (
	"encoding/binary"

	"github.com/toolcall/toolcall/internal/scan"
)

// shortEscapes holds the letter that follows the backslash, for the bytes that have one.
var shortEscapes = [256]byte{'"': '"', '\\': '\\', '\n': 'n', '\r': 'r', '\t': 't'}

// AppendEscaped appends text, which is valid UTF-8, as the content of a JSON string.
func AppendEscaped(dst, text []byte) []byte {
	const hex = "0123456789abcdef"
	for i := 0; i < len(text); i++ {
		if rest := len(text) - i; rest >= scan.WordSize {
			dst, i = escapeWords(scan.Grow(dst, rest+rest/8+2*scan.WordSize), text, i)
			if i == len(text) {
				break
			}
		}
		switch b := text[i]; {
		case shortEscapes[b] != 0:
			dst = append(dst, '\\', shortEscapes[b])
		case b < ' ':
			dst = append(dst, '\\', 'u', '0', '0', hex[b>>4], hex[b&15])
		default:
			dst = append(dst, b)
		}
	}
	return dst
}

// escapeWords goes on from text[i] while the escapes are short ones and dst has
// room. It stores each word whole and then keeps the part before the first
// escape, since source code has one every few words.
func escapeWords(dst, text []byte, i int) ([]byte, int) {
	out, n := dst[:cap(dst)], len(dst)
	for i+scan.WordSize <= len(text) && n+scan.WordSize+1 < len(out) {
		word := binary.LittleEndian.Uint64(text[i : i+scan.WordSize])
		binary.LittleEndian.PutUint64(out[n:n+scan.WordSize], word)
		found := scan.EscapedIn(word, '"')
		if found == 0 {
			i, n = i+scan.WordSize, n+scan.WordSize
			continue
		}
		plain := found.First()
		i, n = i+plain, n+plain
		letter := shortEscapes[text[i]]
		if letter == 0 {
			break
		}
		out[n], out[n+1] = '\\', letter
		i, n = i+1, n+2
	}
	return out[:n], i
}

// unescapeWords is the reverse: it appends the meaning of buf from pos while the
// escapes are short ones and out has room.
func (s *String) unescapeWords(dst, buf []byte, pos int) ([]byte, int) {
	out, n := dst[:cap(dst)], len(dst)
	meanings, quote, least := &escapes[s.style], s.quote, byte(' ')
	for pos+scan.WordSize < len(buf) && n+scan.WordSize < len(out) {
		word := binary.LittleEndian.Uint64(buf[pos : pos+scan.WordSize])
		binary.LittleEndian.PutUint64(out[n:n+scan.WordSize], word)
		found := scan.EscapedIn(word, quote)
		if found == 0 {
			pos, n = pos+scan.WordSize, n+scan.WordSize
			continue
		}
		plain := found.First()
		pos, n = pos+plain, n+plain
		if buf[pos] < ' ' && s.style != JSON {
			pos, n, s.respelled = pos+1, n+1, true
			continue
		}
		meaning := meanings[buf[pos+1]]
		if buf[pos] != '\\' || meaning == 0 || shortEscapes[meaning] == 0 {
			break
		}
		out[n], least = meaning, min(least, meaning)
		pos, n = pos+2, n+1
	}
	s.control = s.control || least < ' '
	return out[:n], pos
}
