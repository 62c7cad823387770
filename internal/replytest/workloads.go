package replytest

import (
	"fmt"
	"strings"

	"github.com/toolcall/toolcall"
)

// ToolsJSON declares the tools that the workloads call, in OpenAI's shape.
const ToolsJSON = `[
{"type":"function","function":{"name":"read_file","parameters":{"type":"object","required":["path"],
  "properties":{"path":{"type":"string"},"offset":{"type":"integer"},"limit":{"type":"integer"}}}}},
{"type":"function","function":{"name":"run","parameters":{"type":"object","required":["cmd"],
  "properties":{"cmd":{"type":"string"},"background":{"type":"boolean"}}}}},
{"type":"function","function":{"name":"write_file","parameters":{"type":"object","required":["path","content"],
  "properties":{"path":{"type":"string"},"content":{"type":"string"}}}}}]`

// Tools returns ToolsJSON, compiled.
func Tools() *toolcall.Toolset {
	tools, err := toolcall.ParseTools([]byte(ToolsJSON))
	if err != nil {
		panic(err) // the definitions are a constant
	}
	return tools
}

const paragraph = "The handler retries on every error, including the ones that can never succeed. " +
	"That explains the slow requests in the log: each bad call is made five times, with a growing pause in between. " +
	"I will read the retry loop first, then separate the errors that are worth another try from those that are not, " +
	"and run the tests to check that nothing else depends on the old behaviour.\n\n"

const markdown = "## Changes\n\n- `Retry` takes a `Policy[T]` and stops when `attempt < limit` fails; see [the notes](docs/retry.md).\n" +
	"- A `<nil>` error no longer reaches the `<details>` panel, and `a <= b` replaces `a < b`.\n\n" +
	"```html\n<ul class=\"errors\">\n  <li><a href=\"/log\">Log</a> <b>5xx</b></li>\n</ul>\n```\n\n" +
	"Values such as Vec<Option<T>> and x[i] < y[j] stay as they are (~20 call sites).\n\n" +
	"```go\nfor i := 0; i < len(errs); i++ {\n\tch <- errs[i]\n}\n```\n\n"

const source = `// Retry calls do until it succeeds, or fails in a way that no retry can mend.
func Retry(ctx context.Context, limit int, do func() error) error {
	var err error
	for attempt := 0; attempt < limit; attempt++ {
		if err = do(); err == nil || !temporary(err) {
			return err
		}
		log.Printf("attempt %d of %d failed: %v\n", attempt+1, limit, err)
		if waitErr := pause(ctx, attempt); waitErr != nil {
			return fmt.Errorf("gave up waiting: %w", waitErr)
		}
	}
	return err
}

`

// A Workload is a reply to measure: text, then calls.
type Workload struct {
	Name  string
	Text  string
	Calls []Call
}

// Reply returns the workload with its calls in one spelling.
func (w Workload) Reply(spell func(Call) string) string {
	var reply strings.Builder
	reply.WriteString(w.Text)
	for _, call := range w.Calls {
		reply.WriteString(spell(call) + "\n")
	}
	return reply.String()
}

func fill(unit string, size int) string { return strings.Repeat(unit, size/len(unit)+1)[:size] }

func text(key, s string) Member { return Member{key, Value{Text: s}} }

func readFile(i int) Call {
	return Call{"read_file", []Member{text("path", fmt.Sprintf("internal/retry/file%d.go", i)), {"limit", Value{Literal: "200"}}}}
}

func writeFile(size int) Call {
	return Call{"write_file", []Member{text("path", "internal/retry/retry.go"), text("content", fill(source, size-1)+".")}}
}

// Prose is 16 KiB of plain paragraphs.
func Prose() Workload { return Workload{Name: "prose", Text: fill(paragraph, 16<<10)} }

// Markdown is about 16 KiB that is dense with code spans, code blocks and "<".
func Markdown() Workload {
	return Workload{Name: "markdown", Text: strings.Repeat(markdown, 16<<10/len(markdown))}
}

// AgentTurn is two paragraphs, two small calls and one that writes 2 KiB of code.
func AgentTurn() Workload {
	run := Call{"run", []Member{text("cmd", "go test ./internal/retry/..."), {"background", Value{Literal: "false"}}}}
	return Workload{"turn", paragraph + paragraph, []Call{readFile(0), writeFile(2 << 10), run}}
}

// SmallCalls is 100 calls of two short arguments.
func SmallCalls() Workload {
	w := Workload{Name: "small-calls"}
	for i := range 100 {
		w.Calls = append(w.Calls, readFile(i))
	}
	return w
}

// OneCall is a call that writes a file of code.
func OneCall(kibibytes int) Workload {
	name := fmt.Sprintf("%dKiB", kibibytes)
	if kibibytes%1024 == 0 {
		name = fmt.Sprintf("%dMiB", kibibytes/1024)
	}
	return Workload{Name: name, Calls: []Call{writeFile(kibibytes << 10)}}
}

// Chunks cuts a reply into pieces of a size, or leaves it whole if that is 0.
func Chunks(reply string, size int) []string {
	var chunks []string
	for size > 0 && len(reply) > size {
		chunks, reply = append(chunks, reply[:size]), reply[size:]
	}
	return append(chunks, reply)
}
