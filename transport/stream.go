package transport

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/jsonedit"
	"github.com/toolcall/toolcall/internal/jsonindex"
	"github.com/toolcall/toolcall/internal/provider"
	"github.com/toolcall/toolcall/internal/sse"
)

const (
	eventStream = "text/event-stream"
	doneMark    = "[DONE]"
)

// A rewriter turns the events of every attempt into those of one response.
type rewriter interface {
	// event takes an event's name, which may be empty, and its payload. It reports whether that ends the attempt.
	event(name []byte, payload jsonindex.Value) (last bool, err error)
	// repeat takes an event's data if it is only more text, and reports whether it did.
	repeat(data []byte) (bool, error)
	// endAttempt is told whether an end mark came. Its error is for an attempt that was cut.
	endAttempt(marked bool) error
	// next returns the reply to ask for again or, once it has ended the response, nil.
	next() *reply
	// waiting reports whether output is being held back.
	waiting() bool
	// keepAlive returns a whole event that changes nothing.
	keepAlive() []byte
}

var (
	errNoEnd    = fmt.Errorf("%w: the stream ended before the reply did", toolcall.ErrCut)
	errNoEvents = fmt.Errorf("%w: status 200 came with neither events nor a reply", toolcall.ErrProtocol)
	// errPassedOn ends a stream whose last event is the provider's own error.
	errPassedOn = errors.New("the provider's error was passed on")
)

// A pump reads the provider's responses and writes the caller's.
type pump struct {
	x        *exchange
	rewriter rewriter
	out      eventWriter
	pipe     *pipe
	index    jsonindex.Index

	source io.Reader
	// alive says that an event or a comment has come since the last flush.
	alive bool
}

// stream starts the goroutine that rewrites resp. It ends with x.ctx at the latest.
func (x *exchange) stream(resp *http.Response, cancel context.CancelFunc) *http.Response {
	p := &pump{x: x, pipe: newPipe(x.ctx, cancel)}
	p.rewriter = x.api.newRewriter(x, &p.out)
	rewritten := replaceBody(resp, p.pipe, -1)
	rewritten.Header.Set("Content-Type", eventStream)
	go func() { p.pipe.end(p.report(p.run(resp))) }()
	return rewritten
}

func (p *pump) run(resp *http.Response) error {
	for {
		if err := p.attempt(resp); err != nil {
			return err
		}
		slipped := p.rewriter.next()
		if slipped == nil {
			return nil
		}
		if err := p.flush(); err != nil {
			return err
		}
		var err error
		if resp, err = p.x.send(slipped.restart()); err != nil {
			return readError(err)
		}
	}
}

// report sends what is left. A failure is both an event and the body's error, since clients differ in which they notice.
func (p *pump) report(err error) error {
	if cancelled := p.x.ctx.Err(); cancelled != nil {
		return cancelled
	}
	if err == errPassedOn {
		err = nil
	} else if err != nil {
		p.out.event(p.x.api.errorEvent(), p.x.api.errorBody("api_error", err.Error()))
	}
	if cancelled := p.pipe.send(p.out.take(), nil); cancelled != nil {
		return cancelled
	}
	return err
}

// attempt reads one response, which is told by its first byte, as servers mislabel theirs.
func (p *pump) attempt(resp *http.Response) (err error) {
	closeBody := sync.OnceValue(resp.Body.Close)
	defer closeBody()
	defer context.AfterFunc(p.x.ctx, func() { closeBody() })() // not every body's Read heeds the context

	if p.source, err = decode(resp.Header, resp.Body); err != nil {
		return readError(err)
	}
	body := bufio.NewReaderSize(p, 16)
	first, err := skipBlank(body)
	switch {
	case resp.StatusCode != http.StatusOK:
		data, _ := readAll(body) // the status is reason enough
		return p.noReply(parseBody(data), &noReplyError{resp: resp})
	case err != nil:
		return readError(err)
	case first == '{':
		return p.wholeBody(body)
	}
	return p.events(sse.NewReader(sse.NewBuffer(body, maxBytes)))
}

