package main

import (
	"regexp"
	"strings"
	"testing"
	"time"
)

// TestTables keeps the comparison honest as the peers change: toolcall and some
// peer must return each workload's calls, and the SDKs each stream's text.
func TestTables(t *testing.T) {
	e, filter := effort{rounds: 1, patience: time.Hour}, regexp.MustCompile(`^(prose|turn|small-calls) |100KiB whole|sse`)
	var out strings.Builder
	if err := printParsers(&out, e, filter, false); err != nil {
		t.Fatal(err)
	}
	if err := printStreams(&out, e, filter); err != nil {
		t.Fatal(err)
	}
	const rows = 3*3 + 1 + 5
	if got := strings.Count(out.String(), "× |"); got != rows {
		t.Errorf("%d rows have a ratio, want %d:\n%s", got, rows, &out)
	}
}
