package dialect

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/toolcall/toolcall/internal/scan"
)

// A Spec is a user's dialect, as toolcall.Dialect describes it.
type Spec struct {
	Format                    string
	Open, Close               string
	Parameter, ParameterClose string
	WrapperOpen, WrapperClose string
	TrimBreaks                bool
}

// Custom returns the rows of a user's dialect.
func Custom(s Spec) ([]*Row, error) {
	if err := s.check(); err != nil {
		return nil, err
	}
	var t templates
	named := strings.Contains(s.Open, "{name}")
	r := &Row{Format: s.Format, Shape: Envelopes, Endless: s.Close == "", TrimBreaks: s.TrimBreaks, custom: true}
	r.Open = t.compile("Open", s.Open, "{name}", "{id}")
	if s.Close != "" && s.Parameter == "" {
		r.Close = []scan.Pattern{t.compile("Close", s.Close)}
	}
	switch {
	case s.Parameter != "":
		r.Shape, r.Keyed = Element, strings.Contains(s.ParameterClose, "{key}")
		r.Close = []scan.Pattern{t.compile("Close", s.Close, "{=name}")}
		r.ParameterClose = t.compile("ParameterClose", s.ParameterClose, "{=key}")
		r.Sample = strings.ReplaceAll(s.Parameter+"value"+s.ParameterClose, "{key}", "key")
		if r.Keyed {
			r.Parameter = t.compile("Parameter", s.Parameter, "{word}")
		} else {
			r.Parameter = t.compile("Parameter", s.Parameter, "{key}")
		}
	case named:
		r.Shape = Object
	}
	if s.WrapperOpen == "" {
		return []*Row{r}, t.err
	}
	r.Wrapper = &Wrapper{[]scan.Pattern{t.compile("WrapperClose", s.WrapperClose)}}
	return []*Row{r, {Shape: Wrapping, custom: true, Wrapper: r.Wrapper, Open: t.compile("WrapperOpen", s.WrapperOpen)}}, t.err
}

func (s Spec) check() error {
	switch named := strings.Contains(s.Open, "{name}"); {
	case s.Format == "":
		return errors.New("field Format is empty")
	case (s.WrapperOpen == "") != (s.WrapperClose == ""):
		return errors.New("set both WrapperOpen and WrapperClose, or neither")
	case !named && strings.Contains(s.Open, "{id}"):
		return errors.New("with {id}, Open needs {name} too")
	case s.Parameter == "" && s.ParameterClose == "":
		return nil
	case !named || s.Close == "" || s.ParameterClose == "" || !strings.Contains(s.Parameter, "{key}"):
		return errors.New("named raw values need {name} in Open, {key} in Parameter, and both Close and ParameterClose")
	case strings.HasSuffix(strings.TrimSpace(s.Parameter), "{key}"):
		return errors.New("in Parameter, fixed text must follow {key}")
	}
	return nil
}

// templates compiles a user's templates and keeps the first error.
type templates struct{ err error }

var placeholder = regexp.MustCompile(`\{=?[a-z]+\}`)

// userSpelling gives the placeholder that a user writes for each of a pattern's.
var userSpelling = map[string]string{"{=name}": "{name}", "{=key}": "{key}", "{word}": "{key}"}

// compile reads a template in which the user may write the allowed placeholders.
func (t *templates) compile(field, template string, allowed ...string) scan.Pattern {
	var problem error
	if !utf8.ValidString(template) {
		problem = errors.New("it is not UTF-8")
	}
	internal := placeholder.ReplaceAllStringFunc(template, func(written string) string {
		i := slices.IndexFunc(allowed, func(a string) bool { return cmp.Or(userSpelling[a], a) == written })
		if i < 0 {
			problem = fmt.Errorf("%s cannot stand here", written)
			return written
		}
		return allowed[i]
	})
	p, err := scan.Compile(internal)
	if err = cmp.Or(problem, err); err != nil && t.err == nil {
		t.err = fmt.Errorf("%s: %w", field, err)
	}
	return p
}
