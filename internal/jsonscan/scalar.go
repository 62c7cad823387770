package jsonscan

import (
	"bytes"

	"github.com/toolcall/toolcall/internal/scan"
)

// openString passes an opening quote, if one is at Pos.
func (s *Scanner) openString(buf []byte) (opened, wait bool) {
	rest := buf[s.Pos:]
	if s.syntax.Python {
		return s.openPythonString(rest)
	}
	if quote := rest[0]; quote == '"' || quote == '\'' {
		s.Loose = s.Loose || quote == '\''
		s.Pos++
		s.str.Open(JSON, quote, s.Pos)
		return true, false
	}
	if delimiter := s.syntax.RawQuote; delimiter != "" {
		if opened, wait = hasPrefix(rest, delimiter); opened {
			s.Pos += len(delimiter)
			s.str.Open(JSON, delimiter[0], s.Pos)
			s.str.delimiter = delimiter
		}
	}
	return opened, wait
}

func (s *Scanner) openPythonString(rest []byte) (opened, wait bool) {
	style, size := Python, 1
	if prefix := scan.Lower(rest[0]); prefix == 'r' || prefix == 'u' {
		if rest, size = rest[1:], 2; len(rest) == 0 {
			return false, true
		}
		if prefix == 'r' {
			style = pythonRaw
		}
	}
	quote := rest[0]
	if quote != '"' && quote != '\'' {
		return false, false
	}
	triple := String{quote: quote, triple: true}
	quotes := triple.closer(rest)
	if quotes < 0 {
		return false, true
	}
	s.Pos += size + max(quotes-1, 0)
	s.str.Open(style, quote, s.Pos)
	s.str.triple = quotes > 0
	return true, false
}

func (s *Scanner) stringPart(buf []byte) Token {
	from := s.Pos
	var ended bool
	s.Text, s.Pos, ended = s.str.Read(buf, from, &s.Slips)
	switch {
	case ended:
		s.endValue()
		return EndString
	case s.Pos == from:
		return More
	}
	return StringPart
}

func (s *Scanner) quotedKey(buf []byte) Token {
	for {
		text, next, ended := s.str.Read(buf, s.Pos, &s.Slips)
		if next == s.Pos {
			return More
		}
		s.Pos = next
		if !ended || len(s.key) > 0 {
			s.key = append(s.key, text...)
			text = s.key
		}
		if ended {
			s.Text, s.state = text, afterKey
			return Key
		}
	}
}

func (s *Scanner) bareKey(buf []byte) Token {
	gemma := s.syntax.RawQuote != ""
	for ; s.Pos < len(buf); s.Pos++ {
		b := buf[s.Pos]
		if scan.Word.Has(b) || gemma && scan.InTag.Has(b) && bytes.IndexByte([]byte(`:,{}"`), b) < 0 {
			continue
		}
		s.Text, s.state = scan.Blank.Trim(buf[s.Start:s.Pos]), afterKey
		// In Python a bare key is a variable, unless it is a number.
		if len(s.Text) == 0 || s.syntax.Python && !scan.Digit.All(s.Text) {
			s.Pos = s.Start
			return s.fail("a quoted key")
		}
		if !gemma {
			s.loose()
		}
		return Key
	}
	return More
}

var nullText, trueText, falseText = []byte("null"), []byte("true"), []byte("false")

// longestKeyword bounds the wait for a word that is no number.
const longestKeyword = len("false")

func (s *Scanner) word(buf []byte) Token {
	s.Pos += scan.Label.Run(buf[s.Pos:])
	text := buf[s.Start:s.Pos]
	if s.Pos == len(buf) && (len(text) <= longestKeyword || scan.Lower(text[0])-'a' >= 26) {
		return More
	}
	switch string(text) {
	case "null", "true", "false":
	case "None":
		text = nullText
		s.loose()
	case "True":
		text = trueText
		s.loose()
	case "False":
		text = falseText
		s.loose()
	default:
		if s.syntax.Python {
			text = s.pythonNumber(text)
		}
		n, ok := ParseNumber(text)
		if !ok {
			s.Pos = s.Start
			return s.fail("a value (a string needs quotes)")
		}
		s.Unusual = s.Unusual || !n.Strict
	}
	s.Text = text
	s.endValue()
	return Literal
}

// pythonNumber spells 1_000, +5 and .5 as JSON does.
func (s *Scanner) pythonNumber(text []byte) []byte {
	s.key = s.key[:0]
	for i, b := range text {
		if b != '_' || i == 0 || !scan.Digit.Has(text[i-1]) {
			s.key = append(s.key, b)
		}
	}
	n, ok := ParseNumber(s.key)
	if !ok {
		return text
	}
	plain := len(s.key)
	s.key = n.Append(s.key)
	return s.key[plain:]
}
