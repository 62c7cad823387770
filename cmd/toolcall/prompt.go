package main

import (
	"errors"
	"flag"
	"fmt"
	"strings"

	"github.com/toolcall/toolcall/render"
)

const promptHelp = `Usage: toolcall prompt -tools FILE [flags]

Prints the system prompt that teaches a model the tools and the format.

  toolcall prompt -tools tools.json -detail brief
`

func runPrompt(args []string, std streams) error {
	flags := flag.NewFlagSet("prompt", flag.ContinueOnError)
	writing := defineWritingFlags(flags)
	detail := detailFlag(flags)
	mode := flags.String("choice", "auto", "which calls the reply must hold: auto, none, required, or a tool's `name`")
	single := flags.Bool("single", false, "allow one call a reply")
	if _, err := parseFlags(flags, args, 0, promptHelp, std.out); err != nil {
		return err
	}
	if *writing.toolsPath == "" {
		return usageError{errors.New("prompt needs -tools FILE")}
	}
	renderer, err := writing.newRenderer(*detail)
	if err != nil {
		return err
	}

	choice := render.Choice{Single: *single}
	switch strings.ToLower(*mode) {
	case "auto":
	case "none":
		choice.None = true
	case "required":
		choice.Required = true
	default:
		choice.Tool = *mode
	}
	prompt, err := renderer.Prompt(choice)
	if err != nil {
		return usageError{err}
	}
	if prompt == "" {
		return usageError{fmt.Errorf("%s defines no tools to prompt for", *writing.toolsPath)}
	}
	_, err = fmt.Fprintln(std.out, prompt)
	return err
}
