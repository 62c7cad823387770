package render

import (
	"strings"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/dialogue"
	"github.com/toolcall/toolcall/internal/escape"
	"github.com/toolcall/toolcall/internal/inert"
)

// A Result is a tool's answer to one call.
type Result struct {
	// Name is the tool's name.
	Name string
	// ID is written if it is set. Order and Name tie a result to its call, so
	// it is worth its tokens only where the model wrote the id itself.
	ID string
	// Content is the tool's text. Send images beside it, in the provider's own way.
	Content string
	// IsError marks the result as a failure.
	IsError bool
}

// Results writes the answers to one reply's calls. Give them in the calls' order.
//
// Content is kept as it is, with three exceptions. A tag that could be taken
// for markup gets a backslash, as in <\/result>. Content that holds a code fence
// is put inside a longer one. Control characters are spelled as \uXXXX.
func (r *Renderer) Results(results ...Result) string {
	blocks := make([]string, len(results))
	for i, result := range results {
		blocks[i] = resultBlock(result)
	}
	text := strings.Join(blocks, "\n")
	if r.opts.Format == toolcall.FormatInvoke && len(results) > 0 {
		return dialogue.ResultsOpen + "\n" + text + "\n" + dialogue.ResultsClose
	}
	return text
}

func resultBlock(result Result) string {
	opener := dialogue.ResultOpen + attribute(result.Name) + `"`
	if result.ID != "" {
		opener += ` id="` + attribute(result.ID) + `"`
	}
	if result.IsError {
		opener += " error"
	}
	content := escape.Controls(result.Content)
	if inert.HasMarker(content) {
		opener += ` note="a backslash was added inside some tags"`
		content = inert.Markers(content)
	}
	// A fence needs lines of its own, and a line's end closes a code span.
	if content = inert.Fenced(content); strings.ContainsAny(content, "`\n") {
		content = "\n" + content + "\n"
	}
	return opener + ">" + content + dialogue.ResultClose
}

var attributeEscapes = strings.NewReplacer(
	"&", "&amp;", `"`, "&quot;", "<", "&lt;", ">", "&gt;", "[", "&#91;", "`", "&#96;", "\n", "&#10;", "\r", "&#13;")

func attribute(text string) string {
	return escape.Controls(attributeEscapes.Replace(text))
}

// Failure returns the result that answers a failed call: what to mend, and the
// tool's signature or, for an unknown tool, those of the nearest.
func (r *Renderer) Failure(failed *toolcall.CallError) Result {
	if failed == nil {
		return Result{}
	}
	names := []string{failed.Tool}
	if failed.Code == toolcall.CodeUnknownTool {
		names = r.tools.Nearest([]byte(failed.Tool))
	}
	content := failed.Message
	for _, name := range names {
		if tool := r.declared(name); tool != nil {
			content += "\nSignature: " + strings.TrimSuffix(signature(tool, DetailSignatures), "\n")
		}
	}
	return Result{Name: failed.Tool, Content: content, IsError: true}
}
