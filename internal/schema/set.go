package schema

import (
	"bytes"
	"fmt"
	"math/bits"
	"slices"

	"github.com/toolcall/toolcall/internal/scan"
)

// MaxName is the length limit of a tool's name, in bytes.
const MaxName = scan.MaxName

// FunctionsPrefix is what some models write before a tool's name.
const FunctionsPrefix = "functions."

// A Tool is a tool's definition.
type Tool struct {
	Name, Description string
	// Source is the schema as it was given, and Root its compiled form, which
	// is nil for a tool without a schema.
	Source []byte
	Root   *Node
}

// A Set finds tools by name. It never changes, and its methods work on nil.
type Set struct {
	tools  []*Tool
	pairs  []pairSet // of each tool's name
	exact  map[string]*Tool
	folded map[string]*Tool // nil where several tools fit
}

// NewSet compiles each tool's Source into its Root, and keeps the tools.
func NewSet(tools []*Tool) (*Set, error) {
	s := &Set{tools: tools, exact: make(map[string]*Tool, len(tools)), folded: make(map[string]*Tool, len(tools))}
	for i, tool := range tools {
		var err error
		switch {
		case tool.Name == "":
			return nil, fmt.Errorf("tool %d has no name", i+1)
		case !ValidName([]byte(tool.Name)):
			return nil, fmt.Errorf("tool %.300q: a name is up to %d ASCII letters, digits and _ . : / -, and starts with a letter, a digit or _", tool.Name, MaxName)
		case s.exact[tool.Name] != nil:
			return nil, fmt.Errorf("tool %q is defined twice", tool.Name)
		}
		if tool.Root, err = Compile(tool.Source); err != nil {
			return nil, fmt.Errorf("tool %q: %w", tool.Name, err)
		}
		s.exact[tool.Name] = tool
		folded := foldName(nil, []byte(tool.Name))
		s.pairs = append(s.pairs, pairsOf(folded))
		if _, taken := s.folded[string(folded)]; taken {
			tool = nil
		}
		s.folded[string(folded)] = tool
	}
	return s, nil
}

// ValidName reports whether a call can spell name.
func ValidName(name []byte) bool {
	return len(name) > 0 && len(name) <= MaxName && scan.StartsName(name[0]) && scan.Name.All(name)
}

// Tools returns the tools in declared order. They must not be changed.
func (s *Set) Tools() []*Tool {
	if s == nil {
		return nil
	}
	return s.tools
}

// Find returns the tool of that name, or nil. It reports a repair if it had to
// drop a leading "functions.", or ignore case, "-" and "_".
func (s *Set) Find(name []byte) (tool *Tool, repaired bool) {
	if s == nil || len(name) > MaxName {
		return nil, false
	}
	if tool = s.exact[string(name)]; tool != nil {
		return tool, false
	}
	if tool = s.exact[string(bytes.TrimPrefix(name, []byte(FunctionsPrefix)))]; tool != nil {
		return tool, true
	}
	var buffer [MaxName]byte
	folded := foldName(buffer[:0], name)
	tool, known := s.folded[string(folded)]
	if !known {
		tool = s.folded[string(bytes.TrimPrefix(folded, []byte(FunctionsPrefix)))]
	}
	return tool, tool != nil
}

// Nearest returns up to three tools' names, those most like name first.
func (s *Set) Nearest(name []byte) []string {
	const most = 3
	var (
		buffer [MaxName]byte
		names  []string
		scores []int
	)
	wanted := pairsOf(foldName(buffer[:0], name[:min(len(name), MaxName)]))
	for i, tool := range s.Tools() {
		score, rank := wanted.likeness(s.pairs[i]), len(scores)
		for rank > 0 && scores[rank-1] < score {
			rank--
		}
		if rank < most {
			kept := min(len(names)+1, most)
			names, scores = slices.Insert(names, rank, tool.Name)[:kept], slices.Insert(scores, rank, score)[:kept]
		}
	}
	return names
}

func foldName(out, name []byte) []byte {
	for _, c := range name {
		if c != '-' && c != '_' {
			out = append(out, scan.Lower(c))
		}
	}
	return out
}

// A pairSet holds a name's pairs of neighbouring bytes, hashed to a bit each.
// Comparing two takes a few instructions, where an edit distance takes hundreds.
type pairSet [8]uint64

func pairsOf(name []byte) (set pairSet) {
	var previous byte
	for _, c := range append(name, 0) {
		bit := (uint32(previous)<<8 | uint32(c)) * 0x9E3779B1 >> 23
		set[bit/64] |= 1 << (bit % 64)
		previous = c
	}
	return set
}

// likeness is the share of pairs that both names have, from 0 to 1024.
func (a pairSet) likeness(b pairSet) int {
	both, either := 0, 0
	for i := range a {
		both += bits.OnesCount64(a[i] & b[i])
		either += bits.OnesCount64(a[i] | b[i])
	}
	return both << 10 / either
}
