package transcript

import (
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// An entry is the JSON object on one line.
type entry struct {
	gjson.Result
	start  int64 // its offset in the input
	undone spans // for an entry that holds several messages
}

// str returns the string at path, or "". It may be kept.
func str(v gjson.Result, path string) string { return keepable(v.Get(path).Str) }

// keepable returns a copy of s that does not pin its line in memory, and that
// survives a checkpoint unchanged.
func keepable(s string) string { return strings.Clone(strings.ToValidUTF8(s, "\uFFFD")) }

// firstStr returns the first string at any of the paths that is not empty.
func firstStr(v gjson.Result, paths ...string) string {
	for _, path := range paths {
		if s := str(v, path); s != "" {
			return s
		}
	}
	return ""
}

// idOf returns an id that may be written as a string or as a number.
func idOf(v gjson.Result) string {
	if v.Type == gjson.Number {
		return strconv.FormatFloat(v.Num, 'f', -1, 64)
	}
	return keepable(v.Str)
}

func idsOf(array gjson.Result) []string {
	var ids []string
	for id := range elements(array) {
		ids = append(ids, idOf(id))
	}
	return ids
}

// elements yields the members of an array, and nothing for any other value.
func elements(array gjson.Result) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		if array.IsArray() {
			array.ForEach(func(_, member gjson.Result) bool { return yield(member) })
		}
	}
}

// textOf returns what a message says aloud, given its content: a string or an
// array of blocks. Thinking, calls and results are left out.
func textOf(content gjson.Result) string {
	if content.Type == gjson.String {
		return content.Str
	}
	var texts []string
	for block := range elements(content) {
		switch block.Get("type").Str {
		case "text", "input_text", "output_text", "":
			if text := block.Get("text"); text.Type == gjson.String && !block.Get("thought").Bool() {
				texts = append(texts, text.Str)
			}
		}
	}
	return strings.Join(texts, "\n")
}

// messageName tells an entry from its neighbours, also when it has no id.
func messageName(id string, e entry) string {
	if id == "" {
		return strconv.FormatInt(e.start, 10)
	}
	return id
}

// timeOf returns the latest that a record's timestamp can mean, or zero.
func timeOf(v gjson.Result) time.Time {
	stamp := v.Get("timestamp").Str
	at, err := time.Parse(time.RFC3339, stamp)
	if err != nil || at.Unix() <= 0 || at.Year() >= 9999 {
		return time.Time{}
	}
	if !strings.Contains(stamp, ".") {
		at = at.Add(time.Second - time.Millisecond)
	}
	return at.UTC()
}
