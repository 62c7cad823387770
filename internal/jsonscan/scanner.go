// Package jsonscan reads JSON as models write it, and the literals of Python
// and Gemma, from input that is still arriving.
package jsonscan

import (
	"bytes"

	"github.com/toolcall/toolcall/internal/scan"
)

// A Token is one step through a value.
type Token uint8

// The tokens. The first four are not part of the value; all but More repeat.
const (
	More    Token = iota // the input is used up
	Done                 // the value is complete
	Invalid              // Pos is at the fault, and Expected says what should be there
	TooDeep

	BeginObject
	EndObject
	BeginArray
	EndArray
	Key // Text is the whole key
	BeginString
	StringPart // Text is the next piece
	EndString  // Text is the last piece
	Literal    // Text is null, true, false or a number
)

// Syntax selects a relative of JSON. The zero value is JSON itself.
type Syntax struct {
	Python bool
	// RawQuote, in lower case, stands round strings that have no escapes. Keys are then bare.
	RawQuote string
}

// A Scanner reads one value. It keeps offsets, not input: each call gets the
// same bytes as before, and perhaps more.
type Scanner struct {
	Pos int
	// Start is where the latest token began.
	Start int
	// Text is borrowed until the next call.
	Text     []byte
	Expected string
	Slips

	syntax   Syntax
	state    state
	failedIn state
	comment  comment
	maxDepth int
	closers  []byte // of the open containers
	str      String
	key      []byte
}

// A state is named after the input just read.
type state uint8

const (
	atValue     state = iota // nothing, or a colon
	atFirstItem              // [
	atItem                   // [1,
	atFirstKey               // {
	atKey                    // {"a":1,
	afterKey                 // {"a"
	afterValue               // [1
	inString                 // "ab
	inKey                    // {"ab
	inWord                   // tru
	inBareKey                // {ab
	done
	invalid
	tooDeep
)

type comment uint8

const (
	noComment comment = iota
	lineComment
	blockComment
)

// soleItem is the closer of a parenthesis that has had no comma yet, and so is
// no tuple unless it is empty.
const soleItem = '('

// Reset starts on a value at pos.
func (s *Scanner) Reset(syntax Syntax, pos, maxDepth int) {
	s.Pos, s.Start, s.Slips, s.syntax = pos, pos, Slips{}, syntax
	s.state, s.comment, s.maxDepth, s.closers = atValue, noComment, maxDepth, s.closers[:0]
}

// Depth returns the number of open containers.
func (s *Scanner) Depth() int { return len(s.closers) }

// InString returns the string value that is being read, if no input is pending in it.
func (s *Scanner) InString() *String {
	if s.state != inString {
		return nil
	}
	return &s.str
}

// Source returns the latest piece of a string as JSON spells it, or nil if the input did not.
func (s *Scanner) Source() []byte { return s.str.Source }

// PartialKey returns what has been read of an unfinished key.
func (s *Scanner) PartialKey(buf []byte) []byte {
	switch s.state {
	case inKey:
		return s.key
	case inBareKey:
		return buf[s.Start:s.Pos]
	}
	return nil
}

// AtValue passes the colon and space after a key, and reports whether Pos is
// at the value's first byte.
func (s *Scanner) AtValue(buf []byte) bool {
	if s.state == afterKey && s.skipSpace(buf) && buf[s.Pos] == ':' {
		s.Pos++
		s.state = atValue
	}
	return s.state == atValue && s.skipSpace(buf)
}

// AfterValue reports whether the input's end, or the token that was Invalid,
// came after a whole value.
func (s *Scanner) AfterValue() bool {
	return s.state == afterValue || s.state == invalid && s.failedIn == afterValue
}

// SkipValue goes on at end, after a value that another scanner read.
func (s *Scanner) SkipValue(end int) {
	s.Pos = end
	s.endValue()
}

