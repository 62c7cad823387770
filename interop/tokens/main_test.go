package main

import (
	"os"
	"strings"
	"testing"
)

func TestRulesCostAtMost150Tokens(t *testing.T) {
	m, err := newMeter()
	if err != nil {
		t.Fatal(err)
	}
	agent, _, err := loadAgent()
	if err != nil {
		t.Fatal(err)
	}
	for i, tokens := range m.rules(agent.tools).rendered {
		if tokens == 0 || tokens > 150 || m.err != nil {
			t.Errorf("%s: %d tokens, error %v", formats[i], tokens, m.err)
		}
	}
}

func TestDocumentedFiguresAreCurrent(t *testing.T) {
	var table strings.Builder
	if err := run(&table, ""); err != nil {
		t.Fatal(err)
	}
	page, err := os.ReadFile("../../docs/prompting.md")
	if err != nil {
		t.Fatal(err)
	}
	if !strings.Contains(strings.ReplaceAll(string(page), "\r\n", "\n"), table.String()) {
		t.Errorf("docs/prompting.md should hold:\n%s", table.String())
	}
}
