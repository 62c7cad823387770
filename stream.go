package toolcall

import (
	"errors"
	"io"
	"iter"

	"github.com/toolcall/toolcall/internal/provider"
)

// A Stream reads one reply from a provider's response, or from plain text.
// Calls in the text and the provider's native calls come out as the same events.
//
// A Stream is read once, by one of Events, Collect and Text. It starts no
// goroutine and never closes its reader: to interrupt a read, cancel the request.
type Stream struct {
	decoder *provider.Decoder
	router  router
	err     error // bad options, or a second reading
}

var (
	errStreamUsed = errors.New("toolcall: the stream has already been read")
	errLoopLeft   = errors.New("toolcall: the loop over the events was left")
)

// NewStream returns a Stream that reads from r, usually an HTTP response's
// body. Nothing is read yet, and bad options are the first error of the reading.
func NewStream(r io.Reader, opts Options) *Stream {
	s := &Stream{router: router{opts: opts}}
	s.router.text = NewParser(opts, s.router.textEvent)
	config, err := opts.decoderConfig()
	if s.err = s.router.text.err; s.err == nil {
		s.err = err
	}
	s.decoder = provider.NewDecoder(r, &s.router, config)
	return s
}

// Events yields each event as soon as its bytes arrive; an event's data is
// borrowed for that turn of the loop. Spans count the reply's text alone, so
// those of a provider's reasoning and native calls are empty.
//
// If the input fails, the last turn has the error, after all that was complete:
// [ErrCut], [ErrProtocol], [ErrLimit] or a [*ProviderError].
func (s *Stream) Events() iter.Seq2[Event, error] {
	return func(yield func(Event, error) bool) {
		err := s.run(func(ev Event) error {
			if !yield(ev, nil) {
				return errLoopLeft
			}
			return nil
		})
		if err != nil && err != errLoopLeft {
			yield(Event{}, err)
		}
	}
}

// Collect reads the whole reply. With an error it returns all that came before it.
func (s *Stream) Collect() (Result, error) {
	var c collector
	err := s.run(c.add)
	result := c.result()
	result.Stop, result.ProviderStop, result.Usage = s.Stop(), s.ProviderStop(), s.Usage()
	return result, err
}

// Text returns a reader of the visible text alone. Each [EventCall] and
// [EventFailedCall] goes to onCall, which may be nil, inside Read and once the
// text before it has been read. The reader ends with io.EOF, the stream's error
// or onCall's.
func (s *Stream) Text(onCall func(Event) error) io.Reader {
	r := &textReader{decoder: s.decoder, onCall: onCall}
	r.err = s.start(r.add)
	return r
}

// Stop returns how the reply ended, once it has been read. After a failure it is [StopUnknown].
func (s *Stream) Stop() Stop { return Stop(s.decoder.Ending().Stop) }

// ProviderStop returns the provider's own word for Stop, such as "pause_turn", or "" if it gave none.
func (s *Stream) ProviderStop() string { return s.decoder.Ending().Word }

// Usage returns the provider's token counts, which are final once the reply has been read.
func (s *Stream) Usage() Usage { return Usage(s.decoder.Usage()) }

// start claims the stream for its one reading.
func (s *Stream) start(emit func(Event) error) error {
	if s.err != nil {
		return s.err
	}
	s.router.emit, s.err = emit, errStreamUsed
	return nil
}

func (s *Stream) run(emit func(Event) error) error {
	err := s.start(emit)
	for err == nil {
		err = s.decoder.Next()
	}
	if err == io.EOF {
		return nil
	}
	return responseError(err)
}

// A textReader holds the text and calls of one payload until they are read.
type textReader struct {
	decoder *provider.Decoder
	onCall  func(Event) error
	text    []byte
	read    int // how much of text has been returned
	calls   []placedCall
	err     error
}

// A placedCall is a call, or a failed one, that follows text[:after].
type placedCall struct {
	event Event
	after int
}

func (r *textReader) add(ev Event) error {
	switch {
	case ev.Kind == EventText:
		r.text = append(r.text, ev.Data()...)
	case (ev.Kind == EventCall || ev.Kind == EventFailedCall) && r.onCall != nil:
		r.calls = append(r.calls, placedCall{ev, len(r.text)})
	}
	return nil
}

func (r *textReader) Read(p []byte) (int, error) {
	for {
		end := len(r.text)
		if len(r.calls) > 0 {
			end = r.calls[0].after
		}
		switch {
		case r.read < end || len(p) == 0:
			n := copy(p, r.text[r.read:end])
			r.read += n
			return n, nil
		case len(r.calls) > 0:
			call := r.calls[0].event
			r.calls = r.calls[1:]
			if err := r.onCall(call); err != nil {
				r.text, r.calls, r.err = r.text[:end], nil, err
			}
		case r.err != nil:
			return 0, r.err
		default:
			r.text, r.read = r.text[:0], 0
			r.err = responseError(r.decoder.Next())
		}
	}
}