// Next returns the next token.
func (s *Scanner) Next(buf []byte) Token {
	for {
		switch s.state {
		case inString:
			return s.stringPart(buf)
		case inKey:
			return s.quotedKey(buf)
		case inWord:
			return s.word(buf)
		case inBareKey:
			return s.bareKey(buf)
		case done:
			return Done
		case invalid:
			return Invalid
		case tooDeep:
			return TooDeep
		}
		if !s.skipSpace(buf) {
			return More
		}
		s.Start = s.Pos
		b := buf[s.Pos]
		switch s.state {
		case afterKey:
			if b != ':' {
				return s.fail("a colon after the key")
			}
			s.Pos++
			s.state = atValue
		case afterValue:
			if b != ',' {
				return s.close(b)
			}
			s.comma()
		case atFirstKey, atKey:
			if b == '}' {
				return s.close(b)
			}
			return s.openKey(buf)
		default:
			if s.state != atValue && (b == ']' || b == ')') {
				return s.close(b)
			}
			return s.openValue(buf)
		}
	}
}

// Skim reads on to a token that is not part of the value.
func (s *Scanner) Skim(buf []byte) Token {
	for {
		if token := s.Next(buf); token <= TooDeep {
			return token
		}
	}
}

func (s *Scanner) fail(expected string) Token {
	s.failedIn, s.state, s.Expected = s.state, invalid, expected
	return Invalid
}

// skipSpace passes whitespace and comments, and reports whether a token follows.
func (s *Scanner) skipSpace(buf []byte) bool {
	for s.Pos < len(buf) {
		if s.comment != noComment {
			if !s.skipComment(buf) {
				return false
			}
			continue
		}
		switch b := buf[s.Pos]; {
		case scan.Space.Has(b):
			s.Pos++
		case b != '/' || s.syntax.Python:
			return true
		case s.Pos+1 == len(buf):
			return false
		case buf[s.Pos+1] == '/':
			s.Pos, s.comment, s.Loose = s.Pos+2, lineComment, true
		case buf[s.Pos+1] == '*':
			s.Pos, s.comment, s.Loose = s.Pos+2, blockComment, true
		default:
			return true
		}
	}
	return false
}

func (s *Scanner) skipComment(buf []byte) bool {
	end := "\n"
	if s.comment == blockComment {
		end = "*/"
	}
	n := bytes.Index(buf[s.Pos:], []byte(end))
	if n < 0 {
		s.Pos = max(s.Pos, len(buf)-len(end)+1)
		return false
	}
	s.Pos, s.comment = s.Pos+n+len(end), noComment
	return true
}

func (s *Scanner) comma() {
	s.Pos++
	s.state = atItem
	switch top := &s.closers[len(s.closers)-1]; *top {
	case '}':
		s.state = atKey
	case soleItem:
		*top = ')'
	}
}

func (s *Scanner) open(closer byte, next state, token Token) Token {
	if len(s.closers) >= s.maxDepth {
		s.state = tooDeep
		return TooDeep
	}
	s.Pos++
	s.closers, s.state = append(s.closers, closer), next
	return token
}

func (s *Scanner) close(b byte) Token {
	closer := s.closers[len(s.closers)-1]
	if closer == soleItem {
		if s.state != atFirstItem {
			return s.fail("a comma")
		}
		closer = ')'
	}
	if b != closer {
		if closer == '}' {
			return s.fail(`a comma or "}"`)
		}
		return s.fail("a comma or the end of the list")
	}
	if s.state == atItem || s.state == atKey {
		s.loose()
	}
	s.Pos++
	s.closers = s.closers[:len(s.closers)-1]
	s.endValue()
	if closer == '}' {
		return EndObject
	}
	return EndArray
}

// loose notes a spelling that is a slip in JSON, though not in Python.
func (s *Scanner) loose() {
	s.Loose = s.Loose || !s.syntax.Python
}

func (s *Scanner) endValue() {
	s.state = afterValue
	if len(s.closers) == 0 {
		s.state = done
	}
}

func (s *Scanner) openValue(buf []byte) Token {
	switch b := buf[s.Pos]; {
	case b == '{':
		return s.open('}', atFirstKey, BeginObject)
	case b == '[':
		return s.open(']', atFirstItem, BeginArray)
	case b == '(' && s.syntax.Python:
		return s.open(soleItem, atFirstItem, BeginArray)
	}
	if opened, wait := s.openString(buf); wait {
		return More
	} else if opened {
		s.state = inString
		return BeginString
	}
	s.state = inWord
	return s.word(buf)
}

func (s *Scanner) openKey(buf []byte) Token {
	if opened, wait := s.openString(buf); wait {
		return More
	} else if opened {
		s.state, s.key = inKey, s.key[:0]
		return s.quotedKey(buf)
	}
	s.state = inBareKey
	return s.bareKey(buf)
}
