// Package dialogue holds what render writes and a caller that drives the whole
// conversation must also know.
package dialogue

import "github.com/toolcall/toolcall"

// The markup round results. It is the same whatever the namespace prefix.
const (
	ResultOpen   = `<result tool="`
	ResultClose  = "</result>"
	ResultsOpen  = "<function_results>"
	ResultsClose = "</function_results>"
)

// ResultOpeners returns the text with which results start in a format. In a
// model's reply, it starts a result that the model made up.
func ResultOpeners(format toolcall.Format) []string {
	if format == toolcall.FormatInvoke {
		return []string{ResultsOpen, ResultOpen}
	}
	return []string{ResultOpen}
}

// DemandCall tells a model to call the declared tool of that name, or any tool
// if it is empty. It ends a prompt, or answers a reply that lacked the call.
func DemandCall(tool string) string {
	if tool == "" {
		return "You must call a tool in your next reply."
	}
	return "You must call " + tool + ", and no other tool, in your next reply."
}
