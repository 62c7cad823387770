package main

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicsse "github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"
	"github.com/openai/openai-go/v3"
	openaisse "github.com/openai/openai-go/v3/packages/ssestream"
	"github.com/openai/openai-go/v3/responses"
	"github.com/toolcall/toolcall"
)

const textEvents = 2000

var tokens = strings.Split("The| parser| reads| `a| <| b`| as| code|,| and| \"|naïve|\"| as| prose|.\n\n", "|")

// A readFunc appends the text of a response body to text.
type readFunc func(body io.Reader, text []byte) ([]byte, error)

// A protocol is a stream's shape, and the SDK that reads it.
type protocol struct {
	name        string
	first, last string
	event       func(n int, quoted string) string
	sdk         readFunc
}

// padding stands for the filler of changing length that providers add to hide a token's size.
func padding(n int) string { return "aB3dE5fG7hJ9kLmN"[n%5 : 5+n*7%11] }

const chatHead = `data: {"id":"chatcmpl-0123456789abcdefghijklmnopqrs","object":"chat.completion.chunk","created":1760000000,` +
	`"model":"gpt-4o-2024-08-06","service_tier":"default","system_fingerprint":"fp_0123456789",`

func chatProtocol(name string, extra func(n int) string) protocol {
	return protocol{
		name: name,
		last: chatHead + `"choices":[{"index":0,"delta":{},"finish_reason":"stop"}]}` + "\n\ndata: [DONE]\n\n",
		event: func(n int, quoted string) string {
			return fmt.Sprintf(chatHead+`"choices":[{"index":0,"delta":{"content":%s},"logprobs":null,"finish_reason":null}],`+
				`%s,"obfuscation":%q}`+"\n\n", quoted, extra(n), padding(n))
		},
		sdk: func(body io.Reader, text []byte) ([]byte, error) {
			stream := openaisse.NewStream[openai.ChatCompletionChunk](openaisse.NewDecoder(response(body)), nil)
			for stream.Next() {
				text = append(text, stream.Current().Choices[0].Delta.Content...)
			}
			return text, stream.Err()
		},
	}
}

var protocols = []protocol{
	chatProtocol("chat", func(int) string { return `"usage":null` }),
	chatProtocol("chat-usage", func(n int) string { return fmt.Sprintf(`"usage":{"prompt_tokens":9,"completion_tokens":%d}`, n) }),
	// The worst case: an unknown field makes every event differ from the last, so each is parsed in full.
	chatProtocol("chat-unlike", func(n int) string { return fmt.Sprintf(`"trace":%d`, n) }),
	{
		name: "responses",
		last: "event: response.completed\n" + `data: {"type":"response.completed","response":{"status":"completed"}}` + "\n\n",
		event: func(n int, quoted string) string {
			return fmt.Sprintf("event: response.output_text.delta\n"+`data: {"type":"response.output_text.delta","content_index":0,"delta":%s,`+
				`"item_id":"msg_0123456789abcdef0123456789abcdef0123456789abcdef01","logprobs":[],"obfuscation":%q,"output_index":0,"sequence_number":%d}`+"\n\n",
				quoted, padding(n), n)
		},
		sdk: func(body io.Reader, text []byte) ([]byte, error) {
			stream := openaisse.NewStream[responses.ResponseStreamEventUnion](openaisse.NewDecoder(response(body)), nil)
			for stream.Next() {
				text = append(text, stream.Current().Delta...)
			}
			return text, stream.Err()
		},
	},
	{
		name:  "anthropic",
		first: "event: content_block_start\n" + `data: {"type":"content_block_start","index":0,"content_block":{"type":"text","text":""}}` + "\n\n",
		last: "event: message_delta\n" + `data: {"type":"message_delta","delta":{"stop_reason":"end_turn"}}` + "\n\n" +
			"event: message_stop\n" + `data: {"type":"message_stop"}` + "\n\n",
		event: func(n int, quoted string) string {
			return fmt.Sprintf("event: content_block_delta\n"+`data: {"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":%s}%s}`+"\n\n",
				quoted, strings.Repeat(" ", len(padding(n))))
		},
		sdk: func(body io.Reader, text []byte) ([]byte, error) {
			stream := anthropicsse.NewStream[anthropic.MessageStreamEventUnion](anthropicsse.NewDecoder(response(body)), nil)
			for stream.Next() {
				text = append(text, stream.Current().Delta.Text...)
			}
			return text, stream.Err()
		},
	},
}

func response(body io.Reader) *http.Response {
	return &http.Response{Header: http.Header{"Content-Type": {"text/event-stream"}}, Body: io.NopCloser(body)}
}

func readWithToolcall(body io.Reader, text []byte) ([]byte, error) {
	for ev, err := range toolcall.NewStream(body, toolcall.Options{}).Events() {
		if err != nil {
			return text, err
		}
		text = append(text, ev.Data()...)
	}
	return text, nil
}

func (p protocol) stream() (body []byte, text string) {
	body = []byte(p.first)
	for n := range textEvents {
		token := tokens[n%len(tokens)]
		quoted, _ := json.Marshal(token) // a string always encodes
		body, text = append(body, p.event(n, string(quoted))...), text+token
	}
	return append(body, p.last...), text
}

// reading returns a side that reads one whole stream, setup included, and checks its text.
func reading(read readFunc, body []byte, want string) *side {
	var text []byte
	return &side{run: func() (err error) {
		if text, err = read(bytes.NewReader(body), text[:0]); err == nil && string(text) != want {
			err = fmt.Errorf("read %d bytes of text, want %d", len(text), len(want))
		}
		return err
	}}
}

func printStreams(out io.Writer, e effort, filter *regexp.Regexp) error {
	fmt.Fprintln(out, "\n| Stream | Official SDK, an event | toolcall, an event | Faster by |")
	fmt.Fprintln(out, "|---|--:|--:|--:|")
	for _, p := range protocols {
		if !filter.MatchString("sse " + p.name) {
			continue
		}
		body, want := p.stream()
		theirs, ours := reading(p.sdk, body, want), reading(readWithToolcall, body, want)
		e.race(theirs, ours)
		if err := errors.Join(theirs.err, ours.err); err != nil {
			return fmt.Errorf("%s: %w", p.name, err)
		}
		fmt.Fprintf(out, "| %s | %s | %s | %s× |\n", p.name, brief(theirs.best/textEvents), brief(ours.best/textEvents), ratio(theirs.best, ours.best))
	}
	return nil
}
