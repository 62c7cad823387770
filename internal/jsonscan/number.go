package jsonscan

import (
	"bytes"
	"strconv"

	"github.com/toolcall/toolcall/internal/scan"
)

// A Number is a decimal number, taken apart but never converted.
type Number struct {
	negative        bool
	whole, fraction []byte
	exponent        []byte // from its "e"
	// Strict says that the spelling is JSON's, unlike 007, +5 or .5.
	Strict bool
}

// ParseNumber reads a number that is all of text.
func ParseNumber(text []byte) (n Number, ok bool) {
	n.Strict = true
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		n.negative = text[0] == '-'
		n.Strict, text = n.negative, text[1:]
	}
	n.whole, text = digits(text)
	if len(n.whole) == 0 || len(n.whole) > 1 && n.whole[0] == '0' {
		n.Strict = false
	}
	if len(text) > 0 && text[0] == '.' {
		n.fraction, text = digits(text[1:])
		n.Strict = n.Strict && len(n.fraction) > 0
	}
	if len(text) > 0 {
		power := text[1:]
		if len(power) > 0 && (power[0] == '-' || power[0] == '+') {
			power = power[1:]
		}
		if scan.Lower(text[0]) != 'e' || len(power) == 0 || !scan.Digit.All(power) {
			return n, false
		}
		n.exponent = text
	}
	return n, len(n.whole)+len(n.fraction) > 0
}

func digits(text []byte) (run, rest []byte) {
	n := scan.Digit.Run(text)
	return text[:n], text[n:]
}

// Plain reports whether the number has neither fraction nor exponent.
func (n *Number) Plain() bool { return len(n.fraction)+len(n.exponent) == 0 }

// Append appends the number in JSON's spelling.
func (n *Number) Append(dst []byte) []byte {
	if n.negative {
		dst = append(dst, '-')
	}
	whole := bytes.TrimLeft(n.whole, "0")
	if len(whole) == 0 {
		dst = append(dst, '0')
	}
	dst = append(dst, whole...)
	if len(n.fraction) > 0 {
		dst = append(append(dst, '.'), n.fraction...)
	}
	return append(dst, n.exponent...)
}

// maxExponent keeps a short number from becoming a huge integer.
const maxExponent = 64

// AppendInteger appends the number as plain digits, if it is a whole number.
func (n *Number) AppendInteger(dst []byte) ([]byte, bool) {
	shift := 0
	if len(n.exponent) > 0 {
		var err error
		if shift, err = strconv.Atoi(string(n.exponent[1:])); err != nil || shift > maxExponent || shift < -maxExponent {
			return dst, false
		}
	}
	if n.negative {
		dst = append(dst, '-')
	}
	start := len(dst)
	dst = append(append(dst, n.whole...), n.fraction...)
	point := max(start+len(n.whole)+shift, start)
	for len(dst) < point {
		dst = append(dst, '0')
	}
	if len(bytes.TrimLeft(dst[point:], "0")) > 0 {
		return dst, false
	}
	significant := bytes.TrimLeft(dst[start:point], "0")
	if len(significant) == 0 {
		return append(dst[:start], '0'), true
	}
	return append(dst[:start], significant...), true
}
