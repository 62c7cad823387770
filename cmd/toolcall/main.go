// Command toolcall finds the tool calls in a language model's reply, and writes
// the prompts and calls that teach a model to make them. Run "toolcall help".
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/toolcall/toolcall/internal/escape"
)

// A command is one subcommand.
type command struct {
	name, summary string
	run           func(args []string, std streams) error
}

var commands = []command{
	{"parse", "find the tool calls in a model's reply", runParse},
	{"prompt", "print the prompt that teaches a model the tools", runPrompt},
	{"render", "write calls as a model would", runRender},
	{"proxy", "give any SDK native tool calls from a text-only server", runProxy},
}

type streams struct {
	in       io.Reader
	out, err io.Writer
}

// A usageError is wrong use of the command, as opposed to bad input.
type usageError struct{ error }

// errReported is a failure that the output already describes.
var errReported = errors.New("reported in the output")

func main() {
	os.Exit(run(os.Args[1:], streams{os.Stdin, os.Stdout, os.Stderr}))
}

// run returns the exit status.
func run(args []string, std streams) int {
	if len(args) == 0 {
		printOverview(std.err)
		return 2
	}
	err := dispatch(strings.ToLower(args[0]), args[1:], std)
	switch {
	case err == nil, errors.Is(err, flag.ErrHelp):
		return 0
	case errors.Is(err, errReported):
		return 1
	}
	fmt.Fprintln(std.err, "toolcall:", escape.Controls(describe(err)))
	if errors.As(err, new(usageError)) {
		return 2
	}
	return 1
}

func dispatch(name string, args []string, std streams) error {
	switch name {
	case "help", "-h", "-help", "--help":
		if len(args) == 0 || args[0] == "help" || strings.HasPrefix(args[0], "-") {
			printOverview(std.out)
			return nil
		}
		name, args = strings.ToLower(args[0]), []string{"-h"}
	}
	var names []string
	for _, c := range commands {
		if c.name == name {
			return c.run(args, std)
		}
		names = append(names, c.name)
	}
	return usageError{fmt.Errorf("unknown command %q: use %s", name, strings.Join(names, ", "))}
}

func printOverview(w io.Writer) {
	fmt.Fprint(w, "Usage: toolcall COMMAND [flags]\n\n")
	for _, c := range commands {
		fmt.Fprintf(w, "  %-8s%s\n", c.name, c.summary)
	}
	fmt.Fprint(w, "\nRun \"toolcall COMMAND -h\" for a command's flags.\n")
}

// describe drops the library's prefix, which is also the command's.
func describe(err error) string {
	return strings.TrimPrefix(err.Error(), "toolcall: ")
}
