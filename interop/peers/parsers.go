package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/ollama/ollama/api"
	"github.com/ollama/ollama/model/parsers"
	"github.com/ollama/ollama/tools"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/jsontree"
	"github.com/toolcall/toolcall/internal/replytest"
)

// A parser reads one reply with a new instance, and gives up at the deadline.
// The calls are worked out only when asked for, outside the measurement.
type parser func(chunks []string, deadline time.Time) (calls func() []string, err error)

var errTooSlow = errors.New("too slow")

// late looks at the clock seldom enough not to be measured.
func late(chunk int, deadline time.Time) bool {
	return chunk%8192 == 8191 && time.Now().After(deadline)
}

func describe(name string, arguments []byte) string {
	v, err := jsontree.Parse(arguments)
	if err != nil {
		return fmt.Sprint(name, " ", err)
	}
	return name + " " + v.Canonical()
}

var (
	ourTools    = replytest.Tools()
	ollamaTools = func() (list []api.Tool) {
		if err := json.Unmarshal([]byte(replytest.ToolsJSON), &list); err != nil {
			panic(err) // the definitions are a constant
		}
		return list
	}()
)

// ours has all the default formats on, and is not told which one comes.
func ours(chunks []string, _ time.Time) (func() []string, error) {
	var calls []*toolcall.Call
	p := toolcall.NewParser(toolcall.Options{Tools: ourTools}, func(ev toolcall.Event) error {
		if ev.Kind == toolcall.EventCall {
			calls = append(calls, ev.Call())
		}
		return nil
	})
	for _, chunk := range chunks {
		if _, err := p.WriteString(chunk); err != nil {
			return nil, err
		}
	}
	return func() (described []string) {
		for _, call := range calls {
			described = append(described, describe(call.Name, call.Arguments))
		}
		return described
	}, p.Finish(toolcall.StopEnd)
}

var copied []byte

// copying is the baseline: it appends the chunks to a buffer that is used again.
func copying(chunks []string, _ time.Time) (func() []string, error) {
	buffer := copied[:0]
	for _, chunk := range chunks {
		buffer = append(buffer, chunk...)
	}
	copied = buffer
	return nil, nil
}

func ollamaCalls(calls []api.ToolCall) func() []string {
	return func() (described []string) {
		for _, call := range calls {
			arguments, _ := json.Marshal(call.Function.Arguments) // describe reports an empty result
			described = append(described, describe(call.Function.Name, arguments))
		}
		return described
	}
}

func ollamaGeneric(chunks []string, deadline time.Time) (func() []string, error) {
	var calls []api.ToolCall
	p := tools.NewParserWithTag(ollamaTools, "<tool_call>")
	for i, chunk := range chunks {
		found, _ := p.Add(chunk)
		if calls = append(calls, found...); late(i, deadline) {
			return nil, errTooSlow
		}
	}
	return ollamaCalls(calls), nil
}

func ollamaModel(name string) parser {
	noThinking := &api.ThinkValue{Value: false}
	return func(chunks []string, deadline time.Time) (func() []string, error) {
		var calls []api.ToolCall
		p := parsers.ParserForName(name)
		p.Init(ollamaTools, nil, noThinking)
		for i, chunk := range chunks {
			_, _, found, err := p.Add(chunk, i == len(chunks)-1)
			if err != nil {
				return nil, err
			}
			if calls = append(calls, found...); late(i, deadline) {
				return nil, errTooSlow
			}
		}
		return ollamaCalls(calls), nil
	}
}

// A peer is one of Ollama's parsers, and the syntax that it reads.
type peer struct {
	name   string
	syntax string
	parse  parser
}

var peers = []peer{
	{"tools", "hermes", ollamaGeneric},
	{"qwen3", "hermes", ollamaModel("qwen3")},
	{"qwen3-coder", "qwen", ollamaModel("qwen3-coder")},
	{"glm-4.7", "glm", ollamaModel("glm-4.7")},
	{"ministral", "mistral", ollamaModel("ministral")},
	{"deepseek3", "deepseek", ollamaModel("deepseek3")},
	{"gemma4", "gemma", ollamaModel("gemma4-no-thinking")},
	{"functiongemma", "functiongemma", ollamaModel("functiongemma")},
}

// spell writes a workload as the model's template does, which for DeepSeek is
// with one wrapper round all the calls.
func spell(w replytest.Workload, syntax string) string {
	reply := w.Reply(replytest.SpellingNamed(syntax).Spell)
	return strings.ReplaceAll(reply, "<｜tool▁calls▁end｜>\n<｜tool▁calls▁begin｜>", "")
}
