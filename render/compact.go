package render

import (
	"encoding/json"
	"slices"
	"strings"
	"unicode"

	"github.com/toolcall/toolcall/internal/escape"
	"github.com/toolcall/toolcall/internal/inert"
	"github.com/toolcall/toolcall/internal/jsontree"
	"github.com/toolcall/toolcall/internal/schema"
)

// A dot path has at most this many dots and bytes. Past either, repeating it for
// each member costs more than JSON does.
const (
	maxDots = 2
	maxPath = 64
)

func compactCall(name string, words ...string) string {
	return "<call>" + strings.Join(append([]string{name}, words...), " ") + "</call>"
}

// compactWords writes positional values and then pairs, if every key can be spelled.
func compactWords(root *schema.Node, arguments *jsontree.Value, keepKeys bool) (words []string, ok bool) {
	placed := make(map[*jsontree.Value]bool)
	if root != nil && root.Lists && !keepKeys {
		parameters := root.Positional()
		for i, p := range parameters {
			v := arguments.Get(p.Name)
			variadic := i == len(parameters)-1 && p.Node.Variadic()
			// A first value that is an object would be read as all the arguments.
			if v == nil || i == 0 && v.Kind() == jsontree.Object || variadic && v.Kind() != jsontree.Array {
				break
			}
			placed[v] = true
			words = append(words, positionalWords(root, p.Node, v, variadic)...)
		}
	}
	for _, member := range arguments.Children() {
		if placed[member] {
			continue
		}
		declared := root.Property([]byte(member.Key)) != nil
		if !isKey(member.Key) || !declared && strings.Contains(member.Key, ".") {
			return nil, false
		}
		words = append(words, pairs(member.Key, root.Member([]byte(member.Key)), member, 0)...)
	}
	return words, true
}

// positionalWords writes one value, or a variadic array's items apart if that is shorter.
func positionalWords(root, node *schema.Node, v *jsontree.Value, variadic bool) []string {
	whole, items := []string{positionalWord(root, node, v)}, v.Children()
	nested := slices.ContainsFunc(items, func(item *jsontree.Value) bool { return item.Kind() >= jsontree.Array || !item.Given() })
	if !variadic || len(items) == 0 || nested {
		return whole
	}
	words := make([]string, len(items))
	for i, item := range items {
		words[i] = positionalWord(root, node.Item(i), item)
	}
	return shorter(words, whole)
}

// positionalWord quotes a string that would look like a pair.
func positionalWord(root, node *schema.Node, v *jsontree.Value) string {
	text := v.Text()
	if end := strings.IndexAny(text, "=:"); end >= 0 && (text[end] == '=' || root.Property([]byte(text[:end])) != nil) {
		return inert.Quoted(text)
	}
	return valueWord(node, v)
}

// pairs writes key=value, or for a shallow object a dot path a member if that is shorter.
func pairs(path string, node *schema.Node, v *jsontree.Value, dots int) []string {
	inline := []string{path + "=" + valueWord(node, v)}
	if v.Kind() != jsontree.Object || len(v.Children()) == 0 || dots == maxDots || len(path) > maxPath || dots == 0 && strings.Contains(path, ".") {
		return inline
	}
	var dotted []string
	for _, member := range v.Children() {
		// A number after a dot may be read as an index.
		if !isKey(member.Key) || strings.Contains(member.Key, ".") || unicode.IsDigit(rune(member.Key[0])) {
			return inline
		}
		dotted = append(dotted, pairs(path+"."+member.Key, node.Member([]byte(member.Key)), member, dots+1)...)
	}
	return shorter(dotted, inline)
}

// shorter returns the words that cost fewer tokens, and a on a tie.
func shorter(a, b []string) []string {
	if estimateTokens(" "+strings.Join(a, " ")) > estimateTokens(" "+strings.Join(b, " ")) {
		return b
	}
	return a
}

func valueWord(node *schema.Node, v *jsontree.Value) string {
	if v.Kind() != jsontree.String {
		return inert.JSON(v)
	}
	text := v.Text()
	if isBare(text) && (node.Allowed() == schema.String || !json.Valid([]byte(text))) {
		return text
	}
	return inert.Quoted(text)
}

func isKey(key string) bool {
	return key != "" && !strings.ContainsFunc(key, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-.$@", r)
	})
}

// isBare reports whether text needs no quotes, whatever stands beside it.
func isBare(text string) bool {
	if text == "" || strings.ContainsAny(text[:1], `"'[{,`) || strings.HasSuffix(text, ",") || inert.HasMarker(text) {
		return false
	}
	return !strings.ContainsFunc(text, func(r rune) bool {
		return unicode.IsSpace(r) || escape.IsControl(r) || r == '<' || r == '\uFEFF'
	})
}

// estimateTokens counts the pieces into which common tokenizers first split
// text: a word with one character before it, a number, a run of punctuation.
func estimateTokens(text string) (tokens int) {
	var previous rune
	marks := 0 // punctuation since the last word or number
	for _, r := range text {
		switch {
		case unicode.IsLetter(r):
			if marks > 1 || marks == 0 && !unicode.IsLetter(previous) {
				tokens++
			}
			marks = 0
		case unicode.IsDigit(r):
			if !unicode.IsDigit(previous) {
				tokens++
			}
			marks = 0
		default:
			if marks == 0 || r == ' ' {
				tokens, marks = tokens+1, 0
			}
			marks++
		}
		previous = r
	}
	return tokens
}
