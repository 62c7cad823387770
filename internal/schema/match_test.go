package schema

import (
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

func enumNode(t *testing.T, values string) *Node {
	t.Helper()
	root, err := Compile([]byte(`{"properties":{"p":{"enum":[` + values + `]}}}`))
	if err != nil {
		t.Fatal(err)
	}
	return root.Properties[0].Node
}

func newSet(t *testing.T, names ...string) *Set {
	t.Helper()
	var tools []*Tool
	for _, name := range names {
		tools = append(tools, &Tool{Name: name})
	}
	set, err := NewSet(tools)
	if err != nil {
		t.Fatal(err)
	}
	return set
}

func TestMatchString(t *testing.T) {
	type match struct {
		Canonical string
		Exact, OK bool
	}
	node := enumNode(t, `"Dice","\u00e9t\u00e9","mb","MB",3`)
	for text, want := range map[string]match{
		"Dice": {"Dice", true, true}, " dICE\n": {"Dice", false, true}, "ÉTÉ": {"été", false, true},
		"MB": {"MB", true, true}, "Mb": {}, "3": {}, "": {},
	} {
		var got match
		if got.Canonical, got.Exact, got.OK = node.MatchString([]byte(text)); got != want {
			t.Errorf("%q: got %+v, want %+v", text, got, want)
		}
	}
}

func TestMatchJSON(t *testing.T) {
	node := enumNode(t, `0, 1.50, 9007199254740993, true, {"a":1,"b":["x"]}, [1,23], "2"`)
	for raw, want := range map[string]bool{
		"-0.0e5": true, "15e-1": true, "0.015E+2": true, "-1.5": false, "15": false, "2": false,
		"9007199254740993": true, "9007199254740992": false, "1e99999999999999999999": false,
		"true": true, "false": false, "null": false, "[12,3]": false, "[23,1]": false, "[1.0, 23]": true,
		`{"b":["\u0078"],"a":1e0}`: true, `{"a":1}`: false, "{": false,
	} {
		if got := node.MatchJSON([]byte(raw)); got != want {
			t.Errorf("%s: got %v, want %v", raw, got, want)
		}
	}
}

func TestFind(t *testing.T) {
	set := newSet(t, "read_file", "get-x", "get_x", "functions.own", "own")
	for name, want := range map[string]string{
		"read_file": "read_file", "functions.read_file": "read_file repaired", "Functions.ReadFile": "read_file repaired",
		"READ-FILE": "read_file repaired", "get_x": "get_x", "getx": "", "functions.get-x": "get-x repaired",
		"functions.own": "functions.own", "read": "", "": "", strings.Repeat("_", 300) + "own": "",
	} {
		got := ""
		tool, repaired := set.Find([]byte(name))
		if tool != nil {
			got = tool.Name
		}
		if repaired {
			got += " repaired"
		}
		if got != want {
			t.Errorf("%q: got %q, want %q", name, got, want)
		}
	}
}

func TestNearest(t *testing.T) {
	set := newSet(t, "ping", "search", "list_files", "write_file", "run", "read_file")
	if diff := cmp.Diff([]string{"read_file", "list_files", "write_file"}, set.Nearest([]byte("ReadFiles"))); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if got := set.Nearest([]byte("serach"))[0]; got != "search" {
		t.Errorf("nearest to serach is %q", got)
	}
	if got := (*Set)(nil).Nearest([]byte("x")); got != nil {
		t.Errorf("a nil set suggests %q", got)
	}
}

func TestLookupsDoNotAllocate(t *testing.T) {
	long := strings.Repeat("x", 100)
	node, set := enumNode(t, `"`+long+`",12`), newSet(t, long)
	text, number, loose := []byte(long), []byte("12"), []byte("functions.X_"+long[1:])
	if n := testing.AllocsPerRun(10, func() {
		_, exact, _ := node.MatchString(text)
		if _, repaired := set.Find(loose); !exact || !repaired || !node.MatchJSON(number) {
			t.Error("a lookup failed")
		}
	}); n != 0 {
		t.Errorf("got %v allocations", n)
	}
}

func TestTypesString(t *testing.T) {
	for types, want := range map[Types]string{
		Integer | Null: "an integer or null", Integer | Number: "a number",
		String | Array | Object: "a string, an array or an object", Any: "any value", 0: "nothing",
	} {
		if got := types.String(); got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
