package transport_test

import (
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/transport"
	"github.com/tidwall/gjson"
)

// textOnlyServer stands for a model that has no native tool calling, and always says the same.
func textOnlyServer(text string) *httptest.Server {
	return httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprintf(w, `{"choices":[{"message":{"role":"assistant","content":%q},"finish_reason":"stop"}]}`, text)
	}))
}

// ask does what an SDK would, and returns the first choice.
func ask(client *http.Client, baseURL string) gjson.Result {
	resp, err := client.Post(baseURL+"/v1/chat/completions", "application/json", strings.NewReader(`{
		"messages": [{"role": "user", "content": "Is it warm in Oslo?"}],
		"tools": [{"type": "function", "function": {
			"name": "weather", "parameters": {"properties": {"city": {"type": "string"}}, "required": ["city"]}
		}}]
	}`))
	if err != nil {
		log.Fatal(err)
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	if err != nil {
		log.Fatal(err)
	}
	return gjson.GetBytes(body, "choices.0")
}

func ExampleNew() {
	server := textOnlyServer("<call>weather Oslo</call>")
	defer server.Close()

	client := &http.Client{Transport: transport.New(nil, transport.Options{})} // give this to the SDK

	choice := ask(client, server.URL)
	function := choice.Get("message.tool_calls.0.function")
	fmt.Println(choice.Get("finish_reason"), function.Get("name"), function.Get("arguments"))
	// Output: tool_calls weather {"city":"Oslo"}
}

func ExampleOptions() {
	server := textOnlyServer("<call>weather</call>")
	defer server.Close()

	client := &http.Client{Transport: transport.New(nil, transport.Options{
		Retries:   transport.NoRetries,
		OnFailure: func(_ *http.Request, failed *toolcall.CallError) { fmt.Println(failed.Code, "in", failed.Tool) },
	})}

	choice := ask(client, server.URL)
	fmt.Println(choice.Get("finish_reason"), choice.Get("message.content"))
	// Output:
	// missing_argument in weather
	// stop <call>weather</call>
}
