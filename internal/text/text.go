// Package text turns files as people save them into UTF-8, and makes users'
// text safe to show.
package text

import (
	"strings"
	"unicode"
)

// IsSpace reports whether JavaScript's trim removes r. pi and plannotator use
// that set, which unlike Go's has U+FEFF and lacks U+0085.
func IsSpace(r rune) bool {
	return r == '\uFEFF' || r != '\u0085' && unicode.IsSpace(r)
}

// Trim is JavaScript's String.prototype.trim.
func Trim(s string) string { return strings.TrimFunc(s, IsSpace) }

// WithLF turns CRLF and lone CR into LF.
func WithLF(s string) string {
	return strings.ReplaceAll(strings.ReplaceAll(s, "\r\n", "\n"), "\r", "\n")
}
