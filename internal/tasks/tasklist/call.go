package tasklist

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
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
	if len(bytes.TrimSpace(data)) == 0 {
		return Call{}, nil
	}
	var in arguments
	if err := decodeStrictly(data, &in); err != nil {
		return Call{}, reject("use the fields in the tool's schema", "the arguments are wrong: %s", explain(err))
	}
	return in.call(), nil
}

// arguments are a [Call] as models write it.
type arguments struct {
	Call
	ID              *looseID  `json:"id"`
	BlockedBy       []looseID `json:"blockedBy"`
	AddBlockedBy    []looseID `json:"addBlockedBy"`
	RemoveBlockedBy []looseID `json:"removeBlockedBy"`
	Tasks           []struct {
		Fields
		BlockedBy []looseID `json:"blockedBy"`
		Status    Status    `json:"status"`
	} `json:"tasks"`
	// Gemini CLI adds this field to every tool's schema for its own scheduler, and passes it on.
	WaitForPrevious any `json:"wait_for_previous"`
}

func (in arguments) call() Call {
	call := in.Call
	call.ID, call.BlockedBy = (*int)(in.ID), ints(in.BlockedBy)
	call.AddBlockedBy, call.RemoveBlockedBy = ints(in.AddBlockedBy), ints(in.RemoveBlockedBy)
	if call.Action != Create {
		return call
	}
	for _, t := range in.Tasks {
		t.Fields.BlockedBy = ints(t.BlockedBy)
		call.Tasks = append(call.Tasks, t.Fields)
		if t.Status != "" && t.Status != Pending {
			call.Status = t.Status // to be ignored, and reported, as in a single create
		}
	}
	// Some models fill in every field, and leave empty the form that they do not mean.
	if in.Tasks != nil && call.isEmpty() {
		call.Fields, call.Tasks = Fields{}, append([]Fields{}, call.Tasks...)
	}
	return call
}

func (f Fields) isEmpty() bool {
	var task Task
	f.copyTo(&task)
	return task.equal(Task{}) && len(f.BlockedBy) == 0
}

// A looseID may be written 1.0, which JSON Schema counts as an integer.
type looseID int

func (id *looseID) UnmarshalJSON(data []byte) error {
	if n, err := strconv.ParseFloat(string(data), 64); err == nil && n == math.Trunc(n) && math.Abs(n) <= maxID {
		*id = looseID(n)
		return nil
	}
	return json.Unmarshal(data, (*int)(id))
}

func ints(ids []looseID) (out []int) {
	for _, id := range ids {
		out = append(out, int(id))
	}
	return out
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
	found := text.Shorten(mistyped.Value, 40)
	switch {
	case mistyped.Type.Kind() == reflect.Slice:
	case field == "tasks":
		return `each entry of "tasks" must be an object with a "subject", found ` + found
	case strings.HasSuffix(strings.ToLower(field), "blockedby"):
		want = "an array of whole numbers"
	}
	return fmt.Sprintf("%q takes %s, found %s", field, want, found)
}

func reject(hint, format string, args ...any) error {
	return problem.New(format, args...).Hint("%s", hint)
}
