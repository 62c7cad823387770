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

func ExampleParse() {
	tools, _ := toolcall.ParseTools([]byte(`[{"name": "boil", "input_schema": {
		"properties": {"what": {"type": "string"}, "minutes": {"type": "integer"}},
		"required": ["what", "minutes"]}}]`))

	res, err := toolcall.Parse("On it. <call>boil egg 7</call><call>boil egg soon</call>", toolcall.Options{Tools: tools})
	if err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(res.Text + res.Calls[0].Name + " " + string(res.Calls[0].Arguments))
	fmt.Println(res.Errors[0].Code, res.Errors[0].Message)
	// Output:
	// On it. boil {"what":"egg","minutes":7}
	// invalid_argument The argument "minutes" must be an integer, not "soon".
}

func ExampleNewParser() {
	p := toolcall.NewParser(toolcall.Options{}, func(ev toolcall.Event) error {
		switch ev.Kind {
		case toolcall.EventText:
			fmt.Printf("text %q\n", ev.Data())
		case toolcall.EventValueDelta:
			fmt.Printf("%s += %q\n", ev.Parameter(), ev.Data())
		case toolcall.EventCall:
			fmt.Printf("run %s %s %s\n", ev.Call().Name, ev.Call().Arguments, ev.Call().Repairs)
		case toolcall.EventFailedCall:
			fmt.Println(ev.Failed().Message)
		}
		return nil
	})
	for _, delta := range []string{"Saving.<ca", `ll>save text="Dear`, ` Sam"`} {
		if _, err := p.WriteString(delta); err != nil {
			fmt.Println(err)
		}
	}
	// The model stopped by itself, so a stop sequence ate the closer.
	if err := p.Finish(toolcall.StopEnd); err != nil {
		fmt.Println(err)
	}
	// Output:
	// text "Saving."
	// text += "Dear"
	// text += " Sam"
	// run save {"text":"Dear Sam"} [missing_close]
}

func ExampleCall_Get() {
	res, _ := toolcall.Parse("<call>update user=7 profile.address.city=Austin</call>", toolcall.Options{})
	fmt.Println(res.Calls[0].Get("profile.address.city"))
	// Output: Austin
}

func ExampleCall_Decode() {
	res, _ := toolcall.Parse(`<invoke name="boil"><parameter name="minutes">7</parameter></invoke>`, toolcall.Options{})
	var args struct{ Minutes int }
	err := res.Calls[0].Decode(&args)
	fmt.Println(args.Minutes, err)
	// Output: 7 <nil>
}

func ExampleDefaultFormats() {
	opts := toolcall.Options{Formats: append(toolcall.DefaultFormats(), toolcall.FormatPythonic)}
	res, _ := toolcall.Parse("[boil(what='egg', minutes=7)]", opts)
	fmt.Println(res.Calls[0].Format, string(res.Calls[0].Arguments))
	// Output: pythonic {"what":"egg","minutes":7}
}

func ExampleDialect() {
	opts := toolcall.Options{Dialects: []toolcall.Dialect{
		{Format: "react", Open: "Action: {name} Action Input:"},
		{Format: "square", Open: "[use {name}]", Close: "[/use]", Parameter: "[arg {key}]", ParameterClose: "[/arg]"},
	}}
	res, _ := toolcall.Parse("Action: boil\nAction Input: {\"minutes\": 7}\n[use say][arg text]a < b[/arg][/use]", opts)
	for _, call := range res.Calls {
		fmt.Println(call.Format, call.Name, string(call.Arguments))
	}
	// Output:
	// react boil {"minutes":7}
	// square say {"text":"a < b"}
}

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
