package transcript

import (
	"net/url"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	maxMentions   = 16  // in one prompt
	maxPathLength = 512 // bytes
)

// MentionedPaths returns the first 16 paths of Markdown files that a prompt
// names, without repeats. They need not exist. Where the start of a path is in
// doubt, as in a quoted phrase or next to text without spaces, both readings
// are given, the longer first.
func MentionedPaths(prompt string) []string {
	var paths []string
	add := func(path string) {
		path = strings.TrimPrefix(path, "@")
		stem := path[:max(0, strings.LastIndexByte(path, '.'))]
		isFile := stem != "" && !strings.HasSuffix(stem, "/") && !strings.HasSuffix(stem, "*") && !strings.Contains(path, "://")
		if isFile && len(paths) < maxMentions && !slices.Contains(paths, path) {
			paths = append(paths, keepable(path))
		}
	}
	// The search for a path's start stops at the end of the previous path, so the time is linear.
	for from := 0; len(paths) < maxMentions; {
		end := extensionEnd(prompt, from)
		if end < 0 {
			break
		}
		floor := max(from, end-maxPathLength)
		before, isCut := prompt[floor:end], floor > from
		if quoted := quotedPath(before, prompt[end:]); quoted != "" {
			add(quoted)
		}
		if start := wordStart(before); start > 0 || !isCut {
			word := plainPath(before[start:], strings.HasSuffix(before[:start], "]("))
			add(word)
			add(afterUnspacedText(word))
		}
		from = end
	}
	return paths
}

// extensionEnd returns the offset after the next Markdown extension that ends a word, or -1.
func extensionEnd(text string, from int) int {
	for {
		dot := strings.IndexByte(text[from:], '.')
		if dot < 0 {
			return -1
		}
		from += dot + 1
		for _, extension := range [...]string{"md", "mdx", "markdown"} {
			end := from + len(extension)
			if end <= len(text) && text[from]|0x20 == 'm' && strings.EqualFold(text[from:end], extension) && endsPath(text[end:]) {
				return end
			}
		}
	}
}

// endsPath reports whether rest follows a path, and is not more of it as ".bak" is.
func endsPath(rest string) bool {
	if strings.HasPrefix(rest, "/") {
		return false
	}
	if rest != "" && strings.IndexByte(".-_", rest[0]) >= 0 {
		rest = rest[1:]
	}
	next, _ := utf8.DecodeRuneInString(rest)
	return isUnspaced(next) || !unicode.IsLetter(next) && !unicode.IsDigit(next)
}

// isUnspaced is true for the scripts whose text may touch a path without a space.
func isUnspaced(r rune) bool {
	return r >= utf8.RuneSelf && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai))
}

// wordStart returns the offset at which the last word of text begins.
func wordStart(text string) int {
	for end := len(text); end > 0; {
		r, size := utf8.DecodeLastRuneInString(text[:end])
		isEscapedSpace := r == ' ' && strings.HasSuffix(text[:end-size], `\`)
		isSeparator := unicode.IsSpace(r) || strings.ContainsRune("\"'`()[]{}<>,;=|", r) || r >= utf8.RuneSelf && unicode.IsPunct(r)
		if isSeparator && !isEscapedSpace {
			return end
		}
		end -= size
	}
	return 0
}

// plainPath takes emphasis, a label such as "plan:" and escapes off a word.
func plainPath(word string, inLink bool) string {
	word, isURL := strings.CutPrefix(strings.TrimLeft(word, "*"), "file://")
	if unescaped, err := url.PathUnescape(word); err == nil && (inLink || isURL) {
		word = unescaped
	}
	if colon := strings.IndexByte(word, ':'); colon > 1 && !strings.Contains(word, "://") { // one letter is a drive
		word = word[colon+1:]
	}
	if before, after, found := strings.Cut(word, "@"); found && !strings.ContainsAny(before, `/\`) {
		word = after
	}
	return strings.ReplaceAll(word, `\ `, " ")
}

// afterUnspacedText returns word without the unspaced text that it begins with,
// if a path in another script follows that text.
func afterUnspacedText(word string) string {
	first := word
	if slash := strings.IndexAny(word, `/\`); slash >= 0 {
		first = word[:slash]
	}
	last := strings.LastIndexFunc(first, isUnspaced)
	if last < 0 {
		return word
	}
	_, size := utf8.DecodeRuneInString(word[last:])
	return word[last+size:]
}

// quotedPath returns the path that before ends with, if it has a space and
// stands in quotes, or "".
func quotedPath(before, after string) string {
	closing, _ := utf8.DecodeRuneInString(strings.TrimLeft(after[:min(len(after), 16)], ":#L-0123456789"))
	for _, pair := range [...][2]rune{{'"', '"'}, {'\'', '\''}, {'`', '`'}, {'<', '>'}, {'“', '”'}, {'‘', '’'}, {'「', '」'}} {
		if closing != pair[1] {
			continue
		}
		if opening := strings.LastIndex(before, string(pair[0])); opening >= 0 {
			path := before[opening+utf8.RuneLen(pair[0]):]
			if strings.Contains(path, " ") && !strings.ContainsAny(path, "\r\n") && path[0] != ' ' {
				return path
			}
		}
	}
	return ""
}
