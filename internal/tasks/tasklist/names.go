package tasklist

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
)

// maxName keeps a file name, with every byte escaped, under the usual 255.
const maxName = 80

// DefaultName is the list of a command that is given none.
const DefaultName = "default"

// ChooseName returns the list that a command works on: the one given, else
// TODOSYNC_LIST, else the pi session's, else [DefaultName].
func ChooseName(given string, getenv func(string) string) string {
	return cmp.Or(text.Trim(given), text.Trim(getenv("TODOSYNC_LIST")), text.Trim(getenv("PI_SESSION_ID")), DefaultName)
}

func checkName(name string) error {
	if name == "" || len(name) > maxName || !utf8.ValidString(name) || text.Trim(text.Line(name)) != name {
		return problem.New("%q cannot be a list's name", text.Shorten(name, maxName)).Hint("use one line of at most %d bytes", maxName)
	}
	return nil
}

// fileName gives each name a file of its own, also where letter case is
// ignored, and never a path, a hidden file or a Windows device.
func fileName(name string) string {
	stem, _, _ := strings.Cut(name, ".")
	reserved := slices.Contains([]string{"", "con", "prn", "aux", "nul"}, stem) ||
		len(stem) == 4 && (stem[:3] == "com" || stem[:3] == "lpt") && stem[3] <= '9'
	var out []byte
	for i, c := range []byte(name) {
		plain := c >= 'a' && c <= 'z' || c >= '0' && c <= '9' || c == '-' || c == '_' || c == '.'
		if plain && (i > 0 || !reserved) {
			out = append(out, c)
		} else {
			out = fmt.Appendf(out, "%%%02X", c)
		}
	}
	return string(out) + ".json"
}

// NameOfFile returns the list that a file in the lists' directory holds, or "".
func NameOfFile(base string) string {
	name, err := url.PathUnescape(strings.TrimSuffix(base, ".json"))
	if err != nil || checkName(name) != nil || fileName(name) != base {
		return ""
	}
	return name
}
