package toolcall

import (
	"fmt"

	"github.com/toolcall/toolcall/internal/args"
	"github.com/toolcall/toolcall/internal/jsonscan"
	"github.com/toolcall/toolcall/internal/scan"
	"github.com/toolcall/toolcall/internal/schema"
)

// words is the state of a call whose arguments are positional values and then
// key=value pairs, as in the formats compact and pythonic.
type words struct {
	wordState
	quoted jsonscan.String
	rest   []keptValue // of a variadic parameter
	paths  pathTree
}

type wordState struct {
	positionals int
	keyed       bool
	// The current value.
	target target
	node   *schema.Node
	path   int // its place in paths
	start  int
	bare   bareState
	slips  jsonscan.Slips
}

// A target is where a value goes.
type target uint8

const (
	toBuilder target = iota // written as it comes
	toRest                  // kept until it is known whether it is alone
	toPath                  // kept until all the paths are known
)

// A keptValue is a value that is read twice: to find its end, and later to write it.
type keptValue struct {
	scan.Span
	spelling spelling
}

type spelling uint8

const (
	bareValue spelling = iota
	quotedValue
	jsonValue
)

// untypedRest names the array of positional values for a tool without a schema.
const untypedRest = "args"

func (w *words) reset() {
	w.wordState, w.rest = wordState{}, w.rest[:0]
	w.paths.reset()
}

// restParameter returns the parameter that takes positional value i and all
// after it, if one does.
func restParameter(root *schema.Node, i int) (name string, node *schema.Node, index int) {
	if root == nil || !root.Lists && len(root.Properties) == 0 {
		return untypedRest, nil, i
	}
	parameters := root.Positional()
	if last := len(parameters) - 1; last >= 0 && i >= last && parameters[last].Node.Variadic() {
		return parameters[last].Name, parameters[last].Node, i - last
	}
	return "", nil, 0
}

// nextPositional picks the parameter for a positional value. It returns a
// message if there is none.
func (p *Parser) nextPositional() (problem string) {
	b, w := &p.call.args, &p.call.words
	if w.keyed {
		return "A value without a key follows a key=value pair. Put quotes round a value that has spaces, and positional values first."
	}
	i, parameters := w.positionals, b.Root().Positional()
	w.positionals++
	if name, node, index := restParameter(b.Root(), i); name != "" {
		w.target, w.node = toRest, node.Item(index)
		return ""
	}
	if i >= len(parameters) {
		return fmt.Sprintf("There are more positional values than the %d that the tool takes. Put quotes round a value that has spaces, and write other arguments as key=value. %s",
			len(parameters), args.Declared(b.Root()))
	}
	w.target, w.node = toBuilder, parameters[i].Node
	b.Key(scan.View(parameters[i].Name))
	return ""
}

// endPositionals writes the values of a variadic parameter.
func (p *Parser) endPositionals() {
	b, w := &p.call.args, &p.call.words
	if w.keyed = true; len(w.rest) == 0 {
		return
	}
	name, node, _ := restParameter(b.Root(), w.positionals-1)
	b.Key(scan.View(name))
	if first := w.rest[0]; node != nil && len(w.rest) == 1 && first.spelling == jsonValue && isArrayOpener(p.cur.Buf[first.Start]) {
		p.writeKept(first)
	} else {
		b.BeginArray()
		for _, v := range w.rest {
			p.writeKept(v)
		}
		b.End()
	}
	w.rest = w.rest[:0]
}

func isArrayOpener(b byte) bool { return b == '[' || b == '(' }

// endValue keeps the value that ends at end, unless it is already written.
func (p *Parser) endValue(end int, s spelling) {
	w := &p.call.words
	switch v := (keptValue{scan.Span{Start: w.start, End: end}, s}); w.target {
	case toRest:
		w.rest = append(w.rest, v)
	case toPath:
		w.paths.set(w.path, v)
	}
	p.call.args.EndValue()
}

// readJSONValue reads on in the current value, which call.json scans.
func (p *Parser) readJSONValue() (done, progress bool) {
	k := p.call
	if k.words.target == toBuilder {
		done, progress = p.readJSON()
	} else {
		done, progress = p.jsonStopped(k.json.Skim(p.cur.Buf))
	}
	if done {
		p.endValue(p.pos, jsonValue)
	}
	return done, progress
}

func (p *Parser) writeKept(v keptValue) {
	k, buf := p.call, p.cur.Buf
	switch v.spelling {
	case bareValue:
		k.args.BeginText(args.Raw)
		k.args.Text(buf[v.Start:v.End])
		k.args.EndText()
	case quotedValue:
		pos := p.openQuoted(v.Start, true)
		for done := false; !done; {
			pos, done = p.readQuotedPiece(pos, true)
		}
	case jsonValue:
		p.startJSON(v.Start)
		k.args.Read(&k.json, buf)
	}
}

// endWords writes what was kept, closes the arguments and ends the call.
func (p *Parser) endWords(end int) bool {
	p.endPositionals()
	p.writePaths(&p.call.words.paths.root)
	p.call.args.End()
	return p.endCall(end)
}
