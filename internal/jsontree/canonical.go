package jsontree

import (
	"slices"
	"strconv"
	"strings"
)

// Canonical returns text that two values share exactly if they are equal:
// numbers by decimal value, strings by their text, objects in any key order.
func (v *Value) Canonical() string {
	return string(v.appendCanonical(nil))
}

func (v *Value) appendCanonical(out []byte) []byte {
	switch v.Kind() {
	case Number:
		return appendDecimal(out, v.Raw)
	case String:
		return strconv.AppendQuote(out, v.Text())
	case Array, Object:
		children := slices.Clone(v.children)
		slices.SortStableFunc(children, func(a, b *Value) int { return strings.Compare(a.Key, b.Key) })
		out = append(out, v.Raw[0])
		for _, child := range children {
			out = strconv.AppendQuote(out, child.Key)
			out = child.appendCanonical(out)
		}
		return append(out, v.Raw[len(v.Raw)-1])
	}
	return append(out, v.Raw...)
}

// appendDecimal writes a number as its significant digits and a power of ten.
func appendDecimal(out []byte, number string) []byte {
	mantissa, exponent, _ := strings.Cut(strings.ToLower(number), "e")
	unsigned, negative := strings.CutPrefix(mantissa, "-")
	whole, fraction, _ := strings.Cut(unsigned, ".")
	digits := strings.TrimLeft(whole+fraction, "0")
	significant := strings.TrimRight(digits, "0")
	if significant == "" {
		return append(out, '0')
	}
	power, err := strconv.ParseInt(exponent, 10, 62)
	if exponent != "" && err != nil {
		// A number with so vast an exponent equals only its own spelling.
		return append(out, number...)
	}
	if negative {
		out = append(out, '-')
	}
	out = append(append(out, significant...), 'e')
	return strconv.AppendInt(out, power+int64(len(digits)-len(significant)-len(fraction)), 10)
}
