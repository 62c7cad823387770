package transport

import (
	"fmt"
	"slices"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/jsonedit"
	"github.com/toolcall/toolcall/internal/jsonindex"
)

const (
	chunkObject = "chat.completion.chunk"
	maxChoices  = 128 // OpenAI's limit on n
)

// A chatRewriter passes every chunk on with its text replaced, so that fields it
// does not know survive and a chunk whose text is held is its own keep-alive.
// Each call is added whole, in a chunk of its own.
type chatRewriter struct {
	x   *exchange
	out *eventWriter

	head    jsonindex.Value // what every chunk of the response has in common
	choices []*chatChoice   // by index, with gaps
	retried *chatChoice     // the one that this attempt is for, after the first

	repeater repeater
	repeated *chatChoice // whose chunk it has learnt

	usage     tally
	usageOwed bool // some was held back, to be summed

	content, delta, list, chunk []byte // scratch
}

type chatChoice struct {
	*reply
	index     []byte
	nextCall  int
	afterCall bool // a call was the last thing sent

	native     map[int]int // from the provider's index of a call to ours, which is refused or above
	lastNative int
	nativeID   string
}

const refused = -1

func (chatProtocol) newRewriter(x *exchange, out *eventWriter) rewriter {
	return &chatRewriter{x: x, out: out}
}

func (w *chatRewriter) event(name []byte, chunk jsonindex.Value) (last bool, err error) {
	choices, usage := chunk.Get("choices"), chunk.Get("usage")
	w.usage.replace(usage)
	w.repeater.forget()
	if choices.Kind() != jsonindex.Array || !choices.First().Exists() {
		if changes := w.chunkChanges(nil, usage); !usage.Exists() || !w.usageOwed {
			w.out.event(string(name), editIfObject(chunk, changes))
		}
		return false, nil
	}
	if !w.head.Exists() {
		var members []jsonedit.Change
		for _, key := range []string{"id", "object", "created", "model", "system_fingerprint", "service_tier"} {
			members = append(members, set(key, chunk.Get(key).Raw()))
		}
		w.head = jsonedit.Parse(object(members...))
	}

	count := 0
	for range choices.All() {
		count++
	}
	for i, choice := range choices.All() {
		// The chunk's other fields go with its last choice, so that they are sent once.
		carrier := w.head
		if i == count-1 {
			carrier = chunk
		}
		if err := w.rewrite(carrier, choice); err != nil {
			return false, err
		}
	}
	if choice := choices.First(); count == 1 && w.retried == nil && !usage.Exists() && isOnlyText(choice.Get("delta")) {
		if w.repeated = w.choices[choice.Get("index").Int(0)]; !w.repeated.finished {
			w.repeater.learn(choice.Get("delta").Get("content"))
		}
	}
	return false, nil
}

func isOnlyText(delta jsonindex.Value) bool {
	for _, member := range delta.All() {
		if key := string(member.Key()); member.Exists() && key != "content" && key != "role" {
			return false
		}
	}
	return delta.Get("content").Kind() == jsonindex.String
}

func (w *chatRewriter) repeat(data []byte) (bool, error) {
	text, c := w.repeater.match(data), w.repeated
	if text == nil || c.afterCall {
		return false, nil
	}
	if err := c.writeEscaped(text); err != nil {
		return true, err
	}
	w.out.event("", w.repeater.with(c.out.lead))
	w.sendCalls(c)
	c.out.clear()
	return true, nil
}

func editIfObject(v jsonindex.Value, changes []jsonedit.Change) []byte {
	if len(changes) == 0 || v.Kind() != jsonindex.Object {
		return v.Raw()
	}
	return jsonedit.Edit(v, changes...)
}

// chunkChanges adds what makes a chunk part of the one response. SDKs either add
// up the usage of all chunks or take the last, so only the final sum is sent.
func (w *chatRewriter) chunkChanges(changes []jsonedit.Change, usage jsonindex.Value) []jsonedit.Change {
	if w.retried != nil {
		changes = append(changes, set("id", w.head.Get("id").Raw()), set("created", w.head.Get("created").Raw()))
	}
	if !usage.Exists() {
		return changes
	}
	if w.usageOwed = w.slipped() != nil; w.usageOwed {
		return append(changes, jsonedit.Remove("usage"))
	} else if w.retried != nil {
		return append(changes, set("usage", w.usage.total()))
	}
	return changes
}

