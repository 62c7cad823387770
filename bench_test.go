package toolcall_test

import (
	"fmt"
	"testing"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/replytest"
)

var mainFormats = []toolcall.Format{toolcall.FormatCompact, toolcall.FormatInvoke, toolcall.FormatJSON}

// A counter is the lightest callback that still looks at each event.
type counter struct{ bytes, calls, failures int }

func (c *counter) count(ev toolcall.Event) error {
	switch ev.Kind {
	case toolcall.EventCall:
		c.calls++
	case toolcall.EventFailedCall:
		c.failures++
	default:
		c.bytes += len(ev.Data())
	}
	return nil
}

// replay parses one reply with a parser that is used again.
func replay(t testing.TB, p *toolcall.Parser, chunks []string) {
	p.Reset()
	for _, chunk := range chunks {
		if _, err := p.WriteString(chunk); err != nil {
			t.Fatal(err)
		}
	}
	if err := p.Finish(toolcall.StopEnd); err != nil {
		t.Fatal(err)
	}
}

// measure runs a pass over the reply, whole and in 4-byte chunks.
func measure(b *testing.B, name, reply string, prepare func(b *testing.B, chunks []string) (pass func())) {
	for _, size := range []int{0, 4} {
		b.Run(name+map[int]string{0: "/whole", 4: "/4B"}[size], func(b *testing.B) {
			chunks := replytest.Chunks(reply, size)
			pass := prepare(b, chunks)
			b.SetBytes(int64(len(reply)))
			b.ReportAllocs()
			b.ResetTimer()
			for range b.N {
				pass()
			}
			b.ReportMetric(float64(b.Elapsed())/float64(b.N*len(chunks)), "ns/chunk")
		})
	}
}

func measureParser(b *testing.B, name, reply string, opts toolcall.Options, calls int) {
	measure(b, name, reply, func(b *testing.B, chunks []string) func() {
		var c counter
		p := toolcall.NewParser(opts, c.count)
		pass := func() {
			c = counter{}
			if replay(b, p, chunks); c.calls != calls || c.failures > 0 {
				b.Fatalf("got %d calls and %d failures, want %d calls", c.calls, c.failures, calls)
			}
		}
		pass() // to warm the parser
		return pass
	})
}

// measureCopy is the baseline: it only copies the chunks into a buffer.
func measureCopy(b *testing.B, name, reply string) {
	measure(b, name, reply, func(_ *testing.B, chunks []string) func() {
		buffer := make([]byte, 0, len(reply))
		return func() {
			copied := buffer
			for _, chunk := range chunks {
				copied = append(copied, chunk...)
			}
			buffer = copied[:0]
		}
	})
}

func BenchmarkText(b *testing.B) {
	tools := replytest.Tools()
	for _, w := range []replytest.Workload{replytest.Prose(), replytest.Markdown()} {
		measureCopy(b, w.Name+"/copy", w.Text)
		measureParser(b, w.Name+"/default", w.Text, toolcall.Options{Tools: tools}, 0)
		measureParser(b, w.Name+"/three-formats", w.Text, toolcall.Options{Tools: tools, Formats: mainFormats}, 0)
	}
}

func BenchmarkCalls(b *testing.B) {
	opts := toolcall.Options{Tools: replytest.Tools()}
	workloads := []replytest.Workload{replytest.AgentTurn(), replytest.SmallCalls()}
	for _, size := range []int{1, 100, 1 << 10, 10 << 10} {
		workloads = append(workloads, replytest.OneCall(size))
	}
	for _, w := range workloads {
		measureCopy(b, w.Name+"/copy", w.Reply(replytest.SpellingNamed("invoke").Spell))
		for _, format := range mainFormats {
			measureParser(b, w.Name+"/"+string(format), w.Reply(replytest.SpellingNamed(string(format)).Spell), opts, len(w.Calls))
		}
	}
}

// BenchmarkNoToolset shows the cost of inferring types, and of an envelope that
// commits only at its end.
func BenchmarkNoToolset(b *testing.B) {
	w := replytest.OneCall(100)
	for _, format := range mainFormats {
		measureParser(b, string(format), w.Reply(replytest.SpellingNamed(string(format)).Spell), toolcall.Options{}, 1)
	}
}

func BenchmarkToolsetSize(b *testing.B) {
	w := replytest.SmallCalls()
	for _, size := range []int{10, 1000} {
		tools := replytest.Tools().Tools()
		for len(tools) < size {
			tools = append(tools, toolcall.Tool{Name: fmt.Sprint("read_file_", len(tools)), Schema: tools[0].Schema})
		}
		toolset, err := toolcall.NewToolset(tools...)
		if err != nil {
			b.Fatal(err)
		}
		measureParser(b, fmt.Sprint(size), w.Reply(replytest.SpellingNamed("compact").Spell), toolcall.Options{Tools: toolset}, len(w.Calls))
	}
}

// BenchmarkNewParser is a new parser for one short reply, up to its first call.
func BenchmarkNewParser(b *testing.B) {
	const reply = "I will read `retry.go` first, then change the loop and run the tests.\n"
	opts := toolcall.Options{Tools: replytest.Tools()}
	var c counter
	b.ReportAllocs()
	b.ResetTimer()
	for range b.N {
		p := toolcall.NewParser(opts, c.count)
		if _, err := p.WriteString(reply); err != nil || p.Close() != nil {
			b.Fatal(err)
		}
	}
	if c.bytes != b.N*len(reply) {
		b.Fatalf("got %d bytes of text, want %d", c.bytes, b.N*len(reply))
	}
}
