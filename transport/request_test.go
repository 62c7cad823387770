package transport_test

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/toolcall/toolcall/transport"
	"github.com/tidwall/gjson"
)

type requestCase struct {
	Why, Path string
	Options   transport.Options
	Request   json.RawMessage
	// Want is the body that is sent, in which PROMPT(names) stands for the prompt
	// up to its last line. Without it or Refused, the body is sent untouched.
	Want    json.RawMessage
	Refused string // the message that comes with status 400
}

var (
	promptPattern = regexp.MustCompile(`Call a tool by writing.*?(?:untyped is a string\):|<functions>)\\n(.*?)\\n\\n`)
	listedTool    = regexp.MustCompile(`(?:^|\\n)(?:<function>\{\\"name\\":\\")?(\w+)`)
)

func abridgePrompt(body string) string {
	return promptPattern.ReplaceAllStringFunc(body, func(prompt string) string {
		var names []string
		for _, match := range listedTool.FindAllStringSubmatch(promptPattern.FindStringSubmatch(prompt)[1], -1) {
			names = append(names, match[1])
		}
		return "PROMPT(" + strings.Join(names, " ") + ") "
	})
}

func indented(t *testing.T, data []byte) string {
	var out bytes.Buffer
	if err := json.Indent(&out, data, "", " "); err != nil {
		t.Fatalf("%v: %s", err, data)
	}
	return out.String()
}

// sentFor returns the body that reaches the provider, or "", and the response.
func sentFor(opts transport.Options, path, request string) (sent string, status int, response string, err error) {
	status, response, err = post(transport.New(roundTripFunc(func(req *http.Request) (*http.Response, error) {
		data, err := io.ReadAll(req.Body)
		sent = string(data)
		return respond(http.StatusTeapot, http.NoBody), err
	}), opts), path, request)
	return sent, status, response, err
}

func TestRequests(t *testing.T) {
	for _, c := range loadCases[requestCase](t, "requests.json") {
		t.Run(c.Why, func(t *testing.T) {
			sent, status, response, err := sentFor(c.Options, c.Path, string(c.Request))
			var diff string
			switch {
			case err != nil:
				t.Fatal(err)
			case c.Refused != "":
				if diff = cmp.Diff(c.Refused, gjson.Get(response, "error.message").Str); status != http.StatusBadRequest || sent != "" {
					t.Errorf("status %d, and sent %s", status, sent)
				}
			case sent == "":
				t.Fatalf("refused: %s", response)
			case c.Want == nil:
				diff = cmp.Diff(string(c.Request), sent)
			default:
				diff = cmp.Diff(indented(t, c.Want), indented(t, []byte(abridgePrompt(sent))))
			}
			if diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}

func TestUnknownFieldsKeepTheirBytes(t *testing.T) {
	const field = `"x\u002dy":{ "n" : 1.50e+400, "s":"\u00e9<\/" }`
	for _, path := range []string{chatPath, anthropicPath} {
		if sent, _, _, err := sentFor(transport.Options{}, path, requestFor(path, false, ","+field)); !strings.Contains(sent, field) || strings.Contains(sent, `"tools"`) {
			t.Errorf("%s: sent %s, %v", path, sent, err)
		}
	}
}
