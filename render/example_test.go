package render_test

import (
	"fmt"
	"log"

	"github.com/toolcall/toolcall"
	"github.com/toolcall/toolcall/render"
)

func kitchen() (*toolcall.Toolset, *render.Renderer) {
	tools, err := toolcall.ParseTools([]byte(`{"name": "chop", "description": "Cut an ingredient.", "input_schema": {
		"properties": {"food": {"type": "string"}, "style": {"enum": ["dice", "slice"]}, "count": {"type": "integer", "default": 1}},
		"required": ["food", "style"]}}`))
	if err != nil {
		log.Fatal(err)
	}
	r, err := render.New(render.Options{Tools: tools})
	if err != nil {
		log.Fatal(err)
	}
	return tools, r
}

func ExampleNew() {
	r, err := render.New(render.Options{Format: toolcall.FormatInvoke})
	if err != nil {
		log.Fatal(err)
	}
	text, err := r.Calls(toolcall.Call{Name: "say", Arguments: []byte(`{"text": "a \"raw\" value"}`)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(text)
	// Output:
	// <function_calls>
	// <invoke name="say">
	// <parameter name="text">a "raw" value</parameter>
	// </invoke>
	// </function_calls>
}

func ExampleRenderer_Prompt() {
	_, r := kitchen()
	prompt, err := r.Prompt(render.Choice{Single: true})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(prompt)
	// Output:
	// Call a tool by writing it in your reply, like this:
	// <call>chop "some food" dice count=1</call>
	// Give required values in order, then others as name=value. Quote values that hold spaces. Write lists and objects as JSON, or nest with a.b=value. Never put a call in backticks. Stop after your calls: results come in the next message.
	//
	// Tools (? is optional, = gives the default, untyped is a string):
	// chop food style:dice|slice count?:int=1 - Cut an ingredient.
	//
	// Make at most one call a reply.
}

func ExampleRenderer_Calls() {
	_, r := kitchen()
	text, err := r.Calls(toolcall.Call{Name: "chop", Arguments: []byte(`{"count": 3, "style": "dice", "food": "red onion"}`)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(text)
	// Output: <call>chop "red onion" dice count=3</call>
}

func ExampleRenderer_Results() {
	_, r := kitchen()
	fmt.Println(r.Results(
		render.Result{Name: "chop", Content: "Done."},
		render.Result{Name: "chop", Content: "No leeks left.", IsError: true},
	))
	// Output:
	// <result tool="chop">Done.</result>
	// <result tool="chop" error>No leeks left.</result>
}

func ExampleRenderer_Failure() {
	tools, r := kitchen()
	reply, err := toolcall.Parse("<call>chop onion</call>", toolcall.Options{Tools: tools})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(r.Results(r.Failure(reply.Errors[0])))
	// Output:
	// <result tool="chop" error>
	// The required argument "style" is missing. Add it.
	// Signature: chop food style:dice|slice count?:int=1
	// </result>
}

func ExampleRenderer_StopSequences() {
	_, r := kitchen()
	fmt.Printf("%#q\n", r.StopSequences(render.Choice{Single: true}))
	// Output: [`<result tool="` `</call>`]
}
