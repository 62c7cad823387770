package provider

import (
	"bytes"
	"fmt"

	"github.com/toolcall/toolcall/internal/jsonindex"
)

// callOverhead is what a waiting call counts against the limit besides its bytes.
const callOverhead = 256

// A queuedCall is a native call on its way to the sink.
type queuedCall struct {
	Call
	index int // the provider's, or noIndex
	// The call's id and its item's, as they are written in payloads.
	writtenID, item string
	unescaper       jsonindex.Unescaper
	waiting         []byte // arguments that the sink has yet to get
	input           []byte // arguments given at the start, which count if no others come
	charged         int    // against the queue's limit
	flaw            Flaw
	next            *queuedCall

	size    int             // of the arguments so far
	opening [len("{}")]byte // their first bytes
	extent  jsonindex.Extent
	whole   bool // the arguments' brackets have closed; followed only for a call with no id

	nameOpen bool // more of the name may come
	begun    bool // the sink has it
	sealed   bool // no more arguments come
	retired  bool // the sink is done with it
	surplus  bool // arguments came after that
}

// emptyObject reports whether the arguments so far are {}, which some servers follow with the real ones.
func (c *queuedCall) emptyObject() bool {
	return c.size == len(c.opening) && string(c.opening[:]) == "{}"
}

// A queue hands interleaved calls to a sink one at a time. The first call
// streams through, and those behind it are buffered until it is settled.
type queue struct {
	sink Sink
	err  *error // the decoder's

	head, tail  *queuedCall
	count       int // of all calls so far
	size, limit int
	directory
}

// push adds a call behind all others.
func (q *queue) push(head Call) *queuedCall {
	call := &queuedCall{Call: head, index: noIndex}
	q.insert(call)
	return call
}

// reject adds a call that must not run.
func (q *queue) reject(head Call, arguments []byte, why Flaw) {
	call := q.push(head)
	call.flaw, call.waiting = why, bytes.Clone(arguments)
	q.charge(call, len(arguments))
	q.advance()
}

// insert adds a call, ahead of any that has a higher index and has not begun.
func (q *queue) insert(call *queuedCall) {
	if q.count++; *q.err == nil {
		*q.err = q.sink.CloseThinking()
	}
	q.charge(call, callOverhead+len(call.ID)+len(call.Name)+len(call.Payload))
	link := &q.head
	if q.tail != nil {
		link = &q.tail.next
	}
	if call.index != noIndex && q.tail != nil && call.index < q.tail.index && q.byIndex[call.index] == nil {
		// The search is bounded, to keep a long queue linear.
		for place, steps := &q.head, 0; *place != nil && steps < remembered; place, steps = &(*place).next, steps+1 {
			if !(*place).begun && (*place).index > call.index {
				link = place
				break
			}
		}
	}
	if call.next, *link = *link, call; call.next == nil {
		q.tail = call
	}
}

func (q *queue) charge(call *queuedCall, n int) {
	call.charged += n
	// The first call is not waiting for another, and the sink has its own limit for it.
	if q.size += n; q.size > q.limit && q.head != nil && (call != q.head || call.Name == "") && *q.err == nil {
		*q.err = &Failure{Kind: TooLarge, Message: fmt.Sprintf("native calls that wait their turn take more than %d bytes (MaxCallBytes)", q.limit)}
	}
}

// add appends to a call's arguments.
func (q *queue) add(call *queuedCall, arguments []byte) {
	if len(arguments) == 0 || *q.err != nil {
		return
	}
	if call.emptyObject() {
		call.whole, call.extent = false, jsonindex.Extent{}
	}
	copy(call.opening[min(call.size, len(call.opening)):], arguments)
	call.size += len(arguments)
	call.nameOpen = false
	if call.ID == "" && !call.whole {
		call.whole = call.extent.Scan(arguments) >= 0
	}
	switch q.advance(); {
	case *q.err != nil:
	case call.retired:
		if !call.surplus && len(bytes.TrimSpace(arguments)) > 0 {
			call.surplus = true
			q.reject(Call{ID: call.ID, Name: call.Name}, arguments, FlawSurplus)
		}
	case call.begun:
		*q.err = q.sink.Arguments(arguments)
	default:
		call.waiting = append(call.waiting, arguments...)
		q.charge(call, len(arguments))
	}
	q.advance()
}

// seal notes that a call has all its arguments. It still waits for the next
// block or the stop reason, since a token limit also ends a call in good order.
func (q *queue) seal(call *queuedCall) {
	call.sealed, call.nameOpen = true, false
	q.advance()
}

// nextBlock ends the sealed calls, since the model has gone on to something else.
func (q *queue) nextBlock() {
	for q.advance(); *q.err == nil && q.head != nil && q.head.sealed; q.advance() {
		q.retire(StopToolCalls)
	}
}

// advance begins the first call, and moves on for as long as the first is
// settled and another waits. The last stays open, to take any surplus.
func (q *queue) advance() {
	for *q.err == nil && q.head != nil {
		call := q.head
		if call.Name != "" && !call.nameOpen && call.flaw == 0 {
			q.begin()
		}
		if call.flaw == 0 && (call.next == nil || !q.settled(call)) {
			return
		}
		q.retire(StopToolCalls)
	}
}

// settled reports whether the first call can make way for the one behind it.
func (q *queue) settled(call *queuedCall) bool {
	overtaken := call.emptyObject() && call.next.size > call.size
	return call.sealed || call.begun && (overtaken || q.sink.CallDone())
}

// begin gives the first call to the sink, unless it has it.
func (q *queue) begin() {
	call := q.head
	if call.begun || *q.err != nil {
		return
	}
	call.begun = true
	q.size, call.charged = q.size-call.charged, 0
	if *q.err = q.sink.BeginCall(call.Call); *q.err == nil && len(call.waiting) > 0 {
		*q.err = q.sink.Arguments(call.waiting)
	}
	call.waiting = nil
}

// retire ends the first call and takes it off the queue.
func (q *queue) retire(stop Stop) {
	call := q.head
	if call.flaw == 0 && call.Name == "" {
		call.flaw = FlawNoName
		if stop == StopLength || stop == StopFiltered {
			call.flaw = FlawCut
		}
	}
	if call.flaw == 0 {
		q.begin()
	}
	if call.begun && call.size == 0 && len(call.input) > 0 && *q.err == nil {
		*q.err = q.sink.Arguments(call.input)
	}
	switch {
	case *q.err != nil:
	case call.begun:
		*q.err = q.sink.EndCall(stop)
	default:
		*q.err = q.sink.RejectCall(call.Call, call.waiting, call.flaw)
	}
	q.size -= call.charged
	if q.head = call.next; q.head == nil {
		q.tail = nil
	}
	call.retired, call.next = true, nil
	call.waiting, call.input, call.Payload, call.unescaper = nil, nil, nil, jsonindex.Unescaper{}
	q.age(call)
}

// finish ends every call. A stop reason can have cut only the last one. A
// failure can have cut any, and then none behind it runs: the calls delivered
// are always the first of those that the whole reply holds.
func (q *queue) finish(stop Stop, failed bool) {
	for behindCut := false; *q.err == nil && q.head != nil; {
		call := q.head
		if behindCut && call.flaw == 0 {
			call.flaw = FlawCut
		}
		behindCut = behindCut || failed && !call.emptyObject()
		if call.next != nil && call.size == 0 && !failed {
			q.retire(StopToolCalls)
		} else {
			q.retire(stop)
		}
	}
}
