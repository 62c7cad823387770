package dialect

import "github.com/toolcall/toolcall/internal/scan"

// A List is the state of an array round calls.
type List uint8

// The states.
const (
	NoList    List = iota
	Array          // [
	KeyedList      // {"tool_calls":[
	AfterList      // {"tool_calls":[…]
)

var (
	keyedList      = patterns(`{ "tool_calls" : [`)
	looseKeyedList = patterns(`{ 'tool_calls' : [`, `{ tool_calls : [`)
)

// OpenList passes what opens a list of envelopes, if it comes next, and reports
// whether that is loose JSON.
func OpenList(c *scan.Cursor) (list List, loose bool) {
	switch {
	case c.Byte('['):
		list = Array
	case c.MatchAny(keyedList, nil):
		list = KeyedList
	case c.MatchAny(looseKeyedList, nil):
		list, loose = KeyedList, true
	default:
		return NoList, false
	}
	return list, SkipComments(c) || loose
}

// maxComments bounds the comments in one gap of a list, since a waiting
// decision reads them again.
const maxComments = 512

// SkipComments passes whitespace and JSON comments, and reports whether there was a comment.
func SkipComments(c *scan.Cursor) (found bool) {
	c.Skip(scan.Space)
	for limit := c.Pos + maxComments; c.Pos < limit; found = true {
		start, end := c.Pos, "\n"
		if c.Literal("/*") {
			end = "*/"
		} else if !c.Literal("//") {
			break
		}
		for !c.Literal(end) {
			if c.Pos >= limit || c.Ended() {
				c.Pos = start
				return found
			}
			c.Pos++
		}
		// Not Skip, whose memory of long runs has no room for one after each comment.
		for c.Pos < limit && scan.Space.Has(c.Peek()) {
			c.Pos++
		}
	}
	c.Skip(scan.Space)
	return found
}
