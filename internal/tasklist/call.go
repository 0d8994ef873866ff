package tasklist

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
)

// Action is what a call does.
type Action string

// The actions. A call cannot ask for Restore: only [Snapshot.Restore] does it.
const (
	Create  Action = "create"
	Update  Action = "update"
	Delete  Action = "delete"
	Clear   Action = "clear"
	List    Action = "list"
	Get     Action = "get"
	Restore Action = "restore"
)

// Writes reports whether the action can change a list.
func (a Action) Writes() bool { return a != List && a != Get }

// A Call is the tool's arguments. A nil field was not given.
type Call struct {
	Action Action `json:"action"`
	ID     *int   `json:"id,omitempty"`
	Fields
	Status          Status   `json:"status,omitempty"`
	AddBlockedBy    []int    `json:"addBlockedBy,omitempty"`
	RemoveBlockedBy []int    `json:"removeBlockedBy,omitempty"`
	Tasks           []Fields `json:"tasks,omitzero"`
	IncludeDeleted  bool     `json:"includeDeleted,omitempty"`
}

// Fields are what a new task is made from.
type Fields struct {
	Subject     *string                    `json:"subject,omitempty"`
	Description *string                    `json:"description,omitempty"`
	ActiveForm  *string                    `json:"activeForm,omitempty"`
	Note        *string                    `json:"note,omitempty"`
	Owner       *string                    `json:"owner,omitempty"`
	BlockedBy   []int                      `json:"blockedBy,omitempty"`
	Metadata    map[string]json.RawMessage `json:"metadata,omitempty"`
}

// ParseCall decodes a tool's arguments. Unlike json.Unmarshal it rejects a field
// that does not exist, which the caller would believe saved, and words its
// errors for the model.
func ParseCall(data []byte) (Call, error) {
	// A status beside a new task is ignored in a batch, as it is in a single create.
	var in struct {
		Call
		Tasks []struct {
			Fields
			Status Status `json:"status"`
		} `json:"tasks"`
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return Call{}, nil
	}
	if err := decodeStrictly(data, &in); err != nil {
		return Call{}, reject("use the fields in the tool's schema", "the arguments are wrong: %s", explain(err))
	}
	if in.Tasks != nil {
		in.Call.Tasks = make([]Fields, len(in.Tasks))
	}
	for i, t := range in.Tasks {
		in.Call.Tasks[i] = t.Fields
	}
	return in.Call, nil
}

func decodeStrictly(data []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

// explain words a decoding error without Go's types.
func explain(err error) string {
	var mistyped *json.UnmarshalTypeError
	if !errors.As(err, &mistyped) {
		return text.Shorten(strings.TrimPrefix(err.Error(), "json: "), 120)
	}
	want := "an object"
	switch mistyped.Type.Kind() {
	case reflect.Int:
		want = "a whole number"
	case reflect.String:
		want = "a string"
	case reflect.Bool:
		want = "true or false"
	case reflect.Slice:
		want = "an array"
	}
	if mistyped.Field == "" {
		return "expected one JSON object, found " + mistyped.Value
	}
	field := mistyped.Field[strings.LastIndex(mistyped.Field, ".")+1:]
	return fmt.Sprintf("%q takes %s, found %s", field, want, text.Shorten(mistyped.Value, 40))
}

type rejection struct{ error }

func (r rejection) Unwrap() error { return r.error }

func reject(hint, format string, args ...any) error {
	return rejection{problem.New(format, args...).Hint("%s", hint)}
}

// IsRejection reports whether err says that a call broke the rules, rather than
// that the list could not be read or written.
func IsRejection(err error) bool { return errors.As(err, &rejection{}) }
