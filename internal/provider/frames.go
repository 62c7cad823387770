package provider

import (
	"bytes"
	"io"

	"github.com/toolcall/toolcall/internal/jsonindex"
	"github.com/toolcall/toolcall/internal/sse"
)

// doneMark is the data with which OpenAI, and servers like it, end a stream.
const doneMark = "[DONE]"

// nextText passes on one read of plain text.
func (d *Decoder) nextText() error {
	if len(d.in.Bytes()) == 0 {
		if err := d.in.Fill(); err != nil {
			return d.plainEnded(err)
		}
	}
	text := d.in.Bytes()
	d.in.Discard(len(text))
	return d.sink.Text(text)
}

// plainEnded ends plain text, which has no end mark but the end of its input.
func (d *Decoder) plainEnded(err error) error {
	if err != io.EOF {
		return d.inputEnded(err)
	}
	d.ending.Stop = d.config.PlainStop
	return io.EOF
}

// nextEvent reads one server-sent event.
func (d *Decoder) nextEvent() error {
	event, err := d.events.Next()
	switch {
	case err != nil && d.protocol == TextSSE && d.recognised:
		return d.plainEnded(err)
	case err != nil:
		return d.inputEnded(err)
	case d.repeat(event.Data):
		return nil
	}
	data := bytes.TrimSpace(event.Data)
	isJSON := len(data) > 0 && data[0] == '{'
	switch {
	case string(event.Name) == "error":
		return d.errorEvent(data)
	case string(data) == doneMark:
		return d.doneEvent()
	case len(event.Data) == 0, isKeepAlive(event.Name):
		return nil
	case d.protocol == TextSSE, d.protocol == Any && !isJSON && !d.sawJSON:
		return d.textEvent(event, len(data) == 0)
	case len(data) == 0, !isJSON && !isPayloadEvent(event.Name):
		return nil
	case event.Unended && bytes.HasPrefix([]byte(doneMark), data):
		return nil
	}
	return d.payload(event.Name, event.Data, event.Unended)
}

func isKeepAlive(name []byte) bool {
	switch string(name) {
	case "ping", "keepalive", "keep-alive", "heartbeat":
		return true
	}
	return false
}

// isPayloadEvent reports whether an event of this name should hold JSON.
func isPayloadEvent(name []byte) bool {
	return len(name) == 0 || bytes.HasPrefix(name, []byte("message")) ||
		bytes.HasPrefix(name, []byte("content_block")) || bytes.HasPrefix(name, []byte("response."))
}

func (d *Decoder) errorEvent(data []byte) error {
	payload, err := d.index.Parse(data)
	if err != nil {
		return &Failure{Kind: Reported, Message: string(data)}
	}
	if failure := ErrorIn(payload); failure != nil {
		return failure
	}
	return reported(payload)
}

func (d *Decoder) doneEvent() error {
	switch {
	case d.protocol == TextSSE, d.protocol == Any && !d.sawJSON:
		return d.plainEnded(io.EOF)
	case !d.recognised:
		return d.inputEnded(io.EOF)
	}
	return io.EOF
}

// textEvent passes on an event whose data is the text itself.
func (d *Decoder) textEvent(event sse.Event, blank bool) error {
	if event.MidLine {
		_, err := d.events.Next()
		return d.inputEnded(err)
	}
	if d.protocol != TextSSE && blank {
		// Blanks do not yet show whether JSON or text follows.
		if d.blanks = append(d.blanks, event.Data...); len(d.blanks) > d.config.MaxEventBytes {
			return d.inputEnded(sse.ErrTooLarge)
		}
		return nil
	}
	d.protocol, d.recognised = TextSSE, true
	if len(d.blanks) > 0 {
		event.Data, d.blanks = append(d.blanks, event.Data...), nil
	}
	return d.sink.Text(event.Data)
}

// nextObject reads one JSON object, and the punctuation of an array before it.
func (d *Decoder) nextObject() error {
	for {
		c, ok := d.peek(0)
		if !ok {
			return d.inputEnded(d.peekErr)
		}
		if c == '{' {
			break
		}
		if !jsonindex.IsSpace(c) && c != '[' && c != ',' && c != ']' {
			return malformed("text stands where a JSON object should: %s", excerpt(d.in.Bytes()))
		}
		d.in.Discard(1)
	}
	object, err := d.objectAt(0)
	if err == sse.ErrTooLarge {
		return d.inputEnded(err)
	}
	d.in.Discard(len(object))
	if d.repeat(object) {
		return nil
	}
	return d.payload(nil, object, err != nil)
}

// objectAt waits for the object at an offset to close. With an error it returns what there is of it.
func (d *Decoder) objectAt(start int) ([]byte, error) {
	var extent jsonindex.Extent
	for scanned := start; ; {
		unread := d.in.Bytes()
		if n := extent.Scan(unread[scanned:]); n >= 0 {
			if scanned+n-start > d.config.MaxEventBytes {
				return nil, sse.ErrTooLarge
			}
			return unread[start : scanned+n], nil
		}
		scanned = len(unread)
		if err := d.in.Fill(); err != nil {
			return d.in.Bytes()[start:], err
		}
	}
}