func (w *chatRewriter) choiceAt(index int) (*chatChoice, error) {
	if w.retried != nil {
		return w.retried, nil
	}
	if index < 0 || index >= maxChoices {
		return nil, fmt.Errorf("%w: a choice has the index %d, and the most is %d", toolcall.ErrProtocol, index, maxChoices-1)
	}
	for len(w.choices) <= index {
		w.choices = append(w.choices, nil)
	}
	if w.choices[index] == nil {
		w.choices[index] = &chatChoice{reply: w.x.newReply(), index: jsonedit.Int(index)}
	}
	return w.choices[index], nil
}

// rewrite sends one choice of a chunk, and the calls that it completes.
func (w *chatRewriter) rewrite(chunk, choice jsonindex.Value) error {
	c, err := w.choiceAt(choice.Get("index").Int(0))
	if err != nil {
		return err
	}
	reason := choice.Get("finish_reason")
	if reason.Is("error") {
		return fmt.Errorf(`%w: the reply ended with finish_reason "error"`, toolcall.ErrCut)
	}
	ends := len(reason.Escaped()) > 0
	changes := append(make([]jsonedit.Change, 0, 6), set("index", c.index))
	if c.finished { // some servers repeat the reason with the usage
		if ends {
			changes = append(changes, finishChanges(c.reply, choice)...)
		}
		w.send(chunk, choice, changes)
		return nil
	}
	return w.advance(c, chunk, choice, ends, changes)
}

func (w *chatRewriter) advance(c *chatChoice, chunk, choice jsonindex.Value, ends bool, changes []jsonedit.Change) error {
	delta := choice.Get("delta")
	otherParts, err := readChatMessage(c.reply, delta)
	if err != nil {
		return err
	}
	deltaChanges := c.passNative(make([]jsonedit.Change, 0, 4), delta)
	if ends {
		if err := c.finish(choice.Get("finish_reason").Text()); err != nil {
			return err
		}
	}

	switch hasText := len(c.out.lead)+len(otherParts) > 0; {
	case hasText || !c.afterCall && delta.Get("content").Exists():
		w.content, c.afterCall = appendChatContent(w.content[:0], otherParts, c.out.lead), false
		deltaChanges = append(deltaChanges, set("content", w.content))
	case delta.Get("content").Exists(): // even empty, it would tell an accumulator that text has begun
		deltaChanges = append(deltaChanges, jsonedit.Remove("content"))
	}
	if w.retried != nil {
		deltaChanges = append(deltaChanges, jsonedit.Remove("role"))
	}
	w.delta = jsonedit.Append(w.delta[:0], delta, deltaChanges...)

	switch {
	case !ends:
		w.send(chunk, choice, append(changes, set("delta", w.delta)))
		w.sendCalls(c)
	case len(c.out.calls)+len(c.out.lead) == 0:
		w.send(chunk, choice, append(append(changes, set("delta", w.delta)), finishChanges(c.reply, choice)...))
	default: // the reason comes last, and alone
		w.out.event("", w.ownChunk(c, w.delta))
		w.sendCalls(c)
		w.send(chunk, choice, append(append(changes, set("delta", emptyObject)), finishChanges(c.reply, choice)...))
	}
	c.out.clear()
	return nil
}

// passNative numbers the provider's own calls along with ours, and drops those that the request does not allow.
func (c *chatChoice) passNative(changes []jsonedit.Change, delta jsonindex.Value) []jsonedit.Change {
	if entries := itemsOf(delta.Get("tool_calls")); len(entries) > 0 {
		var kept [][]byte
		for _, entry := range entries {
			if index := c.nativeIndex(entry); index != refused {
				kept = append(kept, jsonedit.Edit(entry, set("index", jsonedit.Int(index))))
			}
		}
		return append(changes, set("tool_calls", listOrNothing(kept)))
	}
	if function := delta.Get("function_call"); function.First().Exists() && c.nativeIndex(function) == refused {
		return append(changes, jsonedit.Remove("function_call"))
	}
	return changes
}

