package transport_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

const chatPath, anthropicPath = "/v1/chat/completions", "/v1/messages"

// A roundTripFunc stands in for the network.
type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

func recorded(handler http.Handler) roundTripFunc {
	return func(req *http.Request) (*http.Response, error) {
		recorder := httptest.NewRecorder()
		handler.ServeHTTP(recorder, req)
		return recorder.Result(), nil
	}
}

func respond(status int, body io.Reader) *http.Response {
	return &http.Response{StatusCode: status, Header: http.Header{}, Body: io.NopCloser(body)}
}

func newPost(url, body string) *http.Request {
	req, _ := http.NewRequest(http.MethodPost, url, strings.NewReader(body))
	return req
}

// post returns all of the response that came before any error.
func post(through http.RoundTripper, url, body string) (status int, response string, err error) {
	resp, err := through.RoundTrip(newPost(url, body))
	if err != nil {
		return 0, "", err
	}
	defer resp.Body.Close()
	data, err := io.ReadAll(resp.Body)
	return resp.StatusCode, string(data), err
}

func loadCases[T any](t testing.TB, name string) (cases []T) {
	file, err := os.Open("testdata/" + name)
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	decoder := json.NewDecoder(file)
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&cases); err != nil || len(cases) == 0 {
		t.Fatalf("%s: %d cases, %v", name, len(cases), err)
	}
	return cases
}

// requestFor declares the tools chop and ping. The rest is more members, each with a comma before it.
func requestFor(path string, stream bool, rest string) string {
	const schema = `{"type":"object","properties":{"food":{"type":"string"},"count":{"type":"integer"}},"required":["food"]}`
	tools := `[{"name":"chop","input_schema":` + schema + `},{"name":"ping","input_schema":{"type":"object"}}]`
	if path == chatPath {
		tools = `[{"type":"function","function":{"name":"chop","parameters":` + schema + `}},{"type":"function","function":{"name":"ping"}}]`
		if stream {
			rest += `,"stream_options":{"include_usage":true}`
		}
	}
	if strings.Contains(rest, `"functions"`) || strings.Contains(rest, `"tools"`) {
		return fmt.Sprintf(`{"messages":[{"role":"user","content":"Go."}],"stream":%t%s}`, stream, rest)
	}
	return fmt.Sprintf(`{"messages":[{"role":"user","content":"Go."}],"stream":%t,"tools":%s%s}`, stream, tools, rest)
}

// A seen is what an SDK makes of a response, in words that fit both protocols.
type seen struct {
	Text, Reasoning string
	Calls           []string // name, space, arguments
	Stop            string   // end, length or calls
}

// A client reads a response as strictly as any SDK does.
type client struct {
	seen
	inputTokens, outputTokens int64
	ids                       map[string]bool
	faults                    []string
}

var (
	validID   = regexp.MustCompile(`^(call|toolu)_[A-Za-z0-9]{24}$`)
	stopWords = map[string]string{"stop": "end", "end_turn": "end", "length": "length", "max_tokens": "length", "tool_calls": "calls", "tool_use": "calls"}
)

func readResponse(path string, stream bool, response string) *client {
	c := &client{ids: map[string]bool{}}
	switch body := gjson.Parse(response); {
	case stream && path == chatPath:
		c.chatStream(response)
	case stream:
		c.anthropicStream(response)
	case path == chatPath:
		c.require(gjson.Valid(response), "valid JSON", response)
		c.chatChunk(body, "message")
	default:
		c.require(gjson.Valid(response), "valid JSON", response)
		for _, block := range body.Get("content").Array() {
			c.block(block, block.Get("text").Str, block.Get("thinking").Str, block.Get("input").Raw)
		}
		c.Stop = stopWords[body.Get("stop_reason").Str]
		c.anthropicUsage(body.Get("usage"))
	}
	return c
}

func (c *client) require(ok bool, what, where string) {
	if !ok {
		c.faults = append(c.faults, "want "+what+": "+where)
	}
}

func (c *client) call(id, name, arguments string) {
	c.require(validID.MatchString(id) && !c.ids[id] && gjson.Valid(arguments), "a new, valid id and valid arguments", id+" "+arguments)
	c.ids[id], c.Calls = true, append(c.Calls, name+" "+arguments)
}

func eventsIn(response string) []string {
	return strings.Split(strings.TrimSuffix(response, "\n\n"), "\n\n")
}

