package toolcall

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/toolcall/toolcall/internal/dialect"
	"github.com/toolcall/toolcall/internal/schema"
)

// A Dialect declares a call syntax of your own, for [Options.Dialects]. Quoting,
// cut calls, schemas, repairs and deltas work as in the built-in formats.
//
// Its fields are templates. A space stands for any whitespace or none, {name}
// for the tool's name, {id} for the call's id and {key} for a parameter's name.
// Other text matches itself in any ASCII case, and a template starts with some.
//
// The fields that are set choose the shape:
//
//	Open has no {name}     JSON envelopes follow: {"name": …, "arguments": …}
//	Open has {name}        the arguments follow as one JSON object
//	Parameter is set too   named raw values follow, as in an invoke block
type Dialect struct {
	// Format is what the dialect's calls report as their format.
	Format Format
	// Open and Close stand round a call. Close may be empty where JSON follows.
	Open, Close string
	// Parameter, which has {key}, and ParameterClose stand round a raw value.
	Parameter, ParameterClose string
	// WrapperOpen and WrapperClose may stand round one or more calls.
	WrapperOpen, WrapperClose string
	// TrimLineBreaks drops one line break on each side of a raw value.
	TrimLineBreaks bool
}

var (
	defaultFormats = []Format{
		FormatCompact, FormatInvoke, FormatJSON, FormatHermes, FormatQwen, FormatGLM,
		FormatChatMD, FormatDeepSeek, FormatKimi, FormatMistral, FormatLlama, FormatGemma,
	}
	optionalFormats = []Format{FormatTags, FormatPythonic, FormatHarmony}
	defaultRows, _  = selectRows(dialect.Builtin, defaultFormats)
)

// DefaultFormats returns a new list of the formats that cannot be mistaken for
// prose. Append to it to read more.
func DefaultFormats() []Format { return slices.Clone(defaultFormats) }

// grammar returns the spellings that a parser with these options looks for.
func (o *Options) grammar() (*dialect.Set, dialect.Mask, error) {
	set, formats := dialect.Builtin, o.Formats
	if formats == nil {
		if len(o.Dialects) == 0 {
			return set, defaultRows, nil
		}
		formats = defaultFormats
	}
	if len(o.Dialects) > 0 {
		var rows []*dialect.Row
		for _, d := range o.Dialects {
			more, err := dialect.Custom(d.spec())
			if err != nil {
				return set, 0, fmt.Errorf("dialect %q: %w", d.Format, err)
			}
			rows = append(rows, more...)
		}
		extended, err := set.With(rows)
		if err != nil {
			return set, 0, err
		}
		set = extended
	}
	if len((*schema.Set)(o.Tools).Tools()) == 0 && slices.Contains(formats, FormatTags) {
		return set, 0, errors.New(`the format "tags" needs tools, whose names are its tags`)
	}
	selected, err := selectRows(set, formats)
	return set, selected, err
}

func (d Dialect) spec() dialect.Spec {
	return dialect.Spec{
		Format: string(d.Format), Open: d.Open, Close: d.Close,
		Parameter: d.Parameter, ParameterClose: d.ParameterClose,
		WrapperOpen: d.WrapperOpen, WrapperClose: d.WrapperClose, TrimBreaks: d.TrimLineBreaks,
	}
}

func selectRows(set *dialect.Set, formats []Format) (dialect.Mask, error) {
	selected := set.Always
	for _, format := range formats {
		rows := set.Format(string(format))
		if rows == 0 && format != FormatNative {
			var names []string
			for _, known := range slices.Concat(defaultFormats, optionalFormats) {
				names = append(names, string(known))
			}
			return 0, fmt.Errorf("unknown format %q: the formats are %s", format, strings.Join(names, ", "))
		}
		selected |= rows
	}
	return selected, nil
}
