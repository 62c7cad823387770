// Command tokens counts, with the o200k tokenizer, what package render's
// prompts and calls cost beside minified native JSON. It prints Markdown tables.
//
//	go run ./tokens [-corpus FILE]
package main

import (
	"flag"
	"fmt"
	"io"
	"log"
	"os"
)

func main() {
	log.SetFlags(0)
	corpus := flag.String("corpus", "", `also measure this file of {"tools":[…],"want":{"calls":[…]}} lines`)
	flag.Parse()
	if err := run(os.Stdout, *corpus); err != nil {
		log.Fatal("tokens: ", err)
	}
}

func run(out io.Writer, corpusPath string) error {
	m, err := newMeter()
	if err != nil {
		return err
	}
	agent, talk, err := loadAgent()
	if err != nil {
		return err
	}
	rows := append(m.samples([]sample{agent}), m.rules(agent.tools), m.conversation(agent.tools, talk))
	printTable(out, fmt.Sprintf("Coding agent: %d tools, %d calls", len(agent.tools.Tools()), len(agent.calls)), rows)
	if corpusPath != "" {
		corpus, err := loadCorpus(corpusPath)
		if err != nil {
			return err
		}
		printTable(out, fmt.Sprintf("Corpus: %d cases", len(corpus)), m.samples(corpus))
	}
	return m.err
}

func printTable(out io.Writer, title string, rows []row) {
	fmt.Fprintf(out, "| %s | Native JSON | compact | invoke | json |\n|---|--:|--:|--:|--:|\n", title)
	for _, r := range rows {
		fmt.Fprintf(out, "| %s |", r.label)
		if r.native > 0 {
			fmt.Fprintf(out, " %d", r.native)
		}
		for _, tokens := range r.rendered {
			fmt.Fprintf(out, " | %d", tokens)
			if r.native > 0 {
				fmt.Fprintf(out, " (%+.1f%%)", 100*float64(tokens-r.native)/float64(r.native))
			}
		}
		fmt.Fprintln(out, " |")
	}
	fmt.Fprintln(out)
}
