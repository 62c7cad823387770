package render

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// keep returns as much of a description as the level of detail allows.
func (d Detail) keep(description string) string {
	description = strings.TrimSpace(strings.ReplaceAll(description, "\r\n", "\n"))
	switch d {
	case DetailBrief:
		return strings.Join(strings.Fields(firstSentence(description)), " ")
	case DetailSignatures:
		return ""
	}
	return description
}

// firstSentence ends at a blank line, or at a full stop that no lower-case word
// follows and that ends no abbreviation.
func firstSentence(text string) string {
	text, _, _ = strings.Cut(text, "\n\n")
	word := 0
	for i, r := range text {
		switch r {
		case ' ', '\n', '(':
			word = i + 1
		case '。', '！', '？':
			return text[:i+utf8.RuneLen(r)]
		case '.', '!', '?':
			rest := strings.TrimLeft(text[i+1:], " \n")
			next, _ := utf8.DecodeRuneInString(rest)
			if len(rest) < len(text[i+1:]) && !unicode.IsLower(next) && !isAbbreviation(text[word:i]) {
				return text[:i+1]
			}
		}
	}
	return text
}

func isAbbreviation(word string) bool {
	switch strings.ToLower(word) {
	case "vs", "ex", "eg", "approx", "incl", "mr", "mrs", "ms", "dr", "st":
		return true
	}
	return len(word) == 3 && word[1] == '.' && unicode.IsLetter(rune(word[2])) // e.g., i.e., U.S.
}
