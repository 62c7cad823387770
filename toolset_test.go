package toolcall_test

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"

	"github.com/toolcall/toolcall"
)

type toolsetCase struct {
	Name  string
	JSON  json.RawMessage
	Text  string // in place of JSON, for input that is not one valid value
	Want  []toolcall.Tool
	Error string
}

func readToolsetCases(t testing.TB) (cases []toolsetCase) {
	t.Helper()
	data, err := os.ReadFile("testdata/toolsets.json")
	if err == nil {
		err = json.Unmarshal(data, &cases)
	}
	if err != nil {
		t.Fatal(err)
	}
	return cases
}

func savedAsUTF16(text string, order binary.AppendByteOrder) (data []byte) {
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return data
}

func TestParseTools(t *testing.T) {
	for _, c := range readToolsetCases(t) {
		text := string(c.JSON) + c.Text
		for saved, data := range map[string][]byte{
			"clean":        []byte(text),
			"BOM and CRLF": []byte("\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")),
			"UTF-16LE":     savedAsUTF16(text, binary.LittleEndian),
			"UTF-16BE":     savedAsUTF16("\uFEFF"+text, binary.BigEndian),
		} {
			t.Run(c.Name+"/"+saved, func(t *testing.T) {
				tools, err := toolcall.ParseTools(data)
				got := c
				got.Want, got.Error = tools.Tools(), ""
				if err != nil {
					got.Error = err.Error()
				}
				if diff := cmp.Diff(c, got); diff != "" {
					t.Errorf("(-want +got):\n%s", diff)
				}
			})
		}
	}
}

func TestToolsetSharesNoBytes(t *testing.T) {
	source := []byte(`{}`)
	tools, err := toolcall.NewToolset(toolcall.Tool{Name: "f", Schema: source})
	if err != nil {
		t.Fatal(err)
	}
	source[0], tools.Tools()[0].Schema[1] = 'x', 'x'
	if got := string(tools.Tools()[0].Schema); got != `{}` {
		t.Errorf("the schema became %s", got)
	}
}

// Whatever ParseTools accepts, it accepts again from the toolset's own list.
func FuzzParseTools(f *testing.F) {
	for _, c := range readToolsetCases(f) {
		f.Add([]byte(string(c.JSON) + c.Text))
	}
	f.Add([]byte(`{"name":"f","parameters":{"properties":{"a":{"anyOf":[{"$ref":"#"},{"enum":[1,"x"]}],"nullable":true},` +
		`"b":{"allOf":[{"items":[{"const":2.0}]},{"prefixItems":[false],"items":{"$ref":"#/properties/a"}}]}},"required":["a"]}}`))
	f.Fuzz(func(t *testing.T, data []byte) {
		tools, err := toolcall.ParseTools(data)
		if err != nil {
			if tools != nil || !strings.HasPrefix(err.Error(), "toolcall: ") {
				t.Fatalf("got %v with error %q", tools, err)
			}
			return
		}
		again, err := toolcall.NewToolset(tools.Tools()...)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(tools.Tools(), again.Tools()); diff != "" {
			t.Error(diff)
		}
	})
}

func ExampleParseTools() {
	tools, err := toolcall.ParseTools([]byte(`{"tools": [
		{"type": "web_search"},
		{"type": "function", "function": {"name": "chop", "description": "Cut an ingredient."}}
	]}`))
	if err != nil {
		log.Fatal(err)
	}
	for _, tool := range tools.Tools() {
		fmt.Println(tool.Name+":", tool.Description)
	}
	// Output: chop: Cut an ingredient.
}

func ExampleNewToolset() {
	_, err := toolcall.NewToolset(toolcall.Tool{
		Name:   "chop",
		Schema: json.RawMessage(`{"properties": {"style": {"$ref": "#/$defs/style"}}}`),
	})
	fmt.Println(err)
	// Output: toolcall: tool "chop": parameter "style": $ref "#/$defs/style" points to nothing
}
