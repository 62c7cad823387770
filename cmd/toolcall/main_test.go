package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"os"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
)

type outcome struct {
	Status         int
	Stdout, Stderr string
}

var randomID = regexp.MustCompile(`"id":"call_\w+"`)

func runWith(stdin io.Reader, args ...string) outcome {
	var stdout, stderr strings.Builder
	status := run(args, streams{stdin, &stdout, &stderr})
	return outcome{status, randomID.ReplaceAllString(stdout.String(), `"id":"ID"`), stderr.String()}
}

func TestCommands(t *testing.T) {
	data, err := os.ReadFile("testdata/commands.json")
	if err != nil {
		t.Fatal(err)
	}
	var cases []struct {
		Why, Args, Stdin string
		outcome
	}
	if err := json.Unmarshal(data, &cases); err != nil {
		t.Fatal(err)
	}
	for _, c := range cases {
		t.Run(c.Why, func(t *testing.T) {
			if diff := cmp.Diff(c.outcome, runWith(strings.NewReader(c.Stdin), strings.Fields(c.Args)...)); diff != "" {
				t.Errorf("toolcall %s (-want +got):\n%s", c.Args, diff)
			}
		})
	}
}

func TestHelp(t *testing.T) {
	overview := runWith(nil, "-h")
	if bare := runWith(nil); bare.Status != 2 || bare.Stderr != overview.Stdout {
		t.Errorf("with no command: %+v", bare)
	}
	for _, c := range commands {
		got := runWith(nil, c.name, "-h")
		if got.Status != 0 || !strings.HasPrefix(got.Stdout, "Usage: toolcall "+c.name) || !strings.Contains(got.Stdout, "Flags:\n  -") {
			t.Errorf("%s -h: %+v", c.name, got)
		}
		if got != runWith(nil, "help", c.name) || !strings.Contains(overview.Stdout, c.summary) {
			t.Errorf("help does not cover %s", c.name)
		}
	}
}

func TestEventsComeBeforeTheInputEnds(t *testing.T) {
	stdin, typed := io.Pipe()
	printed, stdout := io.Pipe()
	status := make(chan int)
	go func() { status <- run([]string{"parse", "-events"}, streams{stdin, stdout, io.Discard}) }()
	if _, err := io.WriteString(typed, "H"); err != nil {
		t.Fatal(err)
	}
	line, err := bufio.NewReader(printed).ReadString('\n')
	if want := `{"kind":"text","start":0,"end":1,"data":"H"}` + "\n"; line != want {
		t.Errorf("got %q, %v; want %q", line, err, want)
	}
	typed.Close()
	if got := <-status; got != 0 {
		t.Errorf("exit status %d", got)
	}
}

func TestFailedInputKeepsWhatCameBefore(t *testing.T) {
	const before = "Hi <call>ping</call>"
	for kind, rest := range map[string]io.Reader{
		"cut":   io.MultiReader(strings.NewReader("<call>run rm"), iotest.ErrReader(errors.New("disk gone"))),
		"limit": strings.NewReader(`<call>say text="` + strings.Repeat("x", 17<<20)),
	} {
		got := runWith(io.MultiReader(strings.NewReader(before), rest), "parse", "-stop", "end")
		var summary summaryJSON
		if err := json.Unmarshal([]byte(got.Stdout), &summary); err != nil {
			t.Fatal(err)
		}
		if got.Status != 1 || summary.Text != "Hi " || len(summary.Calls) != 1 || summary.Failure == nil || summary.Failure.Kind != kind {
			t.Errorf("%s: status %d, output %.300s", kind, got.Status, got.Stdout)
		}
	}
}

func TestFailedOutputIsReported(t *testing.T) {
	closed, stdout := io.Pipe()
	closed.Close()
	var stderr strings.Builder
	if status := run([]string{"parse"}, streams{strings.NewReader("Hi"), stdout, &stderr}); status != 1 || !strings.Contains(stderr.String(), "closed pipe") {
		t.Errorf("status %d, message %q", status, stderr.String())
	}
}
