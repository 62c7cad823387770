package toolcall_test

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/toolcall/toolcall"
	"github.com/tidwall/gjson"
)

// chatResponse has one call in its text and one native call.
const chatResponse = `data: {"choices":[{"delta":{"content":"On it.\n<call>chop what=on"}}]}

data: {"choices":[{"delta":{"content":"ion</call>"}}]}

data: {"choices":[{"delta":{"tool_calls":[{"index":0,"id":"c1","function":{"name":"boil","arguments":"{\"minutes\":9}"}}]}}]}

data: {"choices":[{"delta":{},"finish_reason":"tool_calls"}],"usage":{"prompt_tokens":52,"completion_tokens":21}}

data: [DONE]

`

func ExampleNewStream() {
	body := strings.NewReader(chatResponse) // in a program, resp.Body
	stream := toolcall.NewStream(body, toolcall.Options{})
	for ev, err := range stream.Events() {
		if err != nil {
			fmt.Println(err)
			return
		}
		switch ev.Kind {
		case toolcall.EventText:
			fmt.Printf("%s", ev.Data())
		case toolcall.EventCall:
			call := ev.Call()
			fmt.Printf("%s call: %s %s\n", call.Format, call.Name, call.Arguments)
		}
	}
	fmt.Println(stream.Stop(), stream.Usage().Output)
	// Output:
	// On it.
	// compact call: chop {"what":"onion"}
	// native call: boil {"minutes":9}
	// tool_calls 21
}

func ExampleStream_Collect() {
	body := strings.NewReader(chatResponse[:200]) // the connection dropped
	res, err := toolcall.NewStream(body, toolcall.Options{}).Collect()
	fmt.Println(len(res.Calls), errors.Is(err, toolcall.ErrCut))
	// Output: 1 true
}

func ExampleStream_Text() {
	stream := toolcall.NewStream(strings.NewReader(chatResponse), toolcall.Options{})
	text := stream.Text(func(ev toolcall.Event) error {
		if ev.Kind == toolcall.EventCall {
			fmt.Printf("[%s]\n", ev.Call().Name)
		}
		return nil
	})
	if _, err := io.Copy(os.Stdout, text); err != nil {
		fmt.Println(err)
	}
	// Output:
	// On it.
	// [chop]
	// [boil]
}

func ExampleProviderError() {
	body := strings.NewReader(`{"type":"error","error":{"type":"overloaded_error","message":"Overloaded"}}`)
	_, err := toolcall.NewStream(body, toolcall.Options{}).Collect()
	var reported *toolcall.ProviderError
	if errors.As(err, &reported) {
		fmt.Println(reported.Type, "/", reported.Message)
	}
	// Output: overloaded_error / Overloaded
}

func ExamplePiece() {
	opts := toolcall.Options{
		ReadPayload: func(_ string, data []byte) (toolcall.Piece, error) {
			return toolcall.Piece{
				Text: gjson.GetBytes(data, "token").String(),
				Done: gjson.GetBytes(data, "last").Bool(),
				Stop: toolcall.StopEnd,
			}, nil
		},
	}
	body := strings.NewReader(`{"token":"<call>chop "}` + "\n" + `{"token":"what=leek","last":true}`)
	res, err := toolcall.NewStream(body, opts).Collect()
	fmt.Printf("%s %v %v\n", res.Calls[0].Arguments, res.Calls[0].Repairs, err)
	// Output: {"what":"leek"} [missing_close] <nil>
}
