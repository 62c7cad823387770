package args

import (
	"hash/maphash"
	"slices"
)

// A KeyTable numbers pairs of a parent and a key, in the order they are added.
// Unlike a map, it allocates nothing once it is warm.
type KeyTable struct {
	entries []keyEntry
	text    []byte
	slots   []int32 // entry numbers plus one; unused while a search is short
	seed    maphash.Seed
}

type keyEntry struct{ parent, start, end int32 }

const shortSearch = 8

// Reset empties the table.
func (t *KeyTable) Reset() {
	t.entries, t.text, t.slots = t.entries[:0], t.text[:0], t.slots[:0]
}

// Key returns the key of an entry.
func (t *KeyTable) Key(id int) []byte {
	return t.text[t.entries[id].start:t.entries[id].end]
}

// Find returns the number of a pair, or -1.
func (t *KeyTable) Find(parent int, key []byte) int {
	if len(t.slots) > 0 {
		return int(*t.slot(parent, key)) - 1
	}
	for id := range t.entries {
		if t.is(id, parent, key) {
			return id
		}
	}
	return -1
}

// Add numbers a pair that is not in the table.
func (t *KeyTable) Add(parent int, key []byte) int {
	id, start := len(t.entries), len(t.text)
	t.text = append(t.text, key...)
	t.entries = append(t.entries, keyEntry{int32(parent), int32(start), int32(len(t.text))})
	switch {
	case id < shortSearch:
	case 2*id >= len(t.slots):
		t.rehash(max(4*len(t.slots), 8*shortSearch))
	default:
		*t.slot(parent, key) = int32(id + 1)
	}
	return id
}

func (t *KeyTable) is(id, parent int, key []byte) bool {
	return int(t.entries[id].parent) == parent && string(t.Key(id)) == string(key)
}

// slot returns the slot that holds the pair, or the free one that would.
func (t *KeyTable) slot(parent int, key []byte) *int32 {
	mask := uint64(len(t.slots) - 1)
	for i := maphash.Bytes(t.seed, key) + uint64(parent)*0x9E3779B97F4A7C15; ; i++ {
		if slot := &t.slots[i&mask]; *slot == 0 || t.is(int(*slot)-1, parent, key) {
			return slot
		}
	}
}

func (t *KeyTable) rehash(size int) {
	if t.seed == (maphash.Seed{}) {
		t.seed = maphash.MakeSeed()
	}
	t.slots = slices.Grow(t.slots[:0], size)[:size]
	clear(t.slots)
	for id, e := range t.entries {
		*t.slot(int(e.parent), t.Key(id)) = int32(id + 1)
	}
}
