package transcript

import (
	"iter"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/marker"
)

// An Entry is the JSON object on one line.
type Entry struct {
	gjson.Result
	Start  int64 // its offset in the input
	Undone Spans // for an entry that holds several messages
}

// Str returns the string at path, or "". The result is a copy, which a [State] may hold.
func Str(v gjson.Result, path string) string { return keepable(v.Get(path).Str) }

// keepable returns a copy of s that does not pin its line in memory, and that
// survives a checkpoint unchanged.
func keepable(s string) string { return strings.Clone(strings.ToValidUTF8(s, "\uFFFD")) }

// FirstStr returns the first string at any of the paths that is not empty.
func FirstStr(v gjson.Result, paths ...string) string {
	for _, path := range paths {
		if s := Str(v, path); s != "" {
			return s
		}
	}
	return ""
}

// IDOf returns an id that may be written as a string or as a number.
func IDOf(v gjson.Result) string {
	if v.Type == gjson.Number {
		return strconv.FormatFloat(v.Num, 'f', -1, 64)
	}
	return keepable(v.Str)
}

// IDsOf returns the ids in an array.
func IDsOf(array gjson.Result) []string {
	var ids []string
	for id := range Elements(array) {
		ids = append(ids, IDOf(id))
	}
	return ids
}

// Elements yields the members of an array, and nothing for any other value.
func Elements(array gjson.Result) iter.Seq[gjson.Result] {
	return func(yield func(gjson.Result) bool) {
		if array.IsArray() {
			array.ForEach(func(_, member gjson.Result) bool { return yield(member) })
		}
	}
}

// TextOf returns the visible text of a message, given its content: a string or an
// array of blocks. Thinking, calls and results are left out.
func TextOf(content gjson.Result) string {
	texts := make([]string, 0, 4)
	for text := range textBlocks(content) {
		kept, _ := splitCutText(text)
		texts = append(texts, kept)
	}
	return strings.Join(texts, "\n")
}

// MarkersIn returns the markers in a message's visible text. Unlike the result
// of TextOf, they include those in the part that was cut from a long text.
func MarkersIn(content gjson.Result) (found []marker.Marker) {
	texts := make([]string, 0, 4)
	for text := range textBlocks(content) {
		if _, markers := splitCutText(text); markers == nil {
			texts = append(texts, text)
		} else {
			found = append(append(found, marker.Find(strings.Join(texts, "\n"))...), markers...)
			texts = texts[:0]
		}
	}
	if found == nil {
		return marker.Find(strings.Join(texts, "\n"))
	}
	return append(found, marker.Find(strings.Join(texts, "\n"))...)
}

func textBlocks(content gjson.Result) iter.Seq[string] {
	return func(yield func(string) bool) {
		if content.Type == gjson.String {
			yield(content.Str)
		}
		for block := range Elements(content) {
			switch block.Get("type").Str {
			case "text", "input_text", "output_text", "":
				if text := block.Get("text"); text.Type == gjson.String && !block.Get("thought").Bool() && !yield(text.Str) {
					return
				}
			}
		}
	}
}

// MessageName returns id, or if that is empty, the entry's offset as a name for it.
func MessageName(id string, e Entry) string {
	if id == "" {
		return strconv.FormatInt(e.Start, 10)
	}
	return id
}

// TimeOf returns the time in a value that is a date or Unix milliseconds, or zero.
func TimeOf(stamp gjson.Result) time.Time {
	var at time.Time
	if stamp.Type == gjson.Number {
		at = time.UnixMilli(stamp.Int())
	} else if stamp.Str != "" {
		at, _ = time.Parse(time.RFC3339, stamp.Str)
	}
	if at.Unix() <= 0 || at.Year() >= 9999 {
		return time.Time{}
	}
	return at.UTC()
}

// Time returns the entry's own timestamp, or zero.
func (e Entry) Time() time.Time { return TimeOf(e.Get("timestamp")) }
