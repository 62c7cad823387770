package dialect

import "github.com/toolcall/toolcall/internal/scan"

const (
	channelMark = "<|channel|>"
	// maxHeaderParts is more than a channel, a recipient and a content type need.
	maxHeaderParts = 8
)

// header reads a harmony message's header up to its body, and picks the row
// that reads the body.
func (o *Opening) header(c *scan.Cursor, channelNext bool) bool {
	o.Row, o.Tag = harmonyText, scan.Tag{}
	for range maxHeaderParts {
		c.Skip(scan.Space)
		switch {
		case c.Literal("<|message|>"):
			if o.Body = c.Pos; o.Named {
				o.Row = harmonyCall
			}
			return true
		case c.Literal(channelMark):
			channelNext = true
		case c.Literal("<|constrain|>"):
		case c.Literal("to="):
			name, ok := c.ToolName()
			if !ok {
				return false
			}
			o.Name, o.Named = withoutFunctions(c, name), true
		default:
			word, ok := c.Take(scan.Bare, scan.MaxName) // gpt-oss adds stray marks, as in "commentary?"
			if !ok {
				return false
			}
			if channelNext && scan.EqualFold(c.Bytes(word), "analysis") {
				o.Row = harmonyThinking
			}
			channelNext = false
		}
	}
	return false
}

// EndsReply passes harmony's end of a message, if nothing follows it.
func (s *Set) EndsReply(c *scan.Cursor, selected Mask) bool {
	return selected&s.Harmony != 0 && c.MatchAny(harmonyEnds, nil) && c.Ended()
}

// ProbeHeader is Probe for a reply that starts in mid-header, with a recipient.
func (s *Set) ProbeHeader(c *scan.Cursor, o *Opening) bool {
	*o = Opening{Start: c.Pos}
	if c.Skip(scan.Blank); !c.Literal("to=") {
		return false
	}
	c.Pos = o.Start
	return o.header(c, false)
}
