// Package render writes what a model reads in order to call tools inline: a
// prompt that teaches the tools and the format, its earlier calls, and their
// results. It is the other direction of package toolcall, which reads the calls.
//
// Output is deterministic, so prompt caches hit, and linear in its input. Text
// from a tool or a schema stays text: it cannot end its wrapper, forge a result
// or parse as a call in any default format.
package render

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/schema"
)

// Options configures a [Renderer]. The zero value writes the compact format.
type Options struct {
	// Tools declares the tools. Parse replies with the same toolset, since
	// positional and unquoted values depend on it.
	Tools *toolcall.Toolset

	// Format is [toolcall.FormatCompact] (the default), [toolcall.FormatInvoke]
	// or [toolcall.FormatJSON].
	Format toolcall.Format

	// Detail says how much of the descriptions a prompt keeps.
	Detail Detail

	// KeepKeys names every argument of a compact call, and has the prompt ask
	// for that. It suits models that lose count of positional values.
	KeepKeys bool

	// Namespace is a prefix for the invoke format's tags, without its colon:
	// "x" gives <x:invoke>.
	Namespace string
}

// Detail says how much of the descriptions of tools and parameters a prompt keeps.
type Detail uint8

// The levels of detail.
const (
	DetailFull       Detail = iota // whole descriptions
	DetailBrief                    // the first sentence of each
	DetailSignatures               // none
)

// String returns "full", "brief" or "signatures".
func (d Detail) String() string {
	if d > DetailSignatures {
		return fmt.Sprintf("Detail(%d)", uint8(d))
	}
	return [...]string{"full", "brief", "signatures"}[d]
}

// A Renderer writes one format for one toolset. It never changes, so any number
// of goroutines may share one.
type Renderer struct {
	opts   Options
	tools  *schema.Set
	prefix string // the namespace with its colon
}

const maxNamespace = 32

// New returns a Renderer, or an error that names the bad option.
func New(opts Options) (*Renderer, error) {
	opts.Format = cmp.Or(opts.Format, toolcall.FormatCompact)
	switch {
	case opts.Format != toolcall.FormatCompact && opts.Format != toolcall.FormatInvoke && opts.Format != toolcall.FormatJSON:
		return nil, fmt.Errorf("render: cannot write format %q: use compact, invoke or json", opts.Format)
	case opts.Detail > DetailSignatures:
		return nil, fmt.Errorf("render: unknown %v", opts.Detail)
	}
	r := &Renderer{opts: opts, tools: (*schema.Set)(opts.Tools)}
	if name := opts.Namespace; name != "" {
		if opts.Format != toolcall.FormatInvoke {
			return nil, fmt.Errorf("render: a namespace needs format invoke, not %s", opts.Format)
		}
		if len(name) > maxNamespace || !schema.ValidName([]byte(name)) || strings.ContainsAny(name, ".:/-") || name[0] <= '9' {
			return nil, fmt.Errorf("render: namespace %.64q: use up to %d ASCII letters, digits and _, with no digit first", name, maxNamespace)
		}
		r.prefix = name + ":"
	}
	return r, nil
}

// declared returns the tool of exactly that name, or nil.
func (r *Renderer) declared(name string) *schema.Tool {
	if tool, repaired := r.tools.Find([]byte(name)); !repaired {
		return tool
	}
	return nil
}
