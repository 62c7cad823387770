package sse

import (
	"errors"
	"io"
)

// ErrTooLarge reports an event, or a line, that is larger than the limit.
var ErrTooLarge = errors.New("event too large")

const (
	firstBufferSize = 8 << 10
	// framingSlack is room for the field name and line end round an event at the limit.
	framingSlack = 16
	// maxEmptyReads stops a reader that returns neither bytes nor an error.
	maxEmptyReads = 100
)

// A Buffer holds the unread bytes of a stream. It grows only to fit what its
// user has not discarded, and never waits for more than one read.
type Buffer struct {
	source io.Reader
	limit  int
	buf    []byte
	start  int   // buf[start:] is unread
	err    error // from the source, due once the bytes that came with it are used
}

// NewBuffer returns a Buffer for events of up to limit bytes.
func NewBuffer(source io.Reader, limit int) *Buffer {
	return &Buffer{source: source, limit: limit}
}

// Bytes returns the unread bytes, which are borrowed until the next Fill.
func (b *Buffer) Bytes() []byte { return b.buf[b.start:] }

// Discard drops the first n unread bytes.
func (b *Buffer) Discard(n int) { b.start += n }

// Fill adds at least one byte, or returns the source's error or [ErrTooLarge].
func (b *Buffer) Fill() error {
	if len(b.Bytes())-framingSlack > b.limit {
		return ErrTooLarge
	}
	b.makeRoom()
	for tries := 0; b.err == nil; tries++ {
		if tries == maxEmptyReads {
			b.err = io.ErrNoProgress
			break
		}
		var n int
		n, b.err = b.source.Read(b.buf[len(b.buf):cap(b.buf)])
		if n > 0 {
			b.buf = b.buf[:len(b.buf)+n]
			return nil
		}
	}
	return b.err
}

// makeRoom moves the unread bytes only when the buffer is full, and doubles it
// when they fill half, so that the copying stays linear.
func (b *Buffer) makeRoom() {
	unread := b.Bytes()
	if len(unread) > 0 && len(b.buf) < cap(b.buf) {
		return
	}
	if len(unread) >= cap(b.buf)/2 {
		size := min(2*len(unread), b.limit+2*framingSlack)
		if size = max(size, firstBufferSize); size > cap(b.buf) {
			b.buf = make([]byte, 0, size)
		}
	}
	b.buf, b.start = append(b.buf[:0], unread...), 0
}
