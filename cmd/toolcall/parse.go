package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"strings"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/internal/textfile"
)

const parseHelp = `Usage: toolcall parse [flags] [file]

Finds the tool calls in a model's reply, read from the file or standard input,
and prints one JSON object: text, thinking, calls, errors and stop.

  echo '<call>chop onion count=3</call>' | toolcall parse
  toolcall parse -tools tools.json -stop end reply.txt
  curl -N … | toolcall parse -input response -events

Exit status: 0; 1 if a call or the input failed; 2 for wrong use.
`

func runParse(args []string, std streams) error {
	var opts toolcall.Options
	flags := flag.NewFlagSet("parse", flag.ContinueOnError)
	toolsPath := toolsFlag(flags)
	source := newInputFlags(flags)
	flags.Func("formats", formatsUsage(), func(list string) error {
		opts.Formats = readFormats(list)
		return nil
	})
	stop := choiceFlag(flags, "stop", "how the text ended, which decides whether a call without its closing tag runs",
		toolcall.StopUnknown, toolcall.StopEnd, toolcall.StopLength, toolcall.StopToolCalls, toolcall.StopFiltered)
	flags.BoolVar(&opts.Strict, "strict", false, "fail a call that needs any repair")
	flags.StringVar(&opts.DefaultTool, "default-tool", "", "read a bare JSON object as the arguments of the tool with this `name`")
	flags.BoolVar(&opts.Thinking, "thinking", false, "start the reply inside thinking")
	flags.BoolVar(&opts.Unwrap, "unwrap", false, "run the calls in any code block that begins with one")
	chunk := flags.Int("chunk", 0, "feed the parser `n` bytes at a time")
	events := flags.Bool("events", false, "print one JSON line an event, as it happens, in place of the summary")

	files, err := parseFlags(flags, args, 1, parseHelp, std.out)
	if err != nil {
		return err
	}
	if *chunk < 0 {
		return usageError{fmt.Errorf("-chunk is %d: it cannot be negative", *chunk)}
	}
	parse, err := source.parser()
	if err != nil {
		return err
	}
	opts.Stop = *stop
	if opts.Tools, err = loadTools(*toolsPath); err != nil {
		return err
	}
	file, err := openInput(files, std.in)
	if err != nil {
		return err
	}
	defer file.Close()

	input := textfile.NewReader(file)
	if *chunk > 0 {
		input = chunkReader{input, *chunk}
	}
	report := newReport(std.out, *events)
	ending, err := parse(input, opts, report.add)
	if errors.Is(err, toolcall.ErrOptions) {
		return usageError{err}
	}
	return report.finish(ending, err)
}

// parseText feeds plain text to a parser, and returns how the text ended.
func parseText(input io.Reader, opts toolcall.Options, handle func(toolcall.Event) error) (toolcall.Stop, error) {
	parser := toolcall.NewParser(opts, handle)
	// Bad options are reported before waiting for input.
	if _, err := parser.Write(nil); err != nil {
		return opts.Stop, err
	}
	if _, err := io.Copy(parser, input); err != nil {
		// Finishing releases what was held back. It can only repeat the parser's own error.
		_ = parser.Finish(toolcall.StopLength)
		return toolcall.StopUnknown, err
	}
	return opts.Stop, parser.Finish(opts.Stop)
}

func formatsUsage() string {
	var names []string
	for _, format := range toolcall.DefaultFormats() {
		names = append(names, string(format))
	}
	return fmt.Sprintf("a comma-separated `list` of formats that replaces the default set, or adds to it if it starts with +\n"+
		"default: %s\nothers: %s,%s,%s", strings.Join(names, ","), toolcall.FormatTags, toolcall.FormatPythonic, toolcall.FormatHarmony)
}

// readFormats leaves unknown names for the parser to refuse.
func readFormats(list string) []toolcall.Format {
	formats := []toolcall.Format{}
	for i, name := range strings.Fields(strings.ReplaceAll(strings.ToLower(list), ",", " ")) {
		name, adds := strings.CutPrefix(name, "+")
		if adds && i == 0 {
			formats = toolcall.DefaultFormats()
		}
		formats = append(formats, toolcall.Format(name))
	}
	return formats
}

// A chunkReader returns at most size bytes at a time.
type chunkReader struct {
	source io.Reader
	size   int
}

func (r chunkReader) Read(p []byte) (int, error) {
	return r.source.Read(p[:min(len(p), r.size)])
}
