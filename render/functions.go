package render

import (
	"strings"

	"github.com/toolcall/toolcall/internal/inert"
	"github.com/toolcall/toolcall/internal/jsontree"
	"github.com/toolcall/toolcall/internal/schema"
)

// functionListing lists tools with their JSON Schemas, as models trained on the
// invoke format know them.
func functionListing(tools []*schema.Tool, detail Detail) string {
	w := schemaWriter{detail: detail}
	w.WriteString("<functions>\n")
	for _, tool := range tools {
		w.WriteString(`<function>{"name":"` + tool.Name + `"`)
		if description := detail.keep(tool.Description); description != "" {
			w.WriteString(`,"description":` + inert.String(description))
		}
		if source, err := jsontree.Parse(tool.Source); err == nil && source.Given() {
			w.WriteString(`,"parameters":`)
			w.schema(source)
		}
		w.WriteString("}</function>\n")
	}
	w.WriteString("</functions>\n")
	return w.String()
}

// A schemaWriter copies a schema with its descriptions cut to a level of detail.
type schemaWriter struct {
	strings.Builder
	detail Detail
}

func (w *schemaWriter) schema(v *jsontree.Value) {
	if v.Kind() != jsontree.Object {
		w.eachSchema(v)
		return
	}
	w.WriteByte('{')
	separator := ""
	for _, keyword := range v.Children() {
		description := ""
		if keyword.Key == "description" {
			if description = w.detail.keep(keyword.Text()); description == "" {
				continue
			}
		}
		w.WriteString(separator + inert.String(keyword.Key) + ":")
		separator = ","
		switch keyword.Key {
		case "description":
			w.WriteString(inert.String(description))
		case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
			w.eachSchema(keyword)
		case "enum", "const", "default", "examples", "example", "dependentRequired": // data, whatever its keys
			w.WriteString(inert.JSON(keyword))
		default:
			w.schema(keyword)
		}
	}
	w.WriteByte('}')
}

// eachSchema copies a container whose keys, if any, are names and not keywords.
func (w *schemaWriter) eachSchema(v *jsontree.Value) {
	if v.Kind() < jsontree.Array {
		w.WriteString(inert.JSON(v))
		return
	}
	w.WriteByte(v.Raw[0])
	for i, child := range v.Children() {
		if i > 0 {
			w.WriteByte(',')
		}
		if v.Kind() == jsontree.Object {
			w.WriteString(inert.String(child.Key) + ":")
		}
		w.schema(child)
	}
	w.WriteByte(v.Raw[len(v.Raw)-1])
}
