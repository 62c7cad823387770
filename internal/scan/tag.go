package scan

import "bytes"

const (
	maxPrefix     = 32
	maxAttributes = 1024 // bytes, in one tag
)

// StartsName reports whether a tool's name may start with b.
func StartsName(b byte) bool { return Alnum.Has(b) || b == '_' }

// ToolName passes a tool's name.
func (c *Cursor) ToolName() (Span, bool) {
	if !StartsName(c.Peek()) {
		return Span{}, false
	}
	return c.Take(Name, MaxName)
}

// key passes a parameter's name that runs up to the next fixed text, and
// returns it without padding or quotes.
func (c *Cursor) key(following []step) (Span, bool) {
	var stop byte
	for _, s := range following {
		if s.op == opLiteral {
			stop = s.text[0]
			break
		}
	}
	start := c.Pos
	for !c.Ended() && InTag.Has(c.Buf[c.Pos]) && Lower(c.Buf[c.Pos]) != stop {
		if c.Pos++; c.Pos-start > MaxName {
			return Span{}, false
		}
	}
	key := Span{start + Blank.Run(c.Buf[start:c.Pos]), c.Pos}
	key.End = key.Start + len(Blank.Trim(c.Bytes(key)))
	if text := c.Bytes(key); len(text) > 2 && isQuote(text[0]) && text[0] == text[len(text)-1] {
		key = Span{key.Start + 1, key.End - 1}
	}
	return key, key.Len() > 0
}

func isQuote(b byte) bool { return b == '"' || b == '\'' }

// SkipPrefix passes a namespace prefix, if one comes next: a word and a colon,
// or DeepSeek's DSML mark.
func (c *Cursor) SkipPrefix() Span {
	start := c.Pos
	if _, ok := c.Take(Prefix, maxPrefix); ok {
		if !c.Byte(':') {
			c.Pos = start
		}
	} else {
		c.dsml()
	}
	return Span{start, c.Pos}
}

// MayBePrefix reports whether text, which is not empty, may start with a namespace prefix.
func MayBePrefix(text []byte) bool {
	n := Prefix.Run(text[:min(len(text), maxPrefix)])
	return n == len(text) || text[n] == ':' || n == 0 && (text[0] == '|' || text[0] == "｜"[0])
}

// dsml passes "｜DSML｜", which is also seen with ASCII or doubled bars and with
// a space after it.
func (c *Cursor) dsml() bool {
	start := c.Pos
	if c.bars() && c.Literal("dsml") && c.bars() {
		c.Byte(' ')
		return true
	}
	c.Pos = start
	return false
}

func (c *Cursor) bars() bool {
	n := 0
	for n < 2 && (c.Byte('|') || c.Literal("｜")) {
		n++
	}
	return n > 0
}

func (c *Cursor) samePrefix(own Span) bool {
	if own.Len() > 0 && !Prefix.Has(c.Buf[own.Start]) {
		return c.dsml()
	}
	return c.Again(own)
}

// attributes passes a tag's attributes and its ">" or "/>".
func (c *Cursor) attributes(tag *Tag) bool {
	// Hiding the input past the limit bounds every scan below at once.
	whole, start, wasShort, awaited := c.Buf, c.Pos, c.Short, c.Await
	limited := len(whole)-c.Pos > maxAttributes
	if limited {
		c.Buf = whole[:c.Pos+maxAttributes]
	}
	ok := c.attributeList(tag)
	if limited {
		c.Buf, c.Short, c.Await = whole, wasShort, awaited
	} else if c.Short && !wasShort && c.Pos > start {
		c.Await = Await{Class: InTag, Bytes: min(maxAwait, start+maxAttributes-len(whole))}
	}
	return ok
}

func (c *Cursor) attributeList(tag *Tag) bool {
	for first := true; ; first = false {
		spaces := c.spaces()
		switch {
		case c.Byte('>'):
			return true
		case c.Byte('/'):
			tag.SelfClosed = true
			return c.Byte('>')
		case first && spaces == 0:
			return false
		}
		key, ok := c.Take(Name, MaxName)
		if !ok {
			return false
		}
		if c.spaces(); !c.Byte('=') {
			continue
		}
		c.spaces()
		value, ok := c.attributeValue()
		switch {
		case !ok:
			return false
		case !tag.Named && EqualFold(c.Bytes(key), "name"):
			tag.Name, tag.Named = value, true
		case EqualFold(c.Bytes(key), "string"):
			tag.String = value
		}
	}
}

func (c *Cursor) spaces() int {
	n := Space.Run(c.Buf[c.Pos:])
	c.Pos += n
	return n
}

func (c *Cursor) attributeValue() (Span, bool) {
	quote, start := c.Peek(), c.Pos
	if isQuote(quote) {
		for c.Pos++; !c.Ended(); c.Pos++ {
			if b := c.Buf[c.Pos]; b == quote {
				c.Pos++
				return Span{start + 1, c.Pos - 1}, true
			} else if b == '<' || b == '\n' {
				break
			}
		}
		return Span{}, false
	}
	for !c.Ended() && InTag.Has(c.Buf[c.Pos]) && !Blank.Has(c.Buf[c.Pos]) {
		c.Pos++
	}
	if c.Peek() == '>' && c.Pos > start && c.Buf[c.Pos-1] == '/' {
		c.Pos--
	}
	// A lone quote means that the other one is missing, and the name is in doubt.
	return Span{start, c.Pos}, !bytes.ContainsAny(c.Buf[start:c.Pos], `"'`)
}
