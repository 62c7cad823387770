package jsonindex

import (
	"encoding/json"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
)

const sample = `{"n": -1.5e3, "list": [true, null, {}, [], "a\n\u00e9\ud83d\ude00"], "te\u0078t": "long enough for a word \"scan\"", "i": 7}`

func TestLookUp(t *testing.T) {
	root, err := new(Index).Parse([]byte(sample))
	if err != nil {
		t.Fatal(err)
	}
	var kinds []Kind
	var last Value
	for _, last = range root.Get("list").All() {
		kinds = append(kinds, last.Kind())
	}
	if diff := cmp.Diff([]Kind{Bool, Null, Object, Array, String}, kinds); diff != "" {
		t.Errorf("kinds (-want +got):\n%s", diff)
	}
	got := []string{last.Text(), root.Get("text").Text(), string(root.First().Raw()), root.Get("no").Get("such").First().Text()}
	if diff := cmp.Diff([]string{"a\né😀", `long enough for a word "scan"`, "-1.5e3", ""}, got); diff != "" {
		t.Errorf("values (-want +got):\n%s", diff)
	}
	if i, n := root.Get("i").Int(-1), root.Get("n").Int(-1); i != 7 || n != -1 {
		t.Errorf("Int gave %d and %d, want 7 and -1", i, n)
	}
}

func TestEveryPrefixIsUnfinished(t *testing.T) {
	for end := range len(sample) {
		if _, err := new(Index).Parse([]byte(sample[:end])); err != ErrUnfinished {
			t.Errorf("%s: got %v", sample[:end], err)
		}
		var extent Extent
		if first, second := extent.Scan([]byte(sample[:end])), extent.Scan([]byte(sample[end:]+" {}")); first != -1 || end+second != len(sample) {
			t.Errorf("split at %d: the extent ends at %d, then %d", end, first, second)
		}
	}
}

func TestTemplate(t *testing.T) {
	root, err := new(Index).Parse([]byte(`{"seq":1,"d":{"text":"a","k":1},"pad":"x"}`))
	if err != nil {
		t.Fatal(err)
	}
	var template Template
	template.Learn(root.Get("d").Get("text"), func(key []byte) bool { return len(key) == 3 })
	for data, want := range map[string]string{
		`{"seq":22,"d":{"text":"b\"c","k":1},"pad":null}`:     `b\"c`,
		`{"seq":1,"d":{"text":"b","k":2},"pad":"x"}`:          "",
		`{"seq":1,"d":{"text":"b","more":1,"k":1},"pad":"x"}`: "",
		`{"seq":1,"d":{"text":123,"k":1},"pad":"x"}`:          "",
		`{"seq":01,"d":{"text":"b","k":1},"pad":"x"}`:         "",
		`{"seq":1,"d":{"text":"\q","k":1},"pad":"x"}`:         "",
		`{"seq":1,"d":{"text":"b","k":1},"pad":"x"}}`:         "",
		`{"seq":1,"d":{"text":"b","k":1},"pad":"x"  } `:       "b",
		`{"seq":1,"d":{"text":"b","k":1},"pad":"x"  `:         "",
		`{"seq":`: "",
	} {
		if got := string(template.Match([]byte(data))); got != want {
			t.Errorf("%s: got %q, want %q", data, got, want)
		}
	}
}

func FuzzAgainstEncodingJSON(f *testing.F) {
	for _, seed := range []string{sample, `"\ud83d\u0041\ude00\ud83d"`, `[1,]`, `{"a":1,}`, `{"a" 1}`, `01`, "\"\t\"", `[}`, `1 2`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		if len(data) > 10_000 {
			t.Skip("encoding/json limits nesting")
		}
		root, err := new(Index).Parse(data)
		if valid := json.Valid(data); valid != (err == nil) {
			t.Fatalf("encoding/json says valid = %v, but got %v", valid, err)
		}
		var want string
		if utf8.Valid(data) && json.Unmarshal(data, &want) == nil && root.Text() != want {
			t.Fatalf("got %q, want %q", root.Text(), want)
		}
	})
}
