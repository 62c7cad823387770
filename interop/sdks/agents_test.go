package sdks

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	goopenai "github.com/sashabaranov/go-openai"
)

// An agent is one SDK's usual loop, written with no knowledge of the transport.
type agent interface {
	// step gets the model's next reply, and adds it to the history.
	step(ctx context.Context, stream bool) (turn, error)
	// answer adds the results of the last reply's calls.
	answer(calls []call, results []string)
}

type turn struct {
	Text   string
	Calls  []call
	Stop   string
	Tokens int64
}

type call struct{ ID, Name, Arguments string }

type sdk struct {
	name          string
	calls, normal string // its stop reasons
	start         func(client *http.Client, baseURL, task string) agent
}

var sdks = []sdk{
	{"openai-go", "tool_calls", "stop", startOpenAI},
	{"anthropic-sdk-go", "tool_use", "end_turn", startAnthropic},
	{"go-openai", "tool_calls", "stop", startGoOpenAI},
}

// Each tool requires a path; write also takes text.
var (
	toolNames  = []string{"read", "write"}
	properties = json.RawMessage(`{"path":{"type":"string"},"text":{"type":"string"}}`)
	required   = []string{"path"}
	parameters = openai.FunctionParameters{"type": "object", "properties": properties, "required": required}
)

const system = "You edit files."

type openAIAgent struct {
	client openai.Client
	params openai.ChatCompletionNewParams
}

func newOpenAI(client *http.Client, baseURL string) openai.Client {
	return openai.NewClient(option.WithHTTPClient(client), option.WithBaseURL(baseURL+"/v1"), option.WithAPIKey("test"), option.WithMaxRetries(0))
}

func startOpenAI(client *http.Client, baseURL, task string) agent {
	a := &openAIAgent{client: newOpenAI(client, baseURL)}
	a.params.Model, a.params.ParallelToolCalls = "m", openai.Bool(true)
	a.params.Messages = append(a.params.Messages, openai.DeveloperMessage(system), openai.UserMessage(task))
	for _, name := range toolNames {
		a.params.Tools = append(a.params.Tools, openai.ChatCompletionFunctionTool(openai.FunctionDefinitionParam{Name: name, Parameters: parameters}))
	}
	return a
}

func (a *openAIAgent) step(ctx context.Context, stream bool) (turn, error) {
	complete := a.client.Chat.Completions.New
	if stream {
		complete = a.accumulate
	}
	completion, err := complete(ctx, a.params)
	if err != nil {
		return turn{}, err
	}
	choice := completion.Choices[0]
	a.params.Messages = append(a.params.Messages, choice.Message.ToParam())
	t := turn{Text: choice.Message.Content, Stop: choice.FinishReason, Tokens: completion.Usage.TotalTokens}
	for _, c := range choice.Message.ToolCalls {
		t.Calls = append(t.Calls, call{c.ID, c.Function.Name, c.Function.Arguments})
	}
	return t, nil
}

func (a *openAIAgent) accumulate(ctx context.Context, params openai.ChatCompletionNewParams, opts ...option.RequestOption) (*openai.ChatCompletion, error) {
	params.StreamOptions.IncludeUsage = openai.Bool(true)
	stream := a.client.Chat.Completions.NewStreaming(ctx, params, opts...)
	defer stream.Close()
	var acc openai.ChatCompletionAccumulator
	finished := 0
	for stream.Next() {
		if !acc.AddChunk(stream.Current()) {
			return nil, errors.New("the accumulator refused " + stream.Current().RawJSON())
		}
		if c, ok := acc.JustFinishedToolCall(); ok && json.Valid([]byte(c.Arguments)) {
			finished++
		}
	}
	if stream.Err() == nil && finished != len(acc.Choices[0].Message.ToolCalls) {
		return nil, errors.New("JustFinishedToolCall did not report each call once")
	}
	return &acc.ChatCompletion, stream.Err()
}

func (a *openAIAgent) answer(calls []call, results []string) {
	for i, c := range calls {
		a.params.Messages = append(a.params.Messages, openai.ToolMessage(results[i], c.ID))
	}
}

type anthropicAgent struct {
	client anthropic.Client
	params anthropic.MessageNewParams
}

func newAnthropic(client *http.Client, baseURL string) anthropic.Client {
	return anthropic.NewClient(anthropicoption.WithoutEnvironmentDefaults(), anthropicoption.WithHTTPClient(client),
		anthropicoption.WithBaseURL(baseURL), anthropicoption.WithAPIKey("test"), anthropicoption.WithMaxRetries(0))
}

func startAnthropic(client *http.Client, baseURL, task string) agent {
	a := &anthropicAgent{client: newAnthropic(client, baseURL)}
	a.params.Model, a.params.MaxTokens = "m", 1000
	a.params.System = []anthropic.TextBlockParam{{Text: system, CacheControl: anthropic.NewCacheControlEphemeralParam()}}
	a.params.Messages = append(a.params.Messages, anthropic.NewUserMessage(anthropic.NewTextBlock(task)))
	for _, name := range toolNames {
		a.params.Tools = append(a.params.Tools, anthropic.ToolUnionParamOfTool(anthropic.ToolInputSchemaParam{Properties: properties, Required: required}, name))
	}
	return a
}

