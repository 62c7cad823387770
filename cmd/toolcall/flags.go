package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/render"
)

// parseFlags reads flags that stand before or after at most maxFiles files. On
// -h it prints help, then the flags, and returns [flag.ErrHelp].
func parseFlags(flags *flag.FlagSet, args []string, maxFiles int, help string, out io.Writer) (files []string, err error) {
	flags.SetOutput(io.Discard)
	for len(args) > 0 {
		if err := flags.Parse(args); errors.Is(err, flag.ErrHelp) {
			fmt.Fprintf(out, "%s\nFlags:\n", help)
			flags.SetOutput(out)
			flags.PrintDefaults()
			return nil, err
		} else if err != nil {
			return nil, usageError{fmt.Errorf("%w (see toolcall %s -h)", err, flags.Name())}
		}
		if args = flags.Args(); len(args) > 0 {
			files, args = append(files, args[0]), args[1:]
		}
	}
	if len(files) > maxFiles {
		return nil, usageError{fmt.Errorf("unexpected argument %q (see toolcall %s -h)", files[maxFiles], flags.Name())}
	}
	return files, nil
}

// choiceFlag defines a flag that takes the name of one of choices, in any letter
// case. The first is the default.
func choiceFlag[T any](flags *flag.FlagSet, name, usage string, choices ...T) *T {
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = fmt.Sprint(choice)
	}
	chosen, list := choices[0], strings.Join(names, "|")
	flags.Func(name, fmt.Sprintf("%s: %s (default %s)", usage, list, names[0]), func(value string) error {
		for i := range choices {
			if strings.EqualFold(strings.TrimSpace(value), names[i]) {
				chosen = choices[i]
				return nil
			}
		}
		return errors.New("use " + list)
	})
	return &chosen
}

func toolsFlag(flags *flag.FlagSet) *string {
	return flags.String("tools", "", "tool definitions: a `file` of Anthropic, OpenAI, Gemini or MCP JSON")
}

func formatFlag(flags *flag.FlagSet) *toolcall.Format {
	return choiceFlag(flags, "format", "how calls are written", toolcall.FormatCompact, toolcall.FormatInvoke, toolcall.FormatJSON)
}

func detailFlag(flags *flag.FlagSet) *render.Detail {
	return choiceFlag(flags, "detail", "how much of the descriptions to keep", render.DetailFull, render.DetailBrief, render.DetailSignatures)
}

// loadTools returns nil for an empty path.
func loadTools(path string) (*toolcall.Toolset, error) {
	if path == "" {
		return nil, nil
	}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, usageError{fmt.Errorf("-tools: %w", err)}
	}
	tools, err := toolcall.ParseTools(data)
	if err != nil {
		return nil, usageError{fmt.Errorf("%s: %s", path, describe(err))}
	}
	return tools, nil
}

// openInput opens the file, or standard input if there is none or it is "-".
func openInput(files []string, stdin io.Reader) (io.ReadCloser, error) {
	if len(files) == 0 || files[0] == "-" {
		return io.NopCloser(stdin), nil
	}
	file, err := os.Open(files[0])
	if err != nil {
		return nil, usageError{err}
	}
	if info, err := file.Stat(); err == nil && info.IsDir() {
		file.Close()
		return nil, usageError{fmt.Errorf("%s is a directory", files[0])}
	}
	return file, nil
}

// writingFlags are the flags of the commands that write a format.
type writingFlags struct {
	toolsPath, namespace *string
	format               *toolcall.Format
	keepKeys             *bool
}

func defineWritingFlags(flags *flag.FlagSet) writingFlags {
	return writingFlags{
		toolsPath: toolsFlag(flags),
		namespace: flags.String("namespace", "", "a `prefix` for the invoke format's tags"),
		format:    formatFlag(flags),
		keepKeys:  flags.Bool("keep-keys", false, "name every argument of a compact call"),
	}
}

func (f writingFlags) newRenderer(detail render.Detail) (*render.Renderer, error) {
	tools, err := loadTools(*f.toolsPath)
	if err != nil {
		return nil, err
	}
	renderer, err := render.New(render.Options{Tools: tools, Format: *f.format, Detail: detail, KeepKeys: *f.keepKeys, Namespace: *f.namespace})
	if err != nil {
		return nil, usageError{err}
	}
	return renderer, nil
}