// skipBlank skips whitespace and the bytes of a byte order mark, and peeks at the next byte.
func skipBlank(body *bufio.Reader) (byte, error) {
	for {
		b, err := body.ReadByte()
		if err != nil {
			return 0, err
		}
		if bytes.IndexByte([]byte(whitespace+sse.BOM), b) < 0 {
			return b, body.UnreadByte()
		}
	}
}

func (p *pump) events(events *sse.Reader) error {
	for count := 0; ; count++ {
		ev, err := events.Next()
		switch {
		case err == io.EOF && count == 0:
			return errNoEvents
		case err == io.EOF:
			return p.rewriter.endAttempt(false)
		case err != nil:
			return readError(err)
		}
		p.alive = true
		if repeated, err := p.rewriter.repeat(ev.Data); err != nil {
			return err
		} else if repeated {
			continue
		}
		payload, err := p.index.Parse(ev.Data)
		switch data := bytes.TrimSpace(ev.Data); {
		case len(data) == 0:
		case string(data) == doneMark:
			return p.rewriter.endAttempt(true)
		case err != nil && ev.Unended:
			if _, err := events.Next(); err != io.EOF {
				return readError(err)
			}
			return errNoEnd
		case string(ev.Name) == "error", provider.ErrorIn(payload) != nil:
			return p.passError(payload, data)
		case err != nil && !mayHoldText(ev.Name):
			p.out.event(string(ev.Name), data)
		case err != nil:
			return fmt.Errorf("%w: an event's data is not JSON: %w", toolcall.ErrProtocol, err)
		default:
			if last, err := p.rewriter.event(ev.Name, payload); err != nil {
				return err
			} else if last {
				return p.rewriter.endAttempt(true)
			}
		}
	}
}

// mayHoldText tells the events that we must read from those, such as a gateway's own, that need not be JSON.
func mayHoldText(name []byte) bool {
	return len(name) == 0 || bytes.HasPrefix(name, []byte("message")) || bytes.HasPrefix(name, []byte("content_block"))
}

// wholeBody reads JSON that came where a stream was asked for.
func (p *pump) wholeBody(body io.Reader) error {
	data, err := readAll(body)
	if err != nil {
		return readError(err)
	}
	whole := jsonedit.Parse(data)
	if !p.x.api.isReply(whole) {
		return p.noReply(whole, errNoEvents)
	}
	for event := range p.x.api.eventsOf(whole) {
		if _, err := p.rewriter.event(nil, jsonedit.Parse(event)); err != nil {
			return err
		}
	}
	return p.rewriter.endAttempt(true)
}

// noReply passes on the error that a body holds, or else returns otherwise.
func (p *pump) noReply(body jsonindex.Value, otherwise error) error {
	if provider.ErrorIn(body) == nil {
		return otherwise
	}
	return p.passError(body, nil)
}

// passError sends the provider's error in the one shape that every SDK notices.
func (p *pump) passError(payload jsonindex.Value, data []byte) error {
	body, first := payload.Raw(), string(payload.First().Key())
	switch inner := payload.Get("error"); {
	case inner.Kind() != jsonindex.Object:
		if failure := provider.ErrorIn(payload); failure != nil && failure.Message != "" {
			data = []byte(failure.Message)
		}
		body = p.x.api.errorBody("api_error", string(data))
	case first != "error" && p.x.api.errorEvent() == "":
		body = object(set("error", inner.Raw()))
	case first == "error":
		body = jsonedit.Edit(payload) // with no space before the key
	}
	p.out.event(p.x.api.errorEvent(), body)
	return errPassedOn
}

// Read reads the provider's response, having first sent all that is ready, since it may block.
func (p *pump) Read(buf []byte) (int, error) {
	if err := p.flush(); err != nil {
		return 0, err
	}
	n, err := p.source.Read(buf)
	p.alive = n > 0 && (buf[0] == ':' || buf[0] == '\n' && isBlank(buf[:n]))
	return n, err
}

// flush sends what is ready or, if the provider's last sign of life led to nothing, a keep-alive.
func (p *pump) flush() error {
	if p.alive && len(p.out.buf) == 0 {
		p.out.buf = append(p.out.buf, p.rewriter.keepAlive()...)
	}
	p.alive = false
	var whileIdle []byte
	if p.rewriter.waiting() {
		whileIdle = p.rewriter.keepAlive()
	}
	return p.pipe.send(p.out.take(), whileIdle)
}
