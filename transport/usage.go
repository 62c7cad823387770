package transport

import (
	"bytes"
	"strconv"

	"github.com/toolcall/toolcall/internal/jsonedit"
	"github.com/toolcall/toolcall/internal/jsonindex"
)

// A tally sums the usage of the attempts at one response, whatever its fields are called.
type tally struct {
	earlier []byte // the sum of the attempts that are over
	latest  []byte // the running totals of this one
}

// note takes totals for this attempt. Fields that it lacks keep their values.
func (t *tally) note(usage jsonindex.Value) {
	if usage.Kind() == jsonindex.Object {
		t.latest = bytes.Clone(merge(jsonedit.Parse(t.latest), usage, false, maxUsageDepth))
	}
}

// replace is a cheaper note, for totals that are whole and may come with every chunk.
func (t *tally) replace(usage jsonindex.Value) {
	if usage.Kind() == jsonindex.Object {
		t.latest = append(t.latest[:0], usage.Raw()...)
	}
}

func (t *tally) nextAttempt() { t.earlier, t.latest = t.total(), nil }

// total returns nil if no attempt gave its usage.
func (t *tally) total() []byte {
	return merge(jsonedit.Parse(t.earlier), jsonedit.Parse(t.latest), true, maxUsageDepth)
}

// Past these, which no provider comes near, the later value stands.
const maxUsageDepth, maxUsageFields = 4, 64

func merge(earlier, later jsonindex.Value, add bool, depth int) []byte {
	switch kind := later.Kind(); {
	case kind == jsonindex.Null:
		return earlier.Raw()
	case kind != earlier.Kind():
	case kind == jsonindex.Number && add:
		a, errA := strconv.ParseFloat(string(earlier.Raw()), 64)
		b, errB := strconv.ParseFloat(string(later.Raw()), 64)
		if errA == nil && errB == nil && max(a, b, -a, -b) < 1<<52 {
			return strconv.AppendFloat(nil, a+b, 'f', -1, 64)
		}
	case kind == jsonindex.Object && depth > 0:
		var changes []jsonedit.Change
		for i, field := range earlier.All() {
			if i == maxUsageFields {
				break
			}
			key := string(field.Key())
			changes = append(changes, set(key, merge(field, later.Get(key), add, depth-1)))
		}
		return jsonedit.Edit(later, changes...)
	}
	return later.Raw()
}
