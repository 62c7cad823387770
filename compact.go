package toolcall

import (
	"fmt"

	"github.com/toolcall/toolcall/internal/args"
	"github.com/toolcall/toolcall/internal/jsonscan"
	"github.com/toolcall/toolcall/internal/scan"
	"github.com/toolcall/toolcall/internal/schema"
)

// The phases of a compact call.
const (
	compactStart       = iota // <call>f
	compactBetween            // <call>f "a" and a space
	compactAfterKey           // <call>f a=
	compactInBare             // <call>f a=b
	compactAfterBare          // <call>f a=b and a space, after which the value may go on
	compactInQuoted           // <call>f a="b
	compactInJSON             // <call>f a=[1
	compactAfterClosed        // <call>f a="b"
	compactInObject           // <call>f {
	compactAfterObject        // <call>f {}
)

const compactOpen, compactClose = "<call>", "</call>"

type bareState struct {
	sent int
	// judged says that the first word has ended, and the rest describes it.
	judged bool
	isName bool // of a declared parameter
	// A last comma is part of the word unless a key follows, so "3," can be either.
	isString, isStringBeforeKey bool
}

func (p *Parser) readCompact() bool {
	k := p.call
	switch k.phase {
	case compactStart:
		return p.startCompact()
	case compactBetween:
		t := p.peekToken()
		return !p.cur.Waiting() && p.takeToken(t)
	case compactAfterKey:
		return p.startKeyedValue()
	case compactInBare:
		return p.readBare()
	case compactAfterBare:
		return p.afterBare()
	case compactInQuoted:
		return p.readQuoted()
	case compactInJSON:
		done, progress := p.readJSONValue()
		if done {
			k.phase = compactAfterClosed
		}
		return progress
	case compactAfterClosed:
		return p.afterClosedValue()
	case compactInObject:
		done, progress := p.readJSON()
		if done {
			k.phase = compactAfterObject
		}
		return progress
	}
	return p.afterCompactObject()
}

// startCompact tells one JSON object from values and pairs.
func (p *Parser) startCompact() bool {
	c, k := &p.cur, p.call
	c.Seek(p.pos)
	spaced := c.Skip(scan.Space) > 0
	wrapped := c.Literal("<json>")
	if wrapped {
		c.Skip(scan.Space)
	}
	isObject := c.Peek() == '{'
	switch {
	case c.Waiting():
		return false
	case isObject:
		if wrapped {
			k.args.Repairs |= args.LooseJSON
		}
		p.startJSON(c.Pos)
		k.phase = compactInObject
		return true
	case !spaced && !c.Short && (wrapped || c.Peek() != '<'):
		return p.failSyntax(p.pos, "A space must follow the tool's name. Write <call>name value key=value</call>, with no parentheses.")
	}
	k.words.reset()
	k.args.BeginObject()
	k.phase = compactBetween
	if !spaced {
		k.phase = compactAfterClosed
	}
	return true
}

// A token is what comes next among a compact call's arguments.
type token struct {
	kind       tokenKind
	start, end int // end is past a key's "=" or the closer
}

type tokenKind uint8

const (
	bareToken tokenKind = iota
	quotedToken
	jsonToken
	keyToken
	foreignToken // another notation's "key:" or "="
	closerToken
	openerToken
	endToken // the end of the input, perhaps with part of the closer
)

// peekToken starts a decision on the token after pos.
func (p *Parser) peekToken() token {
	c := &p.cur
	c.Seek(p.pos)
	c.Skip(scan.Space)
	t := token{start: c.Pos}
	switch c.Peek() {
	case ',':
		// A comma that stands apart is a separator too, if a key follows.
		c.Pos++
		if spaces := c.Skip(scan.Space); spaces > 0 && p.peekKey() == keyToken {
			t.kind, t.start = keyToken, t.start+1+spaces
		}
	case '"', '\'':
		t.kind = quotedToken
	case '[', '{':
		t.kind = jsonToken
	case '=':
		// "= 5" and "key =5" are pairs with spaces; "==" and "=SUM(A1)" are words.
		if c.Pos++; c.Ended() || scan.Space.Has(c.Peek()) || c.Literal(compactClose) || p.call.words.bare.isName {
			t.kind = foreignToken
		}
	default:
		if t.kind = p.peekTag(); t.kind == bareToken {
			t.kind = p.peekKey()
		}
	}
	t.end = c.Pos
	return t
}

