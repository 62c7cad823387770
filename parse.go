package toolcall

import "strings"

// A Result is a whole reply, taken apart.
type Result struct {
	// Text and Thinking are the joined events of those kinds, untrimmed.
	Text, Thinking string
	Calls          []Call
	// Errors holds the calls that failed.
	Errors []*CallError
	Stop   Stop
	// ProviderStop and Usage are set only by [Stream.Collect].
	ProviderStop string
	Usage        Usage
}

// Parse takes a whole reply apart. Unless [Options.Stop] says how the reply
// ended, a call that lacks its closing tag may be cut short, and fails.
//
// A failed call is in the result's Errors. The error is for bad options and
// [ErrLimit]; the result then holds all that came before.
func Parse(reply string, opts Options) (Result, error) {
	var c collector
	p := NewParser(opts, c.add)
	_, err := p.WriteString(reply)
	if err == nil {
		err = p.Close()
	}
	result := c.result()
	result.Stop = opts.Stop
	return result, err
}

// A collector joins events into a Result.
type collector struct {
	text, thinking strings.Builder
	calls          []Call
	errors         []*CallError
}

func (c *collector) add(ev Event) error {
	switch ev.Kind {
	case EventText:
		c.text.Write(ev.Data())
	case EventThinking:
		c.thinking.Write(ev.Data())
	case EventCall:
		c.calls = append(c.calls, *ev.Call())
	case EventFailedCall:
		c.errors = append(c.errors, ev.Failed())
	}
	return nil
}

func (c *collector) result() Result {
	return Result{Text: c.text.String(), Thinking: c.thinking.String(), Calls: c.calls, Errors: c.errors}
}
