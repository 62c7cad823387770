package main

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"os"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/jsontree"
	"github.com/toolcall/toolcall/internal/textfile"
)

// The coding agent's tools and conversation are model-written.
var (
	//go:embed testdata/tools.json
	agentTools []byte
	//go:embed testdata/conversation.json
	agentConversation []byte
)

// A sample is a toolset with some calls of its tools.
type sample struct {
	tools *toolcall.Toolset
	calls []toolcall.Call
}

// A conversation is a task, and the calls of each reply with their results.
type conversation struct {
	Task  string
	Steps [][]struct {
		toolcall.Call
		Result string
	}
}

func loadAgent() (agent sample, talk conversation, err error) {
	if err := json.Unmarshal(agentConversation, &talk); err != nil {
		return agent, talk, err
	}
	for _, step := range talk.Steps {
		for _, answered := range step {
			agent.calls = append(agent.calls, answered.Call)
		}
	}
	agent.tools, err = toolcall.ParseTools(agentTools)
	return agent, talk, err
}

func loadCorpus(path string) (corpus []sample, err error) {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if data, err = textfile.Decode(data); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	for line, err := range jsontree.Sequence(data) {
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		var s sample
		if s.tools, err = toolcall.ParseTools([]byte(line.Get("tools").Minified())); err != nil {
			return nil, fmt.Errorf("%s: line %d: %w", path, line.Line, err)
		}
		for _, call := range line.Get("want").Get("calls").Children() {
			s.calls = append(s.calls, toolcall.Call{Name: call.Get("name").Text(), Arguments: []byte(call.Get("arguments").Minified())})
		}
		corpus = append(corpus, s)
	}
	return corpus, nil
}
