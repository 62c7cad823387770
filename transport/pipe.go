package transport

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"sync/atomic"
	"time"
)

// keepAliveInterval is the longest silence while output is held back and the provider is silent too.
const keepAliveInterval = 5 * time.Second

// keepAliveComment serves where no event can. One client gives up after 300 such lines in a row.
var keepAliveComment = []byte(": keep-alive\n\n")

// An eventWriter frames events in two buffers by turns: one fills while the caller reads the other.
type eventWriter struct{ buf, spare []byte }

// event writes data on one line, since not every client joins several. That changes no JSON value.
func (w *eventWriter) event(name string, data []byte) {
	if name != "" {
		w.buf = append(append(append(w.buf, "event: "...), name...), '\n')
	}
	w.buf = append(append(w.buf, "data: "...), data...)
	if line := w.buf[len(w.buf)-len(data):]; bytes.IndexByte(line, '\n') >= 0 || bytes.IndexByte(line, '\r') >= 0 {
		for i, b := range line {
			if b == '\n' || b == '\r' {
				line[i] = ' '
			}
		}
	}
	w.buf = append(w.buf, "\n\n"...)
}

// take returns the events written so far. They last until the second take that is not empty.
func (w *eventWriter) take() []byte {
	if len(w.buf) == 0 {
		return nil
	}
	w.buf, w.spare = w.spare[:0], w.buf
	return w.spare
}

// A pipe is the body of a streamed response. It takes a batch only when the last one has been read.
type pipe struct {
	ctx     context.Context
	cancel  context.CancelFunc
	batches chan batch
	ended   chan struct{}
	err     error // set before ended is closed
	closed  atomic.Bool

	idles   bool  // the sender's: the last batch had a keep-alive
	current batch // the reader's
}

type batch struct {
	events    []byte
	whileIdle []byte // to repeat until the next batch, if any
}

func newPipe(ctx context.Context, cancel context.CancelFunc) *pipe {
	return &pipe{ctx: ctx, cancel: cancel, batches: make(chan batch), ended: make(chan struct{})}
}

func (p *pipe) send(events, whileIdle []byte) error {
	if len(events) == 0 && p.idles == (whileIdle != nil) {
		return p.ctx.Err()
	}
	p.idles = whileIdle != nil
	select {
	case p.batches <- batch{events, whileIdle}:
		return nil
	case <-p.ctx.Done():
		return p.ctx.Err()
	}
}

// end is the sender's last act.
func (p *pipe) end(err error) {
	if p.err = err; err == nil {
		p.err = io.EOF
	}
	p.cancel()
	close(p.ended)
}

func (p *pipe) Read(buf []byte) (int, error) {
	if p.closed.Load() {
		return 0, http.ErrBodyReadAfterClose
	}
	for len(p.current.events) == 0 && len(buf) > 0 {
		var idle <-chan time.Time
		if p.current.whileIdle != nil {
			idle = time.After(keepAliveInterval)
		}
		select {
		case p.current = <-p.batches:
		case <-idle:
			p.current.events = p.current.whileIdle
		case <-p.ended:
			return 0, p.err
		}
	}
	n := copy(buf, p.current.events)
	p.current.events = p.current.events[n:]
	return n, nil
}

// Close returns once the sender has stopped and closed the provider's response.
func (p *pipe) Close() error {
	p.closed.Store(true)
	p.cancel()
	<-p.ended
	return nil
}
