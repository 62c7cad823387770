package toolcall

import (
	"math/rand/v2"
	"unsafe"
)

const (
	newIDPrefix = "call_"
	newIDLength = len(newIDPrefix) + 20
)

// randomID makes the default id inside the record, which saves an allocation.
// The bytes never change afterwards, so the string may share them.
func (r *callRecord) randomID() string {
	const letters = "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ"
	id := append(r.newID[:0], newIDPrefix...)
	for len(id) < newIDLength {
		for n, i := rand.Uint64(), 0; i < 10; n, i = n/uint64(len(letters)), i+1 {
			id = append(id, letters[n%uint64(len(letters))])
		}
	}
	return unsafe.String(&id[0], len(id))
}
