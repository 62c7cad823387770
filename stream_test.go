package toolcall_test

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"runtime"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"github.com/toolcall/toolcall"
)

// A streamCase is a line of testdata/streams/cases.jsonl. Its inputs all give the same result.
type streamCase struct {
	ID     string
	Inputs []string
	// Protocol, if absent, means both ProtocolAuto and ProtocolProvider.
	Protocol *toolcall.Protocol
	Want     streamOutcome
}

// In a wanted streamOutcome, the pointers and ids that are absent are not compared.
type streamOutcome struct {
	Text, Thinking, Stop, Word *string
	Usage                      *toolcall.Usage
	Calls                      []streamCall
	Errors                     []toolcall.Code
	Failure                    string
	Message                    string // a part of the failure's message
}

type streamCall struct {
	ID, Name  string
	Arguments map[string]string
}

func loadStreamCases(t *testing.T) ([]streamCase, toolcall.Options) {
	t.Helper()
	definitions, err := os.ReadFile("testdata/streams/tools.json")
	if err != nil {
		t.Fatal(err)
	}
	opts := toolcall.Options{NewID: func() string { return "new" }, Protocol: toolcall.ProtocolProvider}
	if opts.Tools, err = toolcall.ParseTools(definitions); err != nil {
		t.Fatal(err)
	}
	lines, err := os.ReadFile("testdata/streams/cases.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var cases []streamCase
	decoder := json.NewDecoder(bytes.NewReader(lines))
	for decoder.DisallowUnknownFields(); decoder.More(); {
		var c streamCase
		if err := decoder.Decode(&c); err != nil {
			t.Fatal(err)
		}
		cases = append(cases, c)
	}
	return cases, opts
}

func failureKind(err error) string {
	var reported *toolcall.ProviderError
	switch {
	case err == nil:
		return ""
	case errors.As(err, &reported):
		return "provider"
	case errors.Is(err, toolcall.ErrCut):
		return "cut"
	case errors.Is(err, toolcall.ErrProtocol):
		return "protocol"
	case errors.Is(err, toolcall.ErrLimit):
		return "limit"
	}
	return err.Error()
}

func ifWanted[T comparable](want *T, got T) *T {
	if want == nil {
		return nil
	}
	return &got
}

func checkStream(t *testing.T, input io.Reader, opts toolcall.Options, want streamOutcome) {
	t.Helper()
	res, err := toolcall.NewStream(input, opts).Collect()
	got := streamOutcome{
		Text: ifWanted(want.Text, res.Text), Thinking: ifWanted(want.Thinking, res.Thinking),
		Stop: ifWanted(want.Stop, res.Stop.String()), Word: ifWanted(want.Word, res.ProviderStop),
		Usage: ifWanted(want.Usage, res.Usage), Failure: failureKind(err), Message: want.Message,
	}
	if err != nil && !strings.Contains(err.Error(), want.Message) {
		got.Message = err.Error()
	}
	for i, call := range res.Calls {
		c := streamCall{Name: call.Name}
		if i < len(want.Calls) && want.Calls[i].ID != "" {
			c.ID = call.ID
		}
		if err := call.Decode(&c.Arguments); err != nil {
			t.Fatal(err)
		}
		got.Calls = append(got.Calls, c)
	}
	for _, failed := range res.Errors {
		got.Errors = append(got.Errors, failed.Code)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Fatalf("protocol %q, error %v (-want +got):\n%s", opts.Protocol, err, diff)
	}
}

// forEachStream runs a subtest for every input of every case.
func forEachStream(t *testing.T, test func(t *testing.T, c streamCase, input string, opts toolcall.Options)) {
	cases, opts := loadStreamCases(t)
	for _, c := range cases {
		for i, input := range c.Inputs {
			opts := opts
			if c.Protocol != nil {
				opts.Protocol = *c.Protocol
			}
			t.Run(fmt.Sprint(c.ID, "/", i), func(t *testing.T) { test(t, c, input, opts) })
		}
	}
}

func TestStreamCases(t *testing.T) {
	forEachStream(t, func(t *testing.T, c streamCase, input string, opts toolcall.Options) {
		protocols := []toolcall.Protocol{opts.Protocol}
		if c.Protocol == nil {
			protocols = append(protocols, toolcall.ProtocolAuto)
		}
		for _, opts.Protocol = range protocols {
			checkStream(t, iotest.DataErrReader(strings.NewReader(input)), opts, c.Want)
			checkStream(t, iotest.OneByteReader(strings.NewReader(input)), opts, c.Want)
		}
	})
}

func TestStreamCutAtAnyByte(t *testing.T) {
	forEachStream(t, func(t *testing.T, c streamCase, input string, opts toolcall.Options) {
		whole, err := toolcall.NewStream(strings.NewReader(input), opts).Collect()
		if err != nil || c.Protocol != nil || strings.HasPrefix(c.ID, "plain-sse") {
			return // no end mark to miss
		}
		for end := range len(input) {
			got, err := toolcall.NewStream(strings.NewReader(input[:end]), opts).Collect()
			prefix := whole.Calls[:min(len(got.Calls), len(whole.Calls))]
			if diff := cmp.Diff(prefix, got.Calls, cmpopts.EquateEmpty()); diff != "" {
				t.Fatalf("cut at %d, the calls are no prefix (-want +got):\n%s", end, diff)
			}
			// Only the end mark can have given the whole reply's stop, text and calls.
			if err == nil && (got.Stop != whole.Stop || got.Text != whole.Text || len(got.Calls) != len(whole.Calls) ||
				got.ProviderStop == "" && !strings.Contains(input[:end], "[DONE]")) {
				t.Fatalf("cut at %d: no error, and %+v", end, got)
			}
			// Some of chat-habits open with what is no protocol until more has come.
			if err != nil && !errors.Is(err, toolcall.ErrCut) && c.ID != "chat-habits" {
				t.Fatalf("cut at %d: got %v, want ErrCut", end, err)
			}
		}
	})
}

func TestStreamEventsKeepTheirPromises(t *testing.T) {
	forEachStream(t, func(t *testing.T, _ streamCase, input string, opts toolcall.Options) {
		offset, nextIndex, events := 0, 0, 0
		deltas := map[int]string{}
		for ev, err := range toolcall.NewStream(strings.NewReader(input), opts).Events() {
			events++
			switch index := nextIndex; {
			case err != nil, ev.Kind == toolcall.EventCallStart, ev.Kind == toolcall.EventValueDelta:
				continue
			case ev.Kind == toolcall.EventArgumentsDelta:
				deltas[ev.Call().Index] += string(ev.Data())
				continue
			case ev.Kind == toolcall.EventCall:
				if nextIndex++; ev.Call().Index != index || deltas[index] != string(ev.Call().Arguments) {
					t.Fatalf("call %d is %+v after the deltas %s", index, ev.Call(), deltas[index])
				}
			case ev.Kind == toolcall.EventFailedCall:
				if nextIndex++; ev.Failed().Index != index || ev.Failed().ID == "" {
					t.Fatalf("failed call %d is %+v", index, *ev.Failed())
				}
			}
			start, end := ev.Span()
			if start != offset {
				t.Fatalf("%v starts at %d, want %d", ev.Kind, start, offset)
			}
			offset = end
		}
		// The runtime panics if an iterator yields after the loop was left.
		for leaveAt := range events {
			for range toolcall.NewStream(strings.NewReader(input), opts).Events() {
				if leaveAt--; leaveAt < 0 {
					break
				}
			}
		}
	})
}

func chatEvent(delta string) string {
	return `data: {"id":"chatcmpl-1","object":"chat.completion.chunk","choices":[{"index":0,"delta":` + delta + `,"finish_reason":null}]}` + "\n\n"
}

func chatText(text string) string { return chatEvent(`{"content":"` + text + `"}`) }

func chatCall(index int, arguments string) string {
	return chatEvent(fmt.Sprintf(`{"tool_calls":[{"index":%d,"id":"c%[1]d","function":{"name":"f","arguments":%q}}]}`, index, arguments))
}

const chatEnd = `data: {"choices":[{"delta":{},"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n"

func TestStreamJoinsACharacterSplitAcrossEvents(t *testing.T) {
	input := chatText("\xf0\x9f") + chatText("\x98\x80") + chatEnd
	var got []string
	for ev, err := range toolcall.NewStream(strings.NewReader(input), toolcall.Options{}).Events() {
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, string(ev.Data()))
	}
	if !slices.Equal(got, []string{"😀"}) {
		t.Errorf("got %q", got)
	}
}

func TestStreamKeepsThePayloadOfASignedCall(t *testing.T) {
	const part = `{"functionCall":{"name":"f"},"thoughtSignature":"c2ln"}`
	const entry = `{"id":"a","function":{"name":"f","arguments":"{}"},"extra_content":{"google":{"thought_signature":"c2ln"}}}`
	for want, input := range map[string]string{
		part:  `{"candidates":[{"content":{"parts":[` + part + `]},"finishReason":"STOP"}]}`,
		entry: chatEvent(`{"tool_calls":[`+entry+`]}`) + chatEnd,
	} {
		res, err := toolcall.NewStream(strings.NewReader(input), toolcall.Options{}).Collect()
		if err != nil || len(res.Calls) != 1 || string(res.Calls[0].Payload) != want || res.Calls[0].Format != toolcall.FormatNative {
			t.Errorf("got %+v, %v; want one native call with the payload %s", res.Calls, err, want)
		}
	}
}

// An endless reader repeats its text for ever, and counts what it gave.
type endless struct {
	text string
	read int
}

func (e *endless) Read(p []byte) (int, error) {
	n := copy(p, e.text[e.read%len(e.text):])
	e.read += n
	return n, nil
}

func TestStreamRefusesQuicklyPastALimit(t *testing.T) {
	const limit = 100_000
	for _, c := range []struct{ first, repeated string }{
		{"data: ", "x"},
		{"", "data: x\n"},
		{"", "data:  \n\n"},
		{"", " "},
		{`{"choices":[`, "1,"},
		{chatCall(0, "{"), chatCall(1, strings.Repeat(" ", 500))},
	} {
		rest := &endless{text: c.repeated}
		opts := toolcall.Options{MaxEventBytes: limit, MaxCallBytes: limit}
		_, err := toolcall.NewStream(io.MultiReader(strings.NewReader(c.first), rest), opts).Collect()
		if !errors.Is(err, toolcall.ErrLimit) || rest.read > 10*limit {
			t.Errorf("%.20q then %.20q: got %v after %d bytes", c.first, c.repeated, err, rest.read)
		}
	}
}

func TestStreamReadsAnEventOfMegabytes(t *testing.T) {
	text := strings.Repeat("word ", 1<<20)
	res, err := toolcall.NewStream(strings.NewReader(chatText(text)+chatEnd), toolcall.Options{}).Collect()
	if err != nil || res.Text != text {
		t.Errorf("got %d bytes and %v, want %d", len(res.Text), err, len(text))
	}
}

func TestStreamAllocatesNothingForAnEvent(t *testing.T) {
	// The first repeats one shape and the second alternates, so both ways to read a payload are covered.
	for _, events := range []string{chatText(`a\n`) + chatText("b "), chatText(`a\n`) + chatEvent(`{"role":"assistant","content":"b"}`)} {
		text := toolcall.NewStream(&endless{text: events}, toolcall.Options{}).Text(nil)
		buf := make([]byte, 100)
		read := func() {
			if _, err := io.ReadFull(text, buf); err != nil {
				t.Fatal(err)
			}
		}
		if n := testing.AllocsPerRun(50, read); n != 0 {
			t.Errorf("%v allocations for %d bytes of text", n, len(buf))
		}
	}
}

func TestStreamMemoryDoesNotGrowWithItsCalls(t *testing.T) {
	const calls = 30_000
	var input strings.Builder
	for i := range calls {
		input.WriteString(chatCall(i, `{"a":1}`))
	}
	var heap []int64
	for ev, err := range toolcall.NewStream(strings.NewReader(input.String()+chatEnd), toolcall.Options{}).Events() {
		if err != nil {
			t.Fatal(err)
		}
		if ev.Kind == toolcall.EventCall && (ev.Call().Index == 1000 || ev.Call().Index == calls-1000) {
			var stats runtime.MemStats
			runtime.GC()
			runtime.ReadMemStats(&stats)
			heap = append(heap, int64(stats.HeapAlloc))
		}
	}
	if len(heap) != 2 || heap[1]-heap[0] > 1<<20 {
		t.Errorf("heap sizes early and late: %v", heap)
	}
}

func TestStreamMisuse(t *testing.T) {
	for _, opts := range []toolcall.Options{{Protocol: "openai"}, {MaxEventBytes: -1}, {Formats: []toolcall.Format{"yaml"}}} {
		if _, err := toolcall.NewStream(strings.NewReader("Hi"), opts).Collect(); !errors.Is(err, toolcall.ErrOptions) {
			t.Errorf("%+v: got %v, want ErrOptions", opts, err)
		}
	}
	stream := toolcall.NewStream(strings.NewReader("Hi"), toolcall.Options{})
	_, first := stream.Collect()
	if _, second := io.ReadAll(stream.Text(nil)); first != nil || second == nil {
		t.Errorf("the readings gave %v and %v; want only the second to fail", first, second)
	}
}

func TestStreamReturnsTheCallersOwnErrors(t *testing.T) {
	mine := errors.New("mine")
	stream := toolcall.NewStream(strings.NewReader(chatText("a<call>f</call>b")+chatEnd), toolcall.Options{})
	if text, err := io.ReadAll(stream.Text(func(toolcall.Event) error { return mine })); string(text) != "a" || err != mine {
		t.Errorf("Text gave %q and %v", text, err)
	}
	opts := toolcall.Options{ReadPayload: func(string, []byte) (toolcall.Piece, error) { return toolcall.Piece{}, io.EOF }}
	if _, err := toolcall.NewStream(strings.NewReader("data: {}\n\n"), opts).Collect(); !errors.Is(err, io.EOF) {
		t.Errorf("ReadPayload's error came back as %v", err)
	}
}

// stallingBody returns the body of a loopback server that flushes first, and
// then stalls until it is sent the rest. An empty rest drops the connection.
func stallingBody(ctx context.Context, t *testing.T, first string) (io.Reader, chan<- string) {
	rest := make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fmt.Fprint(w, first)
		w.(http.Flusher).Flush()
		select {
		case text := <-rest:
			if text == "" {
				panic(http.ErrAbortHandler)
			}
			fmt.Fprint(w, text)
			w.(http.Flusher).Flush()
			<-r.Context().Done() // the end mark, and not the end of the body, must end the stream
		case <-r.Context().Done():
		}
	}))
	t.Cleanup(server.Close)
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, server.URL, nil)
	if err != nil {
		t.Fatal(err)
	}
	resp, err := server.Client().Do(req)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { resp.Body.Close() })
	return resp.Body, rest
}

// The server goes on only once the first call is out, so a stream that waited for more would hang.
func TestStreamOverHTTP(t *testing.T) {
	for _, c := range []struct {
		name, first, rest string
		cancel            bool
		calls, failed     int
		wantErrs          []error
	}{
		{name: "stall", first: chatText("<call>f</call><call>g a="), rest: chatText("1") + chatEnd, calls: 2},
		{name: "stall after CR", first: strings.ReplaceAll(chatCall(0, `{"a":1}`), "\n", "\r"), rest: chatEnd, calls: 1},
		{name: "stall in NDJSON", first: `{"response":"<call>f</call>","done":false}`, rest: `{"done":true}`, calls: 1},
		{name: "drop", first: chatText("<call>f</call><call>g a="), calls: 1, failed: 1, wantErrs: []error{toolcall.ErrCut, io.ErrUnexpectedEOF}},
		{name: "drop in plain text", first: "<call>f</call><call>g {}", calls: 1, failed: 1, wantErrs: []error{toolcall.ErrCut}},
		{name: "cancel", first: chatText("<call>f</call>"), cancel: true, calls: 1, wantErrs: []error{toolcall.ErrCut, context.Canceled}},
	} {
		t.Run(c.name, func(t *testing.T) {
			ctx, cancel := context.WithCancel(context.Background())
			defer cancel()
			body, rest := stallingBody(ctx, t, c.first)
			counts := map[toolcall.Kind]int{}
			var last error
			for ev, err := range toolcall.NewStream(body, toolcall.Options{}).Events() {
				counts[ev.Kind]++
				if last = err; ev.Kind == toolcall.EventCall && counts[ev.Kind] == 1 {
					if c.cancel {
						cancel()
					} else {
						rest <- c.rest
					}
				}
			}
			if counts[toolcall.EventCall] != c.calls || counts[toolcall.EventFailedCall] != c.failed || (last == nil) != (c.wantErrs == nil) {
				t.Errorf("got %v and the error %v", counts, last)
			}
			for _, want := range c.wantErrs {
				if !errors.Is(last, want) {
					t.Errorf("got %v, want %v", last, want)
				}
			}
		})
	}
}

func TestLeavingTheLoopReadsNoMore(t *testing.T) {
	source := &endless{text: chatText("Hi ")}
	before := runtime.NumGoroutine()
	for range toolcall.NewStream(source, toolcall.Options{}).Events() {
		break
	}
	if after := runtime.NumGoroutine(); source.read != len(source.text) || after > before {
		t.Errorf("read %d bytes of an event of %d; goroutines went from %d to %d", source.read, len(source.text), before, after)
	}
}
