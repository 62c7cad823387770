package toolcall_test

import (
	"fmt"

	"github.com/toolcall/toolcall"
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
