package sse

import (
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
)

type event struct {
	Name, Data       string
	Unended, MidLine bool
}

func readAll(source io.Reader, limit int) ([]event, error) {
	var events []event
	for r := NewReader(NewBuffer(source, limit)); ; {
		e, err := r.Next()
		if err != nil {
			return events, err
		}
		events = append(events, event{string(e.Name), string(e.Data), e.Unended, e.MidLine})
	}
}

var framings = map[string][]event{
	"data: a\n\ndata:b\r\n\r\ndata:  c\r\r":      {{Data: "a"}, {Data: "b"}, {Data: " c"}},
	BOM + "data: a\n\n" + BOM + "data: b\n\n":    {{Data: "a"}},
	": hi\nid: 1\ndatum: x\ndata: a\n:\n\n":      {{Data: "a"}},
	"data: a\r\ndata\rdata: b: c\n\n":            {{Data: "a\n\nb: c"}},
	"event: x\n\ndata:\n\ndata: a\nevent: y\n\n": {{}, {Name: "y", Data: "a"}},
	"data: a\n":               {{Data: "a", Unended: true}},
	"data: a\nda":             {{Data: "a", Unended: true}},
	"data: a":                 {{Data: "a", Unended: true, MidLine: true}},
	"error: {}\n\nerror: x\n": {{Name: "error", Data: "{}"}},
	"{\"error\":1}\n\n":       {{Name: "error", Data: `{"error":1}`}},
}

func TestFraming(t *testing.T) {
	for input, want := range framings {
		for split := range len(input) {
			got, err := readAll(io.MultiReader(strings.NewReader(input[:split]), strings.NewReader(input[split:])), 100)
			if diff := cmp.Diff(want, got); diff != "" || err != io.EOF {
				t.Fatalf("%q split at %d: error %v (-want +got):\n%s", input, split, err, diff)
			}
		}
	}
}

func TestLimit(t *testing.T) {
	const limit = 50_000
	for input, want := range map[string]error{
		"data: " + strings.Repeat("x", limit) + "\r\n\r\n": io.EOF,
		"data: " + strings.Repeat("x", limit+1) + "\n\n":   ErrTooLarge,
		strings.Repeat("data: x\n", limit):                 ErrTooLarge,
		":" + strings.Repeat("x", 2*limit):                 ErrTooLarge,
		strings.Repeat(": ping\n", limit):                  io.EOF,
	} {
		if _, err := readAll(strings.NewReader(input), limit); err != want {
			t.Errorf("%.12q… of %d bytes: got %v, want %v", input, len(input), err, want)
		}
	}
}

type stuckReader struct{}

func (stuckReader) Read([]byte) (int, error) { return 0, nil }

func TestReaderThatMakesNoProgress(t *testing.T) {
	if _, err := readAll(stuckReader{}, 100); !errors.Is(err, io.ErrNoProgress) {
		t.Errorf("got %v, want io.ErrNoProgress", err)
	}
}

// byTheStandard is the WHATWG algorithm, on a whole input.
func byTheStandard(input string) (events []event) {
	var name string
	var data []string
	lines := lineEnd.Split(strings.TrimPrefix(input, BOM), -1)
	for _, line := range lines[:len(lines)-1] {
		field, value, _ := strings.Cut(line, ":")
		value = strings.TrimPrefix(value, " ")
		switch {
		case line == "":
			if data != nil {
				events = append(events, event{Name: name, Data: strings.Join(data, "\n")})
			}
			name, data = "", nil
		case field == "data":
			data = append(data, value)
		case field == "event":
			name = value
		}
	}
	return events
}

var lineEnd = regexp.MustCompile("\r\n|\r|\n")

func FuzzFraming(f *testing.F) {
	for input := range framings {
		f.Add(input)
	}
	f.Fuzz(func(t *testing.T, input string) {
		input += "\n\n\n"
		whole, _ := readAll(strings.NewReader(input), len(input))
		bytewise, _ := readAll(iotest.DataErrReader(iotest.OneByteReader(strings.NewReader(input))), len(input))
		if diff := cmp.Diff(whole, bytewise); diff != "" {
			t.Fatalf("(-whole +bytewise):\n%s", diff)
		}
		if diff := cmp.Diff(byTheStandard(input), whole); diff != "" && !strings.Contains(input, "error") && !strings.Contains(input, "\x1b[") {
			t.Fatalf("(-standard +got):\n%s", diff)
		}
	})
}
