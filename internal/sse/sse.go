// Package sse splits a stream into server-sent events by the WHATWG rules.
package sse

import (
	"bytes"
	"errors"
)

// ErrColoured reports a line that a terminal's colour code opens. Skipped as an unknown field, its data would be lost unseen.
var ErrColoured = errors.New("a line starts with a terminal escape code; save the response without colours")

// BOM is the byte order mark that may open a UTF-8 stream.
const BOM = "\xef\xbb\xbf"

// An Event is one server-sent event. Its bytes are borrowed until the next call of Next.
type Event struct {
	Name []byte // empty if the event has none
	Data []byte // the data lines, joined by LF

	// Unended says that the input stopped before the event's blank line, and
	// MidLine that it stopped inside a data line.
	Unended, MidLine bool
}

// A Reader reads events from a Buffer. Once warm it allocates nothing.
type Reader struct {
	in         *Buffer
	name, data []byte
	hasData    bool
	started    bool // the first line, which may hold a BOM, has been read
	afterCR    bool // an LF that comes next belongs to the last line's end
	// The unread bytes hold no LF before lf and no CR before cr. Remembering
	// both spares a search of the whole buffer a line for the one not in use.
	lf, cr int
	err    error
}

// NewReader returns a Reader that takes over in.
func NewReader(in *Buffer) *Reader { return &Reader{in: in} }

// Next returns the next event that has a data field, as soon as its blank line
// is read. Its error is [ErrTooLarge], [ErrColoured] or the source's, which is io.EOF at the end.
func (r *Reader) Next() (Event, error) {
	r.name, r.data, r.hasData = r.name[:0], r.data[:0], false
	for r.err == nil {
		var line []byte
		if line, r.err = r.line(); r.err == ErrTooLarge {
			break
		}
		if !r.started {
			r.started, line = true, bytes.TrimPrefix(line, []byte(BOM))
		}
		isData := len(line) > 0 && r.field(line)
		switch {
		case len(r.data) > r.in.limit:
			r.err = ErrTooLarge
		case hasPrefix(line, "\x1b["):
			r.err = ErrColoured
		case r.hasData && (len(line) == 0 || r.err != nil):
			unended := r.err != nil
			return Event{Name: r.name, Data: r.data, Unended: unended, MidLine: unended && isData}, nil
		case len(line) == 0:
			r.name = r.name[:0]
		}
	}
	return Event{}, r.err
}

// field takes in one line, and reports whether it held data.
func (r *Reader) field(line []byte) bool {
	if value, ok := fieldValue(line, "data"); ok {
		if r.hasData {
			r.data = append(r.data, '\n')
		}
		r.data, r.hasData = append(r.data, value...), true
		return true
	}
	if value, ok := fieldValue(line, "event"); ok {
		r.name = append(r.name[:0], value...)
		return false
	}
	// Outside the standard, a server that fails may write its error in an "error"
	// field or on a bare line. Skipped as unknown, it would leave no trace.
	if value, _ := fieldValue(line, "error"); !r.hasData && (hasPrefix(value, "{") || hasPrefix(line, `{"error"`)) {
		r.name = append(r.name[:0], "error"...)
		r.data, r.hasData = append(r.data, line[bytes.IndexByte(line, '{'):]...), true
		return true
	}
	return false
}

func hasPrefix(b []byte, prefix string) bool {
	return len(b) >= len(prefix) && string(b[:len(prefix)]) == prefix
}

// fieldValue returns the value of line if it is a field of the given name.
func fieldValue(line []byte, name string) ([]byte, bool) {
	if !hasPrefix(line, name) {
		return nil, false
	}
	switch rest := line[len(name):]; {
	case len(rest) == 0:
		return nil, true
	case rest[0] != ':':
		return nil, false
	case len(rest) > 1 && rest[1] == ' ':
		return rest[2:], true
	default:
		return rest[1:], true
	}
}

// line returns the next line without its end or, with an error, what is left of the input.
func (r *Reader) line() ([]byte, error) {
	for {
		unread := r.in.Bytes()
		if r.afterCR && len(unread) > 0 {
			r.afterCR = false
			if unread[0] == '\n' {
				r.discard(1)
				continue
			}
		}
		r.lf, r.cr = indexFrom(unread, r.lf, '\n'), indexFrom(unread, r.cr, '\r')
		if end := min(r.lf, r.cr); end < len(unread) {
			r.afterCR = end == r.cr
			r.discard(end + 1)
			return unread[:end], nil
		}
		if err := r.in.Fill(); err != nil {
			return r.in.Bytes(), err
		}
	}
}

func (r *Reader) discard(n int) {
	r.in.Discard(n)
	r.lf, r.cr = max(r.lf-n, 0), max(r.cr-n, 0)
}

// indexFrom returns the offset of the first c at or after from, or len(b).
func indexFrom(b []byte, from int, c byte) int {
	if from == len(b) || b[from] == c {
		return from
	}
	if i := bytes.IndexByte(b[from:], c); i >= 0 {
		return from + i
	}
	return len(b)
}