func (a *anthropicAgent) step(ctx context.Context, stream bool) (turn, error) {
	complete := a.client.Messages.New
	if stream {
		complete = a.accumulate
	}
	message, err := complete(ctx, a.params)
	if err != nil {
		return turn{}, err
	}
	a.params.Messages = append(a.params.Messages, message.ToParam())
	t := turn{Stop: string(message.StopReason), Tokens: message.Usage.InputTokens + message.Usage.OutputTokens}
	for _, block := range message.Content {
		if t.Text += block.Text; block.Type == "tool_use" {
			t.Calls = append(t.Calls, call{block.ID, block.Name, string(block.Input)})
		}
	}
	return t, nil
}

func (a *anthropicAgent) accumulate(ctx context.Context, params anthropic.MessageNewParams, opts ...anthropicoption.RequestOption) (*anthropic.Message, error) {
	stream := a.client.Messages.NewStreaming(ctx, params, opts...)
	defer stream.Close()
	var message anthropic.Message
	for stream.Next() {
		if err := message.Accumulate(stream.Current()); err != nil {
			return nil, err
		}
	}
	return &message, stream.Err()
}

func (a *anthropicAgent) answer(calls []call, results []string) {
	var blocks []anthropic.ContentBlockParamUnion
	for i, c := range calls {
		blocks = append(blocks, anthropic.NewToolResultBlock(c.ID, results[i], false))
	}
	a.params.Messages = append(a.params.Messages, anthropic.NewUserMessage(blocks...))
}

type goOpenAIAgent struct {
	client  *goopenai.Client
	request goopenai.ChatCompletionRequest
}

func startGoOpenAI(client *http.Client, baseURL, task string) agent {
	config := goopenai.DefaultConfig("test")
	config.HTTPClient, config.BaseURL = client, baseURL+"/v1"
	a := &goOpenAIAgent{client: goopenai.NewClientWithConfig(config)}
	a.request.Model, a.request.ToolChoice = "m", "auto"
	a.request.Messages = []goopenai.ChatCompletionMessage{{Role: "system", Content: system}, {Role: "user", Content: task}}
	for _, name := range toolNames {
		a.request.Tools = append(a.request.Tools, goopenai.Tool{Type: "function", Function: &goopenai.FunctionDefinition{Name: name, Parameters: parameters}})
	}
	return a
}

func (a *goOpenAIAgent) step(ctx context.Context, stream bool) (turn, error) {
	complete := a.client.CreateChatCompletion
	if stream {
		complete = a.accumulate
	}
	response, err := complete(ctx, a.request)
	if err != nil {
		return turn{}, err
	}
	choice := response.Choices[0]
	a.request.Messages = append(a.request.Messages, choice.Message)
	t := turn{Text: choice.Message.Content, Stop: string(choice.FinishReason), Tokens: int64(response.Usage.TotalTokens)}
	for _, c := range choice.Message.ToolCalls {
		t.Calls = append(t.Calls, call{c.ID, c.Function.Name, c.Function.Arguments})
	}
	return t, nil
}

// accumulate joins the deltas by index, since this SDK has no accumulator.
func (a *goOpenAIAgent) accumulate(ctx context.Context, request goopenai.ChatCompletionRequest) (goopenai.ChatCompletionResponse, error) {
	request.StreamOptions = &goopenai.StreamOptions{IncludeUsage: true}
	response := goopenai.ChatCompletionResponse{Choices: make([]goopenai.ChatCompletionChoice, 1)}
	stream, err := a.client.CreateChatCompletionStream(ctx, request)
	if err != nil {
		return response, err
	}
	defer stream.Close()
	for m := &response.Choices[0].Message; ; {
		chunk, err := stream.Recv()
		if errors.Is(err, io.EOF) {
			return response, nil
		} else if err != nil {
			return response, err
		}
		if chunk.Usage != nil {
			response.Usage = *chunk.Usage
		}
		for _, choice := range chunk.Choices {
			response.Choices[0].FinishReason = choice.FinishReason
			m.Role, m.Content = m.Role+choice.Delta.Role, m.Content+choice.Delta.Content
			for _, c := range choice.Delta.ToolCalls {
				if *c.Index == len(m.ToolCalls) {
					m.ToolCalls = append(m.ToolCalls, c)
				} else {
					m.ToolCalls[*c.Index].Function.Arguments += c.Function.Arguments
				}
			}
		}
	}
}

func (a *goOpenAIAgent) answer(calls []call, results []string) {
	for i, c := range calls {
		a.request.Messages = append(a.request.Messages, goopenai.ChatCompletionMessage{Role: "tool", Content: results[i], ToolCallID: c.ID})
	}
}