func (c *client) chatStream(response string) {
	events := eventsIn(response)
	c.require(events[len(events)-1] == "data: [DONE]", "[DONE] last", response)
	var id string
	roles := 0
	for i, event := range events[:len(events)-1] {
		data, _ := strings.CutPrefix(event, "data: ")
		chunk := gjson.Parse(data)
		if i == 0 {
			id = chunk.Get("id").Str
		}
		c.require(gjson.Valid(data) && chunk.Get("id").Str == id && chunk.Get("object").Str == "chat.completion.chunk", "a chunk of the one response", event)
		c.require(c.Stop == "" || !chunk.Get("choices.0").Exists(), "no choice after the finish reason", event)
		if index := chunk.Get("choices.0.delta.tool_calls.0"); index.Exists() {
			c.require(index.Get("index").Raw == fmt.Sprint(len(c.Calls)), "the next index", event)
		}
		if chunk.Get("choices.0.delta.role").Exists() {
			roles++
		}
		c.chatChunk(chunk, "delta")
	}
	c.require(roles == 1, "one role", response)
}

func (c *client) chatChunk(chunk gjson.Result, key string) {
	m := chunk.Get("choices.0." + key)
	c.Text, c.Reasoning = c.Text+m.Get("content").Str, c.Reasoning+m.Get("reasoning_content").Str
	for _, call := range m.Get("tool_calls").Array() {
		c.require(call.Get("type").Str == "function", "a function", call.Raw)
		c.call(call.Get("id").Str, call.Get("function.name").Str, call.Get("function.arguments").Str)
	}
	c.Stop += stopWords[chunk.Get("choices.0.finish_reason").Str]
	if usage := chunk.Get("usage"); usage.Exists() {
		c.require(c.inputTokens == 0, "usage once", chunk.Raw)
		c.inputTokens, c.outputTokens = usage.Get("prompt_tokens").Int(), usage.Get("completion_tokens").Int()
	}
}

var anthropicOrder = regexp.MustCompile(`^message_start (content_block_start (content_block_delta )*content_block_stop )*message_delta message_stop $`)

func (c *client) anthropicStream(response string) {
	var order, text, thinking, input strings.Builder
	var block gjson.Result
	blocks := 0
	for _, event := range eventsIn(response) {
		name, data, _ := strings.Cut(strings.TrimPrefix(event, "event: "), "\ndata: ")
		ev := gjson.Parse(data)
		c.require(gjson.Valid(data) && ev.Get("type").Str == name, "an event named for its type", event)
		c.require(!strings.HasPrefix(name, "content_block") || ev.Get("index").Raw == fmt.Sprint(blocks), "the open block's index", event)
		switch name {
		case "ping":
			continue
		case "message_start":
			c.anthropicUsage(ev.Get("message.usage"))
		case "content_block_start":
			block, text, thinking, input = ev.Get("content_block"), strings.Builder{}, strings.Builder{}, strings.Builder{}
			c.require(block.Get("type").Str != "tool_use" || block.Get("input").Raw == "{}", "empty input", event)
			thinking.WriteString(block.Get("thinking").Str)
		case "content_block_delta":
			text.WriteString(ev.Get("delta.text").Str)
			thinking.WriteString(ev.Get("delta.thinking").Str)
			input.WriteString(ev.Get("delta.partial_json").Str)
		case "content_block_stop":
			c.block(block, text.String(), thinking.String(), input.String())
			blocks++
		case "message_delta":
			c.Stop = stopWords[ev.Get("delta.stop_reason").Str]
			c.anthropicUsage(ev.Get("usage"))
		}
		order.WriteString(name + " ")
	}
	c.require(anthropicOrder.MatchString(order.String()), "the provider's order of events", order.String())
}

func (c *client) block(block gjson.Result, text, thinking, input string) {
	c.require(block.Get("type").Str != "text" || text != "", "no empty text block", block.Raw)
	if c.Text, c.Reasoning = c.Text+text, c.Reasoning+thinking; block.Get("type").Str == "tool_use" {
		c.call(block.Get("id").Str, block.Get("name").Str, input)
	}
}

func (c *client) anthropicUsage(usage gjson.Result) {
	if input := usage.Get("input_tokens"); input.Exists() {
		c.inputTokens = input.Int()
	}
	c.outputTokens = usage.Get("output_tokens").Int()
}
