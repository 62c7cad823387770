package render

import (
	"errors"
	"fmt"
	"strings"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/dialogue"
)

// A Choice says which calls the next reply may hold. The zero value leaves that
// to the model. A prompt can only ask: check the reply too.
type Choice struct {
	// None forbids calls.
	None bool
	// Required demands at least one call.
	Required bool
	// Tool demands a call of this tool, and forbids others.
	Tool string
	// Single allows one call at most.
	Single bool
}

// Prompt returns text for the system prompt: the format's rules, an example made
// from one of the tools, and each tool. The choice changes only the last line,
// so that a cached prefix stays valid. Without tools the prompt is empty.
//
// It is an error if the choice cannot be met.
func (r *Renderer) Prompt(choice Choice) (string, error) {
	demands := choice.Required || choice.Tool != ""
	switch {
	case choice.None && demands:
		return "", errors.New("render: the choice both forbids and demands a call")
	case choice.Tool != "" && r.declared(choice.Tool) == nil:
		return "", fmt.Errorf("render: the chosen tool %.300q is not declared", choice.Tool)
	case len(r.tools.Tools()) == 0 && demands:
		return "", errors.New("render: the choice demands a call, but there are no tools")
	case len(r.tools.Tools()) == 0:
		return "", nil
	}

	var out strings.Builder
	out.WriteString("Call a tool by writing it in your reply, like this:\n" + r.example() + "\n")
	out.WriteString(r.rules() + " Stop after your calls: results come in the next message.\n\n")
	if r.opts.Format == toolcall.FormatInvoke {
		out.WriteString(functionListing(r.tools.Tools(), r.opts.Detail))
	} else {
		out.WriteString("Tools (? is optional, = gives the default, untyped is a string):\n")
		for _, tool := range r.tools.Tools() {
			out.WriteString(signature(tool, r.opts.Detail))
		}
	}
	out.WriteString("\n" + choice.sentence())
	return out.String(), nil
}

func (r *Renderer) rules() string {
	const values = " Quote values that hold spaces. Write lists and objects as JSON, or nest with a.b=value. Never put a call in backticks."
	switch {
	case r.opts.Format == toolcall.FormatInvoke:
		return "Write strings as they are, with no quotes or escapes, and other values as JSON. Never put a call in backticks."
	case r.opts.Format == toolcall.FormatJSON:
		return "Write one such object a call. Use this shape for nothing else."
	case r.opts.KeepKeys:
		return "Give each argument as name=value." + values
	}
	return "Give required values in order, then others as name=value." + values
}

func (c Choice) sentence() string {
	count := "You may make several calls at once."
	if c.Single {
		count = "Make at most one call a reply."
	}
	switch {
	case c.None:
		return "Do not call any tool in your next reply."
	case c.Required || c.Tool != "":
		return dialogue.DemandCall(c.Tool) + " " + count
	}
	return count
}

// StopSequences returns up to three sequences for the request, which end a reply
// before the model can make up a result or a second call. They may eat a closing
// tag, so tell the parser that the reply ended normally ([toolcall.StopEnd]).
func (r *Renderer) StopSequences(choice Choice) []string {
	stops := dialogue.ResultOpeners(r.opts.Format)
	switch {
	case choice.None:
	case r.opts.Format == toolcall.FormatInvoke && choice.Single:
		stops = append(stops, r.closer("invoke"))
	case r.opts.Format == toolcall.FormatInvoke:
		stops = append(stops, r.closer("function_calls"))
	case r.opts.Format == toolcall.FormatCompact && choice.Single:
		stops = append(stops, "</call>")
	}
	return stops
}