func (p *Parser) peekTag() tokenKind {
	c := &p.cur
	switch {
	case c.Peek() != '<' && !c.Short:
	case c.Literal(compactClose):
		return closerToken
	case c.Short:
		return endToken
	case c.Literal(compactOpen):
		return openerToken
	}
	return bareToken
}

func (p *Parser) peekKey() tokenKind {
	c, root := &p.cur, p.call.args.Root()
	start := c.Pos
	c.Skip(scan.Word | scan.Bracket)
	key := c.Buf[start:c.Pos]
	switch {
	case len(key) == 0:
	case c.Byte('=') && (isKey(key) || root.Property(key) != nil):
		return keyToken
	case c.Peek() == ':' && root.Property(key) != nil:
		return foreignToken
	}
	return bareToken
}

func (p *Parser) takeToken(t token) bool {
	k := p.call
	switch t.kind {
	case closerToken:
		return p.endWords(t.end)
	case endToken:
		if p.mayLackCloser(false) {
			return p.endWords(len(p.cur.Buf))
		}
		return p.needInput()
	case openerToken:
		return p.failSyntax(t.start, "The call is not closed before the next <call>. End each call with </call>, and put quotes round a value that holds <call>.")
	case foreignToken:
		return p.failSyntax(t.start, `Write each argument as key=value, with no colon and no space round "=". Put quotes round a value that has spaces.`)
	case keyToken:
		p.endPositionals()
		p.startKey(p.cur.Buf[t.start : t.end-1])
		p.pos, k.phase = t.end, compactAfterKey
		return true
	}
	if problem := p.nextPositional(); problem != "" {
		return p.failSyntax(t.start, problem)
	}
	return p.startValue(t.start, t.kind)
}

func (p *Parser) startKeyedValue() bool {
	c := &p.cur
	c.Seek(p.pos)
	kind := bareToken
	switch b := c.Peek(); {
	case c.Waiting():
		return false
	case b == '"' || b == '\'':
		kind = quotedToken
	case (b == '[' || b == '{') && !p.onlyString():
		kind = jsonToken
	}
	return p.startValue(p.pos, kind)
}

// onlyString reports whether the current value can only be a string, or null.
func (p *Parser) onlyString() bool {
	return p.call.words.node.Allowed()&^schema.Null == schema.String
}

func (p *Parser) startValue(pos int, kind tokenKind) bool {
	k := p.call
	w := &k.words
	p.pos, w.start, w.bare = pos, pos, bareState{sent: pos}
	switch kind {
	case quotedToken:
		p.pos, k.phase = p.openQuoted(pos, w.target == toBuilder), compactInQuoted
	case jsonToken:
		p.startJSON(pos)
		k.phase = compactInJSON
	default:
		if w.target == toBuilder {
			k.args.BeginText(args.Raw)
		}
		k.phase = compactInBare
	}
	return true
}

// readBare reads one word of a bare value.
func (p *Parser) readBare() bool {
	c, k := &p.cur, p.call
	for p.pos = max(p.pos, k.words.bare.sent); ; {
		p.pos += scan.Bare.Run(c.Buf[p.pos:])
		c.Seek(p.pos)
		kind := p.peekTag()
		switch {
		case c.Waiting():
			p.sendBare(p.withoutComma())
			return false
		case kind == openerToken:
			return p.takeToken(token{kind: kind, start: p.pos})
		case kind != bareToken || c.Buf[p.pos] != '<':
			k.phase = compactAfterBare
			return true
		}
		p.pos++
	}
}

// withoutComma returns the end of the bare value if a last comma is a separator.
func (p *Parser) withoutComma() int {
	if p.pos > p.call.words.start && p.cur.Buf[p.pos-1] == ',' {
		return p.pos - 1
	}
	return p.pos
}

func (p *Parser) sendBare(end int) {
	if w := &p.call.words; w.target == toBuilder && end > w.bare.sent {
		text := p.cur.Buf[w.bare.sent:end]
		w.bare.sent = end
		p.call.args.Text(text)
	}
}

