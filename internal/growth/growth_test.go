// Package growth checks that hostile input costs time and memory in proportion
// to its size. It counts statements and bytes, since a clock would be flaky.
package growth

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/replytest"
)

const module = "github.com/toolcall/toolcall"

func parse(t testing.TB, opts toolcall.Options, reply string, chunk int) {
	p := toolcall.NewParser(opts, func(toolcall.Event) error { return nil })
	for len(reply) > 0 {
		n := min(chunk, len(reply))
		if _, err := p.WriteString(reply[:n]); err != nil {
			t.Fatal(err)
		}
		reply = reply[n:]
	}
	if err := p.Finish(toolcall.StopEnd); err != nil {
		t.Fatal(err)
	}
}

func allocated(do func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	do()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestMemoryGrowsLinearly(t *testing.T) {
	// Buffers grow in steps, so 8 times the input may take somewhat more than 8 times the bytes.
	const small, factor, bound, fixed = 128 << 10, 8, 14, 16 << 10
	opts := toolcall.Options{Tools: replytest.Tools()}
	for _, h := range replytest.Hostiles {
		short, long := h.Reply(small), h.Reply(small*factor)
		few := allocated(func() { parse(t, opts, short, 64) })
		many := allocated(func() { parse(t, opts, long, 64) })
		if many > bound*few+fixed {
			t.Errorf("%s: %d times the input allocates %d bytes against %d", h.Name, factor, many, few)
		}
	}
}

func TestProsePassesInConstantMemory(t *testing.T) {
	text, seen := replytest.Prose().Text, 0
	total := allocated(func() {
		p := toolcall.NewParser(toolcall.Options{}, func(ev toolcall.Event) error { seen += len(ev.Data()); return nil })
		for range 1 << 30 / len(text) {
			if _, err := p.WriteString(text); err != nil {
				t.Fatal(err)
			}
		}
	})
	if seen != 1<<30 || total > 64<<10 {
		t.Errorf("%d bytes of 1 GiB came out before the end, and %d were allocated", seen, total)
	}
}

// TestWorkGrowsLinearly builds the command with coverage counters, which count
// every statement that runs with no help from the code under test.
func TestWorkGrowsLinearly(t *testing.T) {
	if testing.Short() {
		t.Skip("builds the command")
	}
	const small, factor, bound = 16 << 10, 4, 5
	dir := t.TempDir()
	command, tools := filepath.Join(dir, "toolcall.exe"), filepath.Join(dir, "tools.json")
	goTool(t, "build", "-cover", "-covermode=count", "-coverpkg="+module+"/...", "-o", command, module+"/cmd/toolcall")
	if err := os.WriteFile(tools, []byte(replytest.ToolsJSON), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, h := range replytest.Hostiles {
		for _, chunk := range []string{"5", "1000000"} {
			t.Run(h.Name+"/"+chunk, func(t *testing.T) {
				t.Parallel()
				arguments := []string{"parse", "-tools", tools, "-stop", "end", "-chunk", chunk}
				few := statements(t, h.Reply(small), command, arguments)
				many := statements(t, h.Reply(small*factor), command, arguments)
				if few == 0 || many > bound*few {
					t.Errorf("%d times the input runs %d statements against %d", factor, many, few)
				}
			})
		}
	}
}

func statements(t *testing.T, reply, command string, arguments []string) (total int) {
	dir := t.TempDir()
	run := exec.Command(command, arguments...)
	run.Stdin, run.Env = strings.NewReader(reply), append(os.Environ(), "GOCOVERDIR="+dir)
	var exit *exec.ExitError
	if _, err := run.Output(); err != nil && (!errors.As(err, &exit) || exit.ExitCode() != 1) {
		t.Fatal(err) // 1 is for a failed call
	}
	profile := filepath.Join(dir, "profile")
	goTool(t, "tool", "covdata", "textfmt", "-i", dir, "-o", profile)
	lines, err := os.ReadFile(profile)
	if err != nil {
		t.Fatal(err)
	}
	for _, line := range bytes.Split(lines, []byte("\n")) {
		var place string
		var size, count int
		if _, err := fmt.Sscan(string(line), &place, &size, &count); err == nil {
			total += size * count
		}
	}
	return total
}

func goTool(t *testing.T, arguments ...string) {
	if out, err := exec.Command("go", arguments...).CombinedOutput(); err != nil {
		t.Fatalf("go %v: %v\n%s", arguments, err, out)
	}
}

// BenchmarkHostile also sees what counting cannot: time spent in vector searches and copies.
func BenchmarkHostile(b *testing.B) {
	opts := toolcall.Options{Tools: replytest.Tools()}
	for _, h := range replytest.Hostiles {
		for _, chunk := range []int{4, 1 << 30} {
			for _, mebibytes := range []int{1, 10} {
				b.Run(fmt.Sprintf("%s/%s/%dMiB", h.Name, map[bool]string{true: "4B", false: "whole"}[chunk == 4], mebibytes), func(b *testing.B) {
					reply := h.Reply(mebibytes << 20)
					b.SetBytes(int64(len(reply)))
					b.ReportAllocs()
					b.ResetTimer()
					for range b.N {
						parse(b, opts, reply, chunk)
					}
				})
			}
		}
	}
}
