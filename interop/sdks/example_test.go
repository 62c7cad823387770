package sdks

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/google/jsonschema-go/jsonschema"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/openai/openai-go/v3"
	"github.com/toolcall/toolcall/internal/textserver"
	"github.com/toolcall/toolcall/transport"
)

// scriptedModel serves a model that writes call, and then repeats the result that it gets.
func scriptedModel(call string) *httptest.Server {
	return httptest.NewServer(&textserver.Server{Model: func(req textserver.Request) textserver.Reply {
		if len(req.Messages) == 1 {
			return textserver.Reply{Text: call}
		}
		return textserver.Reply{Text: "I was told " + req.Last()}
	}})
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

// The tools come from an MCP server, which also runs the calls.
func Example_mcp() {
	ctx := context.Background()
	type terms struct {
		A int `json:"a"`
		B int `json:"b"`
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "sums"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "add", Description: "Add two integers."},
		func(_ context.Context, _ *mcp.CallToolRequest, in terms) (*mcp.CallToolResult, any, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: fmt.Sprint(in.A + in.B)}}}, nil, nil
		})
	serverEnd, clientEnd := mcp.NewInMemoryTransports()
	defer must(server.Connect(ctx, serverEnd, nil)).Close()
	session := must(mcp.NewClient(&mcp.Implementation{Name: "agent"}, nil).Connect(ctx, clientEnd, nil))
	defer session.Close()

	model := scriptedModel("<call>add 2 40</call>")
	defer model.Close()
	client := newOpenAI(&http.Client{Transport: transport.New(nil, transport.Options{})}, model.URL)

	params := openai.ChatCompletionNewParams{Model: "m", Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage("2 + 40?")}}
	for _, tool := range must(session.ListTools(ctx, nil)).Tools {
		params.Tools = append(params.Tools, openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{
			Name: tool.Name, Description: openai.String(tool.Description), Parameters: tool.InputSchema.(map[string]any),
		}))
	}
	for {
		message := must(client.Chat.Completions.New(ctx, params)).Choices[0].Message
		if len(message.ToolCalls) == 0 {
			fmt.Println(message.Content)
			break
		}
		params.Messages = append(params.Messages, message.ToParam())
		for _, call := range message.ToolCalls {
			fmt.Println(call.Function.Name, call.Function.Arguments)
			result := must(session.CallTool(ctx, &mcp.CallToolParams{Name: call.Function.Name, Arguments: json.RawMessage(call.Function.Arguments)}))
			params.Messages = append(params.Messages, openai.ToolMessage(result.Content[0].(*mcp.TextContent).Text, call.ID))
		}
	}
	// Output:
	// add {"a":2,"b":40}
	// I was told <result tool="add">42</result>
}

// The schema comes from a Go struct, and decides the arguments' types.
func Example_structSchema() {
	type parcel struct {
		Zip    string   `json:"zip" jsonschema:"where to send it"`
		Grams  int      `json:"grams"`
		Labels []string `json:"labels,omitempty"`
	}
	schema := must(jsonschema.For[parcel](nil))

	model := scriptedModel(`<call>ship 90210 250 labels=["fragile"]</call>`)
	defer model.Close()
	client := newAnthropic(&http.Client{Transport: transport.New(nil, transport.Options{})}, model.URL)

	message := must(client.Messages.New(context.Background(), anthropic.MessageNewParams{
		Model: "m", MaxTokens: 100,
		Messages: []anthropic.MessageParam{anthropic.NewUserMessage(anthropic.NewTextBlock("Ship the vase."))},
		Tools: []anthropic.ToolUnionParam{
			anthropic.ToolUnionParamOfTool(anthropic.ToolInputSchemaParam{Properties: schema.Properties, Required: schema.Required}, "ship"),
		},
	}))
	var p parcel
	if err := json.Unmarshal(message.Content[0].Input, &p); err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s %s %+v\n", message.StopReason, message.Content[0].Name, p)
	// Output: tool_use ship {Zip:90210 Grams:250 Labels:[fragile]}
}
