package jsonscan

import (
	"bytes"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/toolcall/toolcall/internal/scan"
)

// A Style is a language's way to escape a quoted string.
type Style uint8

// The styles.
const (
	JSON    Style = iota
	Compact       // \n \r \t \" \' \\ \uXXXX; any other backslash is data
	Python
	pythonRaw // r'…'
)

// Slips records what was irregular in the input.
type Slips struct {
	// Loose says that the input is not strict JSON.
	Loose bool
	// Ambiguous says that a string's backslashes may be a Windows path's.
	Ambiguous bool
	// Lossy says that half a surrogate pair became U+FFFD.
	Lossy bool
	// Unusual says that a number is spelled like 007, +5 or .5.
	Unusual bool
}

// A String decodes one quoted string, piece by piece.
type String struct {
	style  Style
	quote  byte
	triple bool
	// delimiter, if set, ends a string that has no escapes.
	delimiter string
	start     int
	// An escape that makes a control character and one that is not known cannot
	// both have been meant.
	control, unknown bool
	scratch          []byte
	// Source is the input behind the latest text that Read returned, if
	// AppendEscaped would give just that; else nil.
	Source    []byte
	respelled bool
}

// maxPiece keeps the scratch buffer small enough to stay in the cache.
const maxPiece = 16 << 10

// Open starts a string whose content begins at start.
func (s *String) Open(style Style, quote byte, start int) {
	*s = String{style: style, quote: quote, start: start, scratch: s.scratch}
}

// Quote returns the byte that may end the string.
func (s *String) Quote() byte { return s.quote }

// Read decodes from pos. It returns the text, borrowed until the next call, and
// where to go on. It needs more input if next is pos and the string is not done.
func (s *String) Read(buf []byte, pos int, slips *Slips) (text []byte, next int, done bool) {
	if s.delimiter != "" {
		return s.readDelimited(buf, pos)
	}
	out, from := s.scratch[:0], pos
	s.respelled = s.quote != '"' || s.style > Compact
	run := pos // buf[run:pos] is decoded text that is not yet in out
	for len(out) < maxPiece {
		pos += scan.Unescaped(buf[pos:], s.quote)
		if pos == len(buf) {
			break
		}
		if buf[pos] == s.quote {
			size := s.closer(buf[pos:])
			if size == 0 {
				pos++
				continue
			}
			next, done = pos+size, size > 0
			break
		}
		if buf[pos] != '\\' {
			slips.Loose, s.respelled = slips.Loose || s.style == JSON, true
			pos++
			continue
		}
		size := 0
		out = append(out, buf[run:pos]...)
		out, size = s.unescape(out, buf, pos, slips)
		if pos += size; size > 0 && len(buf)-pos > 2*scan.WordSize {
			out, pos = s.unescapeWords(scan.Grow(out, min(len(buf)-pos, maxPiece)), buf, pos)
		}
		if run = pos; size == 0 {
			break
		}
	}
	if !done {
		next = pos
	}
	if s.control && s.unknown {
		slips.Ambiguous = true
	}
	if s.Source = nil; !s.respelled {
		s.Source = buf[from:pos]
	}
	if len(out) == 0 {
		return buf[run:pos], next, done
	}
	s.scratch = append(out, buf[run:pos]...)
	return s.scratch, next, done
}

// ReadShort is Read for a few bytes that hold at most single-letter escapes. For
// anything else, such as the string's end, it reports false and reads nothing.
func (s *String) ReadShort(buf []byte, pos int) (text []byte, next int, ok bool) {
	if cap(s.scratch) < len(buf)-pos {
		s.scratch = scan.Grow(nil, len(buf)-pos)
	}
	text, meanings := s.scratch[:0], &escapes[s.style]
	for ; pos < len(buf); pos++ {
		b := buf[pos]
		switch {
		case b == s.quote:
			return nil, 0, false
		case s.delimiter != "":
		case b < ' ' && s.style == JSON:
			return nil, 0, false
		case b != '\\':
		case pos+1 == len(buf):
			return text, pos, true
		default:
			if b = meanings[buf[pos+1]]; b == 0 || pos == s.start+driveLength {
				return nil, 0, false
			}
			s.control = s.control || b < ' '
			pos++
		}
		text = append(text, b)
	}
	return text, pos, true
}

// closer returns the length of the closing quote that opens rest: 0 if the
// quote is data, and -1 if only more input can tell.
func (s *String) closer(rest []byte) int {
	if !s.triple {
		return 1
	}
	for i := range 3 {
		if i == len(rest) {
			return -1
		}
		if rest[i] != s.quote {
			return 0
		}
	}
	return 3
}

func (s *String) readDelimited(buf []byte, pos int) (text []byte, next int, done bool) {
	for end := pos; ; end++ {
		n := bytes.IndexByte(buf[end:], s.delimiter[0])
		if n < 0 {
			return buf[pos:], len(buf), false
		}
		end += n
		if whole, partial := hasPrefix(buf[end:], s.delimiter); whole {
			return buf[pos:end], end + len(s.delimiter), true
		} else if partial {
			return buf[pos:end], end, false
		}
	}
}

