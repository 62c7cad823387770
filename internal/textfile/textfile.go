// Package textfile reads text as editors and shells save it.
package textfile

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"unicode/utf16"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

var (
	errHalfCharacter = errors.New("the UTF-16 text ends in half a character")
	errUTF32         = errors.New("the text is UTF-32: save it as UTF-8")
)

// Decode returns a file's text in UTF-8, without a byte order mark.
func Decode(data []byte) ([]byte, error) {
	text, err := io.ReadAll(NewReader(bytes.NewReader(data)))
	return bytes.TrimPrefix(text, []byte(byteOrderMark)), err
}

// NewReader converts UTF-16 to UTF-8 and drops its byte order mark. Any other
// input passes unchanged, each piece as soon as it arrives.
func NewReader(r io.Reader) io.Reader {
	return &reader{in: bufio.NewReader(r)}
}

type reader struct {
	in      *bufio.Reader
	sniffed bool
	order   binary.ByteOrder // nil unless the input is UTF-16
	decoded bytes.Buffer
	err     error
}

func (r *reader) Read(p []byte) (int, error) {
	if !r.sniffed {
		r.sniffed = true
		r.err = r.sniff()
	}
	if r.order == nil && r.err == nil {
		return r.in.Read(p)
	}
	for r.err == nil && r.decoded.Len() < len(p) && (r.decoded.Len() == 0 || r.in.Buffered() >= 4) {
		r.err = r.decodeRune()
	}
	if r.decoded.Len() == 0 {
		return 0, r.err
	}
	return r.decoded.Read(p)
}

// sniff finds the encoding from a byte order mark, or from the zero bytes of
// two ASCII characters. It waits for more input only after a byte that UTF-8
// text cannot start with.
func (r *reader) sniff() error {
	head, err := r.in.Peek(1)
	if err != nil {
		return err
	}
	size := min(r.in.Buffered(), 4)
	if head[0] == 0 || head[0] >= 0xFE {
		size = 4
	}
	if head, err = r.in.Peek(size); err != nil && !errors.Is(err, io.EOF) {
		return err
	}
	switch start := string(head); {
	case start == "\xFF\xFE\x00\x00" || start == "\x00\x00\xFE\xFF":
		return errUTF32
	case len(start) >= 2 && start[:2] == "\xFF\xFE":
		r.order = binary.LittleEndian
		_, err = r.in.Discard(2)
		return err
	case len(start) >= 2 && start[:2] == "\xFE\xFF":
		r.order = binary.BigEndian
		_, err = r.in.Discard(2)
		return err
	case len(start) < 4:
	case start[0] != 0 && start[1] == 0 && start[2] != 0 && start[3] == 0:
		r.order = binary.LittleEndian
	case start[0] == 0 && start[1] != 0 && start[2] == 0 && start[3] != 0:
		r.order = binary.BigEndian
	}
	return nil
}

func (r *reader) decodeRune() error {
	units, err := r.in.Peek(2)
	if len(units) == 1 && errors.Is(err, io.EOF) {
		return errHalfCharacter
	}
	if err != nil {
		return err
	}
	char, size := rune(r.order.Uint16(units)), 2
	if utf16.IsSurrogate(char) {
		if units, _ = r.in.Peek(4); len(units) == 4 {
			if char = utf16.DecodeRune(char, rune(r.order.Uint16(units[2:]))); char != utf8.RuneError {
				size = 4
			}
		}
	}
	r.decoded.WriteRune(char)
	_, err = r.in.Discard(size)
	return err
}
