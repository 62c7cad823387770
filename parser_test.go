package toolcall_test

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/replytest"
)

// TestEventsComeAsSoonAsTheyAreCertain gives each write with the events it must cause.
func TestEventsComeAsSoonAsTheyAreCertain(t *testing.T) {
	scripts := map[string][][2]string{
		"text": {
			{"a <", "text(a )"}, {"ca", ""}, {"t ", "text(<cat )"}, {"\xc3", ""}, {"\xa9", "text(é)"},
		},
		"compact": {
			{"<call>say ", "call_start()"},
			{`"a\`, `value_delta(a) arguments_delta({"text":"a)`},
			{"nb", "value_delta(\nb) arguments_delta(\\nb)"},
			{"cd", "value_delta(cd) arguments_delta(cd)"},
			{`"</call`, `arguments_delta(")`},
			{">", "arguments_delta(}) call()"},
		},
		"invoke": {
			{`<invoke name="say">`, ""},
			{`<parameter name="text">a`, `call_start() value_delta(a) arguments_delta({"text":"a)`},
			{"b\n  ", "value_delta(b) arguments_delta(b)"},
			{"c<", "value_delta(\n  c) arguments_delta(\\n  c)"},
			{"b>", "value_delta(<b>) arguments_delta(<b>)"},
			{"</parameter></invoke", ""},
			{">", `arguments_delta("}) call()`},
		},
		"json": {
			{"```json\n{\"name\":\"say\",\"arguments\":", ""},
			{`{"text":"a`, "markup(```json\n) call_start() value_delta(a) arguments_delta({\"text\":\"a)"},
			{`"}`, `arguments_delta("})`},
			{"}", "call()"},
		},
		"data": {
			{"```json\n{\"", ""}, {"v", "text(```json\n{\"v)"},
		},
		"thinking": {
			{"<think>a <call>ping</call>", "markup(<think>) thinking(a )"}, {" no", "thinking(<call>ping</call> no)"},
		},
	}
	for name, script := range scripts {
		var got []string
		p := toolcall.NewParser(toolcall.Options{Tools: caseTools(t)}, func(ev toolcall.Event) error {
			got = append(got, fmt.Sprintf("%v(%s)", ev.Kind, ev.Data()))
			return nil
		})
		for _, step := range script {
			got = nil
			if _, err := p.WriteString(step[0]); err != nil || strings.Join(got, " ") != step[1] {
				t.Errorf("%s: writing %q gives %q and %v, want %q", name, step[0], got, err, step[1])
			}
		}
	}
}

func TestEveryFormatStreamsALongValue(t *testing.T) {
	w, tools := replytest.OneCall(4), replytest.Tools()
	for _, s := range replytest.Spellings {
		if s.Name == "json-name-last" || s.Name == "chatmd-cdata" {
			continue // later input can change their values
		}
		reply, streamed := w.Reply(s.Spell), 0
		p := toolcall.NewParser(toolcall.Options{Tools: tools, Formats: replytest.AllFormats(tools)}, func(ev toolcall.Event) error {
			if ev.Parameter() == "content" {
				streamed += len(ev.Data())
			}
			return nil
		})
		for _, chunk := range replytest.Chunks(reply[:len(reply)/2], 4) {
			if _, err := p.WriteString(chunk); err != nil {
				t.Fatal(err)
			}
		}
		if streamed < 1500 {
			t.Errorf("%s: halfway through 4 KiB, only %d bytes have streamed", s.Name, streamed)
		}
	}
}

func TestWarmParserAllocatesOnlyForCalls(t *testing.T) {
	const perCall = 3
	for _, tools := range []*toolcall.Toolset{replytest.Tools(), nil} {
		for _, w := range []replytest.Workload{replytest.Prose(), replytest.Markdown(), replytest.AgentTurn(), replytest.OneCall(16)} {
			for _, s := range replytest.Spellings {
				if s.Format == toolcall.FormatTags && tools == nil {
					continue
				}
				var c counter
				p := toolcall.NewParser(toolcall.Options{Tools: tools, Formats: replytest.AllFormats(tools)}, c.count)
				chunks := replytest.Chunks(w.Reply(s.Spell), 4)
				allocations := testing.AllocsPerRun(3, func() { c = counter{}; replay(t, p, chunks) })
				if c.calls != len(w.Calls) || int(allocations) > perCall*len(w.Calls) {
					t.Errorf("%s in %s: %v allocations for %d of %d calls", w.Name, s.Name, allocations, c.calls, len(w.Calls))
				}
			}
		}
	}
}

func TestParsersShareAToolset(t *testing.T) {
	opts := toolcall.Options{Tools: caseTools(t)}
	ids := make([]string, 10000)
	var group sync.WaitGroup
	for i := range ids {
		group.Add(1)
		go func() {
			defer group.Done()
			res, err := toolcall.Parse(fmt.Sprintf("<call>Chop onion DICE %d</call><call>chip</call>", i), opts)
			if err != nil || len(res.Calls) != 1 || len(res.Errors) != 1 || res.Calls[0].Get("count").Int() != int64(i) {
				t.Errorf("parser %d: %+v, %v", i, res, err)
				return
			}
			ids[i] = res.Calls[0].ID
		}()
	}
	group.Wait()
	seen := map[string]bool{}
	for _, id := range ids {
		if seen[id] || !strings.HasPrefix(id, "call_") {
			t.Fatalf("the id %q is not new, or lacks its prefix", id)
		}
		seen[id] = true
	}
}

func TestLimitStopsAtOnce(t *testing.T) {
	const call = `<call>say "12345678901234567890"</call>`
	for _, endless := range []string{`<call>say "`, "<function_calls>", `{"arguments":{"a":"`, "<think><call>ping</call>"} {
		var c counter
		p := toolcall.NewParser(toolcall.Options{MaxCallBytes: len(call)}, c.count)
		before := call + "\n```json\n"
		if endless[0] == '<' {
			before = call
		}
		n, err := p.WriteString(before + endless + strings.Repeat(" ", 1<<20))
		if !errors.Is(err, toolcall.ErrLimit) || !strings.Contains(err.Error(), fmt.Sprint(len(call), " bytes")) || n > 3*len(call) || c.calls != 1 {
			t.Errorf("%s: read %d bytes and %d calls, then %v", endless, n, c.calls, err)
		}
	}
}

func TestErrorsStopTheParserUntilReset(t *testing.T) {
	refused, events := errors.New("refused"), 0
	p := toolcall.NewParser(toolcall.Options{}, func(ev toolcall.Event) error {
		if events++; string(ev.Data()) == "no" {
			return refused
		}
		return nil
	})
	write := func(s string) error { _, err := p.WriteString(s); return err }
	got := []error{write("a "), write("no"), write("b"), p.Close()}
	p.Reset()
	got = append(got, write("c"), p.Close(), p.Close(), write("d"))
	want := []error{nil, refused, refused, refused, nil, nil, nil, toolcall.ErrFinished}
	if diff := cmp.Diff(want, got, cmp.Comparer(func(a, b error) bool { return a == b })); diff != "" || events != 3 {
		t.Errorf("%d events; errors (-want +got):\n%s", events, diff)
	}
}

func TestBadOptionsNameTheCause(t *testing.T) {
	dialect := func(d toolcall.Dialect) toolcall.Options {
		d.Format = "mine"
		return toolcall.Options{Dialects: []toolcall.Dialect{d}}
	}
	most := slices.Repeat(customDialects[:1], 12)
	if _, err := toolcall.Parse("", toolcall.Options{Dialects: most}); err != nil {
		t.Errorf("the promised number of dialects: %v", err)
	}
	for cause, opts := range map[string]toolcall.Options{
		`unknown format "xml"`:        {Formats: []toolcall.Format{"xml"}},
		`"tags" needs tools`:          {Formats: []toolcall.Format{toolcall.FormatTags}},
		"MaxDepth is -1":              {MaxDepth: -1},
		"MaxCallBytes is 1073741824":  {MaxCallBytes: 1 << 30},
		`"nope" is not among`:         {Tools: caseTools(t), DefaultTool: "nope"},
		`needs the format "json"`:     {DefaultTool: "f", Formats: []toolcall.Format{}},
		"there is room for":           {Dialects: append(most, most[0])},
		"Format is empty":             {Dialects: []toolcall.Dialect{{Open: "<x>"}}},
		"must start with fixed text":  dialect(toolcall.Dialect{Open: "{name}("}),
		"{tool} cannot stand here":    dialect(toolcall.Dialect{Open: "<{tool}>"}),
		"named raw values need":       dialect(toolcall.Dialect{Open: "<{name}>", Parameter: "<{key}>"}),
		"WrapperOpen and WrapperClos": dialect(toolcall.Dialect{Open: "<x>", WrapperOpen: "<y>"}),
	} {
		if _, err := toolcall.Parse("", opts); !errors.Is(err, toolcall.ErrOptions) || !strings.Contains(err.Error(), cause) {
			t.Errorf("got %v, want ErrOptions with %q", err, cause)
		}
	}
}

func TestCustomDialects(t *testing.T) {
	opts := toolcall.Options{Tools: caseTools(t), Dialects: customDialects, Strict: true}
	for format, call := range map[toolcall.Format]string{
		"action":  "Action: say\nInput: {\"text\": \"a [/arg] b\"}",
		"request": `[TOOL_REQUEST] {"name": "say", "arguments": {"text": "a [/arg] b"}} [END_TOOL_REQUEST]`,
		"square":  "[tools]\n[USE say]\n[arg text]\na [/arg] b\n[/arg]\n[/use]\n[/tools]",
	} {
		quoted := "Like so:\n```\n" + call + "\n```\n"
		reply := quoted + call + "\nDone."
		got := run(t, reply, opts)
		if len(got.Calls) != 1 || got.Calls[0].Format != format || got.Calls[0].Get("text").Str != "a [/arg] b" || got.Text != quoted+"\nDone." {
			t.Errorf("%s: %+v", format, got)
		}
		for at := 1; at < len(reply); at++ {
			checkSplit(t, reply, opts, got, at)
			checkPrefix(t, reply[:at], opts, got)
		}
	}
}

func TestBadBytesBecomeReplacementCharacters(t *testing.T) {
	for _, reply := range []string{"<call>t k\xff=a\xff\xe2\x82</call>", "<invoke name=t><parameter name='k\xff'>a\xff\xe2\x82</parameter></invoke>"} {
		got := run(t, reply, toolcall.Options{}, 1)
		want := `{"k�":"a���"}`
		if len(got.Calls) != 1 || string(got.Calls[0].Arguments) != want || !cmp.Equal(got.Calls[0].Repairs, []toolcall.Repair{toolcall.RepairCoerced}) {
			t.Errorf("%q gives %+v, want %s, coerced", reply, got, want)
		}
	}
}