// hasPrefix reports whether text starts with prefix, or may once it is longer.
func hasPrefix(text []byte, prefix string) (whole, partial bool) {
	n := min(len(text), len(prefix))
	same := scan.EqualFold(text[:n], prefix[:n])
	return same && n == len(prefix), same && n < len(prefix)
}

// escapes maps, for each style, the letter after a backslash to its meaning.
var escapes = [...][256]byte{
	JSON:      {'n': '\n', 'r': '\r', 't': '\t', '"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f'},
	Compact:   {'n': '\n', 'r': '\r', 't': '\t', '"': '"', '\\': '\\', '\'': '\''},
	Python:    {'n': '\n', 'r': '\r', 't': '\t', '"': '"', '\\': '\\', '\'': '\'', 'b': '\b', 'f': '\f', 'a': '\a', 'v': '\v'},
	pythonRaw: {},
}

// unescape appends the meaning of the escape at pos and returns its length, or
// 0 if it needs more input.
func (s *String) unescape(out, buf []byte, pos int, slips *Slips) ([]byte, int) {
	rest := buf[pos:]
	if len(rest) < 2 {
		return out, 0
	}
	letter := rest[1]
	if escapes[s.style][letter] != 0 {
		meaning := escapes[s.style][letter]
		if meaning < ' ' {
			if pos == s.start+driveLength && isDrive(buf[s.start:pos], letter) {
				if len(rest) < 3 {
					return out, 0
				}
				slips.Ambiguous = slips.Ambiguous || rest[2]-'a' < 26
			}
			s.control = true
		}
		s.respelled = s.respelled || shortEscapes[meaning] != letter
		return append(out, meaning), 2
	}
	s.respelled = true
	switch {
	case s.style == pythonRaw && (letter == s.quote || letter == '\\'):
		return append(out, rest[:2]...), 2
	case s.style == pythonRaw:
		return append(out, '\\'), 1
	case letter == s.quote:
		return append(out, letter), 2
	}
	r, size := s.codePoint(rest)
	switch {
	case size == needMore:
		return out, 0
	case size == notAnEscape:
		s.unknown = true
		slips.Loose = slips.Loose || s.style == JSON
		return append(out, '\\'), 1
	case r == lineJoin:
		return out, size
	case utf16.IsSurrogate(r):
		slips.Lossy = true
	}
	return utf8.AppendRune(out, r), size
}

const driveLength = len("C:")

func isDrive(lead []byte, letter byte) bool {
	return (string(lead) == "C:" || string(lead) == "D:") && (letter == 'n' || letter == 'r' || letter == 't')
}

const (
	needMore    = 0
	notAnEscape = -1
	lineJoin    = rune(-1) // Python's backslash at the end of a line
)

// codePoint reads the numeric escape that opens rest.
func (s *String) codePoint(rest []byte) (r rune, size int) {
	if rest[1] == 'u' {
		return utf16Escape(rest)
	}
	if s.style != Python {
		return 0, notAnEscape
	}
	switch letter := rest[1]; {
	case letter == 'x':
		return hexEscape(rest, 2)
	case letter == 'U':
		return hexEscape(rest, 8)
	case letter == '\n':
		return lineJoin, 2
	case letter == '\r' && len(rest) < 3:
		return 0, needMore
	case letter == '\r' && rest[2] == '\n':
		return lineJoin, 3
	case letter-'0' < 8:
		for size = 1; size < 4; size++ {
			if size == len(rest) {
				return 0, needMore
			}
			if rest[size]-'0' >= 8 {
				break
			}
			r = r*8 + rune(rest[size]-'0')
		}
		return r, size
	}
	return 0, notAnEscape
}

// utf16Escape reads \uXXXX, and the one after it if the two are a surrogate pair.
func utf16Escape(rest []byte) (rune, int) {
	high, size := hexEscape(rest, 4)
	if size <= 0 || high < 0xD800 || high >= 0xDC00 {
		return high, size
	}
	rest = rest[size:]
	if _, partial := hasPrefix(rest, `\u`); partial {
		return 0, needMore
	}
	if !bytes.HasPrefix(rest, []byte(`\u`)) {
		return high, size
	}
	low, lowSize := hexEscape(rest, 4)
	if lowSize == needMore {
		return 0, needMore
	}
	if pair := utf16.DecodeRune(high, low); pair != utf8.RuneError {
		return pair, size + lowSize
	}
	return high, size
}

func hexEscape(rest []byte, digits int) (rune, int) {
	var value uint32
	for i := 2; i < 2+digits; i++ {
		if i == len(rest) {
			return 0, needMore
		}
		switch b := scan.Lower(rest[i]); {
		case b-'0' < 10:
			value = value<<4 | uint32(b-'0')
		case b-'a' < 6:
			value = value<<4 | uint32(b-'a'+10)
		default:
			return 0, notAnEscape
		}
	}
	if value > utf8.MaxRune {
		return 0, notAnEscape
	}
	return rune(value), 2 + digits
}