// nativeIndex finds the call that a fragment belongs to. Some servers give no
// index, or the same to every call, so a new id there starts a new call too.
func (c *chatChoice) nativeIndex(fragment jsonindex.Value) int {
	theirs, id := fragment.Get("index").Int(c.lastNative), fragment.Get("id").Text()
	ours, known := c.native[theirs]
	if !known || theirs == c.lastNative && id != "" && c.nativeID != "" && id != c.nativeID {
		if ours = refused; c.admitNative(chatDefinition(fragment).Get("name").Text()) {
			ours = c.nextCall
			c.nextCall++
		}
		if c.native == nil {
			c.native = map[int]int{}
		}
		c.native[theirs] = ours
	}
	if id != "" || theirs != c.lastNative {
		c.lastNative, c.nativeID = theirs, id
	}
	return ours
}

func (w *chatRewriter) send(chunk, choice jsonindex.Value, changes []jsonedit.Change) {
	w.list = append(jsonedit.Append(append(w.list[:0], '['), choice, changes...), ']')
	outer := w.chunkChanges(append(make([]jsonedit.Change, 0, 4), set("choices", w.list)), chunk.Get("usage"))
	w.chunk = jsonedit.Append(w.chunk[:0], chunk, outer...)
	w.out.event("", w.chunk)
}

func (w *chatRewriter) sendCalls(c *chatChoice) {
	for _, call := range c.out.calls {
		member := set("function_call", chatFunction(call.Name, call.Arguments))
		if !w.x.legacy {
			member = set("tool_calls", jsonedit.Array(chatCall(w.x, call.Call, jsonedit.Int(c.nextCall))))
		}
		c.nextCall++
		w.out.event("", w.ownChunk(c, object(member)))
		if c.afterCall = len(call.after) == 0; !c.afterCall {
			w.out.event("", w.ownChunk(c, object(set("content", jsonedit.AppendString(nil, call.after)))))
		}
	}
}

func (w *chatRewriter) ownChunk(c *chatChoice, delta []byte) []byte {
	choice := object(set("index", c.index), set("delta", delta), set("finish_reason", null))
	return jsonedit.Edit(w.head, set("choices", jsonedit.Array(choice)))
}

func (w *chatRewriter) endAttempt(marked bool) error {
	w.repeater.forget()
	if !w.head.Exists() {
		return errNoEnd
	}
	for _, c := range w.choices {
		if c == nil || c.finished {
			continue
		}
		if !marked {
			return errNoEnd
		}
		if err := w.advance(c, w.head, jsonindex.Value{}, true, []jsonedit.Change{set("index", c.index)}); err != nil {
			return err
		}
	}
	return nil
}

func (w *chatRewriter) find(match func(*reply) bool) *chatChoice {
	if i := slices.IndexFunc(w.choices, func(c *chatChoice) bool { return c != nil && match(c.reply) }); i >= 0 {
		return w.choices[i]
	}
	return nil
}

func (w *chatRewriter) slipped() *chatChoice {
	return w.find(func(r *reply) bool { return r.retryDue })
}

func (w *chatRewriter) next() *reply {
	if c := w.slipped(); c != nil {
		w.retried, c.native = c, nil
		w.usage.nextAttempt()
		return c.reply
	}
	if w.usageOwed {
		w.out.event("", jsonedit.Edit(w.head, set("choices", jsonedit.Array()), set("usage", w.usage.total())))
	}
	w.out.event("", []byte(doneMark))
	return nil
}

func (w *chatRewriter) waiting() bool { return w.find((*reply).waiting) != nil }

func (w *chatRewriter) keepAlive() []byte {
	c := w.find(func(r *reply) bool { return r.retryDue || !r.finished })
	if c == nil || c.native != nil { // an accumulator takes any other delta for the end of a call
		return keepAliveComment
	}
	delta := emptyObject
	if !c.afterCall {
		delta = []byte(`{"content":""}`)
	}
	return slices.Concat([]byte("data: "), w.ownChunk(c, delta), []byte("\n\n"))
}
