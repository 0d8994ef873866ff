package tasklist

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
)

// MaxSize is the limit of a list's file.
const MaxSize = 16 << 20

// A file is what is stored of a list.
type file struct {
	Snapshot
	// Requests are the latest channel requests that changed the list. They are
	// saved with the change, so that no crash can let one be applied again.
	Requests []string `json:"requests,omitempty"`
}

// decodeFile refuses whatever it could not write back in full.
func decodeFile(data []byte, shown string) (file, error) {
	damaged := func(cause string) (file, error) {
		return file{}, problem.New("%s is damaged: %s", shown, cause).Hint("repair it, or move it away to start a new list; it was not changed")
	}
	decoded, err := text.Decode(data)
	if err != nil {
		return damaged(err.Error())
	}
	if version := gjson.Get(decoded.Text, "version"); version.Num > formatVersion {
		return file{}, problem.New("%s has format version %v, which is newer than this todosync reads (%d)", shown, version.Num, formatVersion).
			Hint("upgrade todosync; the file was not changed")
	}
	if text.Trim(decoded.Text) == "" {
		return damaged("it is empty")
	}
	var f file
	var syntax *json.SyntaxError
	source := []byte(decoded.Text)
	if !json.Valid(source) && errors.As(json.Unmarshal(source, &struct{}{}), &syntax) {
		line := 1 + strings.Count(text.WithLF(decoded.Text[:max(syntax.Offset-1, 0)]), "\n")
		return damaged(fmt.Sprintf("line %d: %v", line, syntax))
	}
	if err := decodeStrictly(source, &f); err != nil {
		return damaged(explain(err))
	}
	if err := f.validate(); err != nil {
		return damaged(err.Error())
	}
	top := gjson.Parse(decoded.Text)
	for _, object := range append(top.Get("tasks").Array(), top) {
		if key := repeatedKey(object); key != "" {
			return damaged(fmt.Sprintf("%q is there twice in one object", key))
		}
	}
	return f, nil
}

// repeatedKey returns a key that an object has twice, as after a careless merge, or "".
// A decoder would silently drop one of the two values.
func repeatedKey(object gjson.Result) (repeated string) {
	var keys []string
	object.ForEach(func(key, _ gjson.Result) bool {
		if slices.Contains(keys, key.Str) {
			repeated = key.Str
		}
		keys = append(keys, key.Str)
		return repeated == ""
	})
	return repeated
}

func (f file) encode() ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(f); err != nil {
		return nil, err
	}
	if out.Len() > MaxSize {
		return nil, problem.New("the list would be over the limit of %d MiB", MaxSize>>20).Hint("shorten the text, clear the list, or use another")
	}
	return out.Bytes(), nil
}

// ParseSnapshot decodes a snapshot or a result that a transcript has kept.
func ParseSnapshot(data []byte) (Snapshot, error) {
	var s Snapshot
	err := json.Unmarshal(data, &s)
	if err == nil {
		err = s.validate()
	}
	if err != nil {
		return Snapshot{}, problem.New("cannot read the list's snapshot: %s", explain(err)).Hint("if a newer todosync wrote it, upgrade")
	}
	return s, nil
}
