package jsonindex

// An Extent finds the end of an object or array that arrives in pieces, by its
// brackets and quotes alone. The zero value is ready.
type Extent struct {
	depth             int
	inString, escaped bool
}

// Scan reads the next piece. It returns the offset after the closing bracket, or -1 if that is yet to come.
func (e *Extent) Scan(piece []byte) int {
	for i := 0; i < len(piece); i++ {
		if e.escaped {
			e.escaped = false
			continue
		}
		if e.inString {
			if i = plainEnd(piece, i); i < len(piece) {
				e.inString, e.escaped = piece[i] != '"', piece[i] == '\\'
			}
			continue
		}
		switch piece[i] {
		case '"':
			e.inString = true
		case '{', '[':
			e.depth++
		case '}', ']':
			if e.depth--; e.depth <= 0 {
				return i + 1
			}
		}
	}
	return -1
}
