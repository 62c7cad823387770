package jsontree

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"strings"
)

// A Document is one of the JSON values that a file holds in a row.
type Document struct {
	*Value
	// Line is where the value starts, from 1.
	Line int
}

// LineOf returns the line on which a value inside the document starts.
func (d Document) LineOf(v *Value) int {
	return d.Line + strings.Count(d.Raw[:v.Offset], "\n")
}

// Sequence yields the values in data, such as JSON lines. It ends at the first
// error, which names the line.
func Sequence(data []byte) iter.Seq2[Document, error] {
	return func(yield func(Document, error) bool) {
		line, counted := 1, 0
		lineAt := func(offset int) int {
			line += bytes.Count(data[counted:offset], []byte("\n"))
			counted = offset
			return line
		}
		decoder := json.NewDecoder(bytes.NewReader(data))
		for {
			start := len(data) - len(bytes.TrimLeft(data[decoder.InputOffset():], " \t\r\n"))
			var raw json.RawMessage
			err := decoder.Decode(&raw)
			if errors.Is(err, io.EOF) {
				return
			}
			if err != nil {
				// A decoder's offsets leave out the space between values, so ask again.
				var syntax *json.SyntaxError
				if errors.As(json.Unmarshal(data[start:], &raw), &syntax) {
					err, start = syntax, start+max(int(syntax.Offset)-1, 0)
				}
				yield(Document{}, fmt.Errorf("line %d: invalid JSON: %w", lineAt(start), err))
				return
			}
			r := reader{text: string(raw)}
			if !yield(Document{r.value(), lineAt(start)}, nil) {
				return
			}
		}
	}
}