// afterBare decides by the next token whether a bare value goes on.
func (p *Parser) afterBare() bool {
	c, k := &p.cur, p.call
	w, root := &k.words, k.args.Root()
	if !w.bare.judged {
		word := c.Buf[w.start:p.withoutComma()]
		w.bare.judged, w.bare.isName = true, !w.keyed && root.Property(word) != nil
		w.bare.isString = args.IsString(w.node, c.Buf[w.start:p.pos])
		w.bare.isStringBeforeKey = args.IsString(w.node, word)
	}
	t := p.peekToken()
	if c.Waiting() {
		p.sendBare(p.withoutComma())
		return false
	}
	if p.continuesBare(t) {
		k.args.Repairs |= args.UnquotedWords
		w.bare.isName, w.bare.isStringBeforeKey = false, true
		p.pos, k.phase = t.start, compactInBare
		return true
	}
	end := p.pos
	if t.kind == keyToken {
		end = p.withoutComma()
	}
	if p.sendBare(end); w.target == toBuilder {
		k.args.EndText()
	}
	p.endValue(end, bareValue)
	if t.kind == keyToken && w.bare.isStringBeforeKey {
		p.checkKeyAfterBare(c.Buf[t.start : t.end-1])
	}
	w.bare.isName = false
	return p.takeToken(t)
}

// continuesBare reports whether t is another word of the bare string before it.
func (p *Parser) continuesBare(t token) bool {
	w, root := &p.call.words, p.call.args.Root()
	isWord := t.kind == bareToken || t.kind == jsonToken && w.keyed && p.onlyString()
	mayGoOn := w.keyed || w.target == toBuilder && len(root.Properties) == 1
	return isWord && mayGoOn && w.bare.isString && p.pos > w.start && scan.Blank.All(p.cur.Buf[p.pos:t.start])
}

// checkKeyAfterBare fails "cmd=make CC=gcc", where the pair may be more of the string.
func (p *Parser) checkKeyAfterBare(key []byte) {
	b := &p.call.args
	root := b.Root()
	if root == nil || len(root.Properties) == 0 || root.Open || !b.Outranks(args.Ambiguous) {
		return
	}
	if first, _ := nextName(root, key); root.Property(first) == nil {
		b.Fail(args.Ambiguous, string(key), fmt.Sprintf(
			"%s is not an argument of this tool. If it is part of the value before it, put quotes round that value. %s", args.Quote(key), args.Declared(root)))
	}
}

// openQuoted starts the string whose quote is at pos, and returns where its text begins.
func (p *Parser) openQuoted(pos int, write bool) int {
	k := p.call
	k.words.quoted.Open(jsonscan.Compact, p.cur.Buf[pos], pos+1)
	k.words.slips = jsonscan.Slips{}
	if write {
		k.args.BeginText(args.Quoted)
	}
	return pos + 1
}

func (p *Parser) readQuotedPiece(pos int, write bool) (next int, done bool) {
	b, w := &p.call.args, &p.call.words
	text, next, done := w.quoted.Read(p.cur.Buf, pos, &w.slips)
	if write {
		p.pos = max(p.pos, next)
		if b.QuotedText(text, w.quoted.Source); done {
			b.NoteSlips(&w.slips)
			b.EndText()
		}
	}
	return next, done
}

func (p *Parser) readQuoted() bool {
	from := p.pos
	var done bool
	p.pos, done = p.readQuotedPiece(from, p.call.words.target == toBuilder)
	if done {
		p.endValue(p.pos, quotedValue)
		p.call.phase = compactAfterClosed
	}
	return p.pos > from && (done || p.pos < len(p.cur.Buf)) || p.needInput()
}

// afterClosedValue checks what follows a closing quote or bracket. Anything but
// a separator means that the value held one too.
func (p *Parser) afterClosedValue() bool {
	c := &p.cur
	c.Seek(p.pos)
	comma := c.Byte(',')
	after := c.Pos
	separated := scan.Space.Has(c.Peek()) || p.peekTag() != bareToken || comma && p.peekKey() == keyToken
	switch {
	case c.Waiting():
		return false
	case !separated && c.Buf[p.pos] == '<':
		return p.failSyntax(p.pos, `A tag other than </call> follows the name or a value. End the call with exactly </call>. Inside quotes, write a quote as \".`)
	case !separated:
		return p.failSyntax(p.pos, `A space must follow a value's closing quote or bracket. Inside quotes, write a quote as \".`)
	}
	p.pos, p.call.phase = after, compactBetween
	return true
}

func (p *Parser) afterCompactObject() bool {
	c := &p.cur
	c.Seek(p.pos)
	if c.Skip(scan.Space); c.Literal("</json>") {
		p.call.args.Repairs |= args.LooseJSON
		c.Skip(scan.Space)
	}
	at := c.Pos
	switch closed := c.Literal(compactClose); {
	case c.Waiting():
		return false
	case closed:
		return p.endCall(c.Pos)
	case !c.Short:
		return p.failSyntax(at, "The call must end with </call> straight after its JSON object. Put every argument inside the object.")
	case p.mayLackCloser(true):
		return p.endCall(len(c.Buf))
	}
	return p.needInput()
}
