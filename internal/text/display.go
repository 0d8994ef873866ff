package text

import (
	"fmt"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"
)

// Line makes s one line that a terminal only displays: line breaks and tabs
// become spaces, and other control characters become U+FFFD.
func Line(s string) string {
	if isPrintableASCII(s) {
		return s
	}
	return strings.Map(harmless, s)
}

// Lines is like [Line] but keeps tabs, and keeps line breaks as LF.
func Lines(s string) string {
	if isPrintableASCII(s) {
		return s
	}
	return strings.Map(func(r rune) rune {
		if r == '\n' || r == '\t' {
			return r
		}
		return harmless(r)
	}, WithLF(s))
}

func harmless(r rune) rune {
	switch {
	case r == '\t', r == '\n', r == '\r', r == '\u2028', r == '\u2029':
		return ' '
	case unicode.IsControl(r), reordersText(r):
		return utf8.RuneError
	}
	return r
}

// reordersText is true for the bidirectional overrides and isolates, which can
// make the rest of a line read as something else.
func reordersText(r rune) bool {
	return r >= '\u202A' && r <= '\u202E' || r >= '\u2066' && r <= '\u2069'
}

func isPrintableASCII(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' {
			return false
		}
	}
	return true
}

// Shorten cuts s to at most limit characters, the last of them an ellipsis.
func Shorten(s string, limit int) string {
	if len(s) <= limit {
		return s
	}
	count, previous := 0, 0
	for i := range s {
		count++
		if count > limit {
			return s[:previous] + "…"
		}
		previous = i
	}
	return s
}

// ShellWord quotes s, if it needs it, as one word of a POSIX shell command.
func ShellWord(s string) string {
	special := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_-./:@%+,", r)
	}
	if s != "" && !strings.ContainsFunc(s, special) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// ShellArgument is [ShellWord] for a command's last argument, which must not pass for a flag.
func ShellArgument(s string) string {
	if strings.HasPrefix(s, "-") {
		return "-- " + ShellWord(s)
	}
	return ShellWord(s)
}

// Age gives a duration in its largest whole unit, as in "5m" or "3d".
func Age(d time.Duration) string {
	switch d = max(d, 0); {
	case d < time.Minute:
		return fmt.Sprintf("%ds", d/time.Second)
	case d < time.Hour:
		return fmt.Sprintf("%dm", d/time.Minute)
	case d < 48*time.Hour:
		return fmt.Sprintf("%dh", d/time.Hour)
	}
	return fmt.Sprintf("%dd", d/(24*time.Hour))
}
