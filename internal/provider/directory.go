package provider

import (
	"bytes"

	"github.com/toolcall/toolcall/internal/jsonindex"
)

const (
	noIndex = -1
	// maxNameBytes is past the length of any tool's name.
	maxNameBytes = 512
	// remembered is how many finished calls a late fragment can still be traced to.
	remembered = 256
)

// A fragment says which call a piece of a streamed native call belongs to. Any field may be missing.
type fragment struct {
	index                     int
	id, item, name, arguments jsonindex.Value
}

// route returns the call that a fragment belongs to, which it starts if need be.
func (q *queue) route(f fragment) *queuedCall {
	call := q.find(f)
	if call == nil {
		call = &queuedCall{Call: Call{ID: f.id.Text(), Name: f.name.Text()}, index: f.index}
		q.insert(call)
	} else if !call.begun && !call.retired {
		before := len(call.ID) + len(call.Name)
		if call.ID == "" {
			call.ID = f.id.Text()
		}
		if !f.name.Is(call.Name) && (call.Name == "" || call.nameOpen && len(call.Name) < maxNameBytes) {
			call.Name += f.name.Text()
		}
		q.charge(call, len(call.ID)+len(call.Name)-before)
	}
	q.enter(call, f)
	return call
}

// A directory finds a call by whichever marks a server puts on its fragments.
type directory struct {
	byIndex      map[int]*queuedCall
	byID, byItem map[string]*queuedCall
	latest       *queuedCall
	finished     []*queuedCall
}

// find returns the call that f continues, or nil if it starts one.
func (d *directory) find(f fragment) *queuedCall {
	id, name, arguments := f.id.Escaped(), f.name.Escaped(), f.arguments.Escaped()
	if f.arguments.Kind() == jsonindex.Object {
		arguments = f.arguments.Raw()
	}
	if call := d.byItem[string(f.item.Escaped())]; call != nil && (len(id) == 0 || call == d.byID[string(id)]) {
		return call
	}
	call := d.latest
	if f.index != noIndex {
		call = d.byIndex[f.index]
	}
	if len(id) > 0 {
		owner := d.byID[string(id)]
		switch {
		case call != nil && call.writtenID == string(id):
			// Some servers give all their calls one id.
		case owner != nil && (f.index == noIndex || f.index == owner.index || len(name) == 0):
			return owner
		case call != nil && call.writtenID == "" && !call.begun && call.Name == "":
			return call // its id comes late
		case len(name) == 0 && len(arguments) > 0 && f.index != noIndex:
			return call // some servers make up an id for every fragment
		default:
			return nil
		}
	}
	switch {
	case call == nil || len(name) == 0 || call.Name == "":
		return call
	case string(name) != call.Name && f.name.Text() != call.Name:
		if call.nameOpen && call.writtenID != "" && len(id) == 0 {
			return call // the name comes in pieces
		}
		return nil
	case call.whole && (bytes.HasPrefix(arguments, []byte("{")) || len(arguments) == 0 && f.index == noIndex) && (!call.emptyObject() || string(arguments) == "{}"):
		return nil // the same tool again, from a server that gives no ids
	}
	return call
}

// enter files a call under the marks of one of its fragments.
func (d *directory) enter(call *queuedCall, f fragment) {
	if d.byIndex == nil {
		d.byIndex, d.byID, d.byItem = map[int]*queuedCall{}, map[string]*queuedCall{}, map[string]*queuedCall{}
	}
	d.latest = call
	if call.retired {
		return
	}
	if f.index != noIndex && f.index == call.index {
		d.byIndex[f.index] = call
	}
	if call.writtenID == "" && len(f.id.Escaped()) > 0 {
		call.writtenID = string(f.id.Escaped())
		d.byID[call.writtenID] = call
	}
	if call.item == "" && len(f.item.Escaped()) > 0 {
		call.item = string(f.item.Escaped())
		d.byItem[call.item] = call
	}
}

// age notes a finished call and forgets the oldest, so that memory does not grow with the stream.
func (d *directory) age(call *queuedCall) {
	if d.finished = append(d.finished, call); len(d.finished) <= remembered {
		return
	}
	oldest := d.finished[0]
	d.finished = d.finished[1:]
	forget(d.byIndex, oldest.index, oldest)
	forget(d.byID, oldest.writtenID, oldest)
	forget(d.byItem, oldest.item, oldest)
}

func forget[K comparable](calls map[K]*queuedCall, key K, call *queuedCall) {
	if calls[key] == call {
		delete(calls, key)
	}
}
