package main

import (
	"errors"
	"flag"
	"fmt"
	"io"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/jsontree"
	"github.com/toolcall/toolcall/internal/textfile"
	"github.com/toolcall/toolcall/render"
)

const renderHelp = `Usage: toolcall render [flags] [file]

Reads {"name":…,"arguments":…} lines from the file or standard input, and prints
the calls as one reply. A list of calls, or the output of parse, works too.

  echo '{"name":"chop","arguments":{"count":3}}' | toolcall render -format invoke

Exit status: 0; 1 for bad input; 2 for wrong use.
`

func runRender(args []string, std streams) error {
	flags := flag.NewFlagSet("render", flag.ContinueOnError)
	writing := defineWritingFlags(flags)
	files, err := parseFlags(flags, args, 1, renderHelp, std.out)
	if err != nil {
		return err
	}
	renderer, err := writing.newRenderer(render.DetailFull)
	if err != nil {
		return err
	}
	file, err := openInput(files, std.in)
	if err != nil {
		return err
	}
	defer file.Close()

	calls, err := readCalls(file)
	if err != nil || len(calls) == 0 {
		return err
	}
	text, err := renderer.Calls(calls...)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintln(std.out, text)
	return err
}

func readCalls(input io.Reader) (calls []toolcall.Call, err error) {
	data, err := io.ReadAll(input)
	if err != nil {
		return nil, err
	}
	if data, err = textfile.Decode(data); err != nil {
		return nil, err
	}
	for document, err := range jsontree.Sequence(data) {
		if err != nil {
			return nil, err
		}
		values := []*jsontree.Value{document.Value}
		if document.Kind() == jsontree.Array {
			values = document.Children()
		} else if list := document.First("calls", "tool_calls"); list.Kind() == jsontree.Array {
			values = list.Children()
		}
		for _, v := range values {
			call, err := readCall(v)
			if err != nil {
				return nil, fmt.Errorf("line %d: %w", document.LineOf(v), err)
			}
			calls = append(calls, call)
		}
	}
	return calls, nil
}

// readCall also takes the providers' spellings of a call.
func readCall(v *jsontree.Value) (toolcall.Call, error) {
	if inner := v.First("function", "functionCall"); inner.Kind() == jsontree.Object {
		v = inner
	}
	call := toolcall.Call{Name: v.Get("name").Text()}
	if call.Name == "" {
		return call, errors.New(`a call is an object with a "name" and "arguments"`)
	}
	switch arguments := v.First("arguments", "input", "args", "parameters"); arguments.Kind() {
	case jsontree.String:
		call.Arguments = []byte(arguments.Text())
	case jsontree.Absent:
		for _, member := range v.Children() {
			if member.Given() && member.Key != "name" && member.Key != "id" && member.Key != "type" {
				return call, fmt.Errorf(`found %.64q in place of "arguments"`, member.Key)
			}
		}
	default:
		call.Arguments = []byte(arguments.Raw)
	}
	return call, nil
}
