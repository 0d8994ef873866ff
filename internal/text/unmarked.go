package text

import (
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding"
)

// This file holds all that todosync assumes about a file with no byte order mark.
// It is kept only because earlier versions read such files this way, and a file
// that is read differently would lose its todos. Add no guess to it.

// unmarkedEncoding knows UTF-16 by Markdown's or JSON's first two ASCII characters.
func unmarkedEncoding(head []byte) encoding.Encoding {
	switch {
	case len(head) < 4:
	case head[0] != 0 && head[1] == 0 && head[2] != 0 && head[3] == 0:
		return utf16LE
	case head[0] == 0 && head[1] != 0 && head[2] == 0 && head[3] != 0:
		return utf16BE
	}
	return utf8Bytes
}

// mostlyUTF8 keeps one stray byte from changing every accented word in a file.
func mostlyUTF8(data []byte) bool {
	if utf8.Valid(data) {
		return true
	}
	balance := 0
	for len(data) > 0 {
		r, size := utf8.DecodeRune(data)
		if size > 1 {
			balance++
		} else if r == utf8.RuneError {
			balance--
		}
		data = data[size:]
	}
	return balance >= 0
}

// BeginsAsUTF8 goes by the first character outside ASCII. It is for a file that
// was written as UTF-8 and may have had text appended in another encoding.
func BeginsAsUTF8(content string) bool {
	if utf8.ValidString(content) {
		return true
	}
	first := strings.IndexFunc(content, func(r rune) bool { return r >= utf8.RuneSelf })
	_, size := utf8.DecodeRuneInString(content[first:])
	return size > 1
}
