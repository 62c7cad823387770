package textfile

import (
	"io"
	"strings"
	"testing"
	"testing/iotest"
)

func TestReader(t *testing.T) {
	for _, c := range []struct {
		name, input, want string
		err               error
	}{
		{"empty", "", "", nil},
		{"UTF-8 keeps its mark and bad bytes", "\uFEFFa\xff", "\uFEFFa\xff", nil},
		{"one odd byte", "\xff", "\xff", nil},
		{"little-endian pair", "\xff\xfea\x00\x3d\xd8\x00\xde", "a😀", nil},
		{"big-endian", "\xfe\xff\x00a\x00\xe9", "aé", nil},
		{"big-endian without a mark", "\x00a\x00b", "ab", nil},
		{"lone surrogates", "\xff\xfe\x3d\xd8a\x00\x3d\xd8", "\uFFFDa\uFFFD", nil},
		{"odd length", "\xff\xfea\x00b", "a", errHalfCharacter},
		{"UTF-32", "\xff\xfe\x00\x00a\x00\x00\x00", "", errUTF32},
	} {
		for _, source := range []io.Reader{strings.NewReader(c.input), iotest.OneByteReader(strings.NewReader(c.input))} {
			if got, err := io.ReadAll(NewReader(source)); string(got) != c.want || err != c.err {
				t.Errorf("%s: got %q, %v; want %q, %v", c.name, got, err, c.want, c.err)
			}
		}
	}
}
