package main

import (
	"encoding/json"
	"errors"
	"maps"
	"strings"
	"unicode"

	"github.com/spf13/cobra"

	"github.com/todosync/todosync/internal/tasks/tasklist"
)

// A taskCall is what the flags of one action ask for.
type taskCall struct {
	tasklist.Call
	clearsBlockers bool
}

// addTaskFlag adds the flag that sets one field of a call. A field whose flag
// is not given stays nil, which differs from an empty value.
func addTaskFlag(cmd *cobra.Command, name string, call *taskCall) {
	flags := cmd.Flags()
	textFlag := func(field **string, usage string) {
		flags.Func(name, usage, func(value string) error { *field = &value; return nil })
	}
	idsFlag := func(field *[]int, usage string) {
		flags.Func(name, usage, func(value string) error { return appendIDs(field, value) })
	}
	switch name {
	case "subject":
		textFlag(&call.Subject, "the task's title, a short `TEXT`")
	case "description":
		textFlag(&call.Description, "`TEXT` that does not fit the subject")
	case "active-form":
		textFlag(&call.ActiveForm, "the `LABEL` to show while the task is in progress")
	case "note":
		textFlag(&call.Note, "`TEXT` that says why the task is dropped or left open")
	case "owner":
		textFlag(&call.Owner, "the `NAME` of whoever works on the task")
	case "metadata":
		flags.Func(name, "`KEY=VALUE`, or a JSON object to merge; the value null removes a key",
			func(value string) error { return mergeMetadata(&call.Fields, value) })
	case "blocked-by":
		if call.Action == tasklist.Create {
			idsFlag(&call.BlockedBy, "the `IDS` of tasks to do first, as in 1,2")
		} else {
			flags.Func(name, "add the blockers `IDS`; an empty value removes them all", func(value string) error {
				call.clearsBlockers = call.clearsBlockers || strings.TrimSpace(value) == ""
				return appendIDs(&call.AddBlockedBy, value)
			})
		}
	case "add-blocked-by":
		idsFlag(&call.AddBlockedBy, "add the blockers `IDS`, as in 1,2")
	case "remove-blocked-by":
		idsFlag(&call.RemoveBlockedBy, "remove the blockers `IDS`")
	case "include-deleted":
		flags.BoolVar(&call.IncludeDeleted, name, false, "show deleted tasks too")
	case "status":
		flags.StringVar((*string)(&call.Status), name, "", "a `STATUS`: pending, in_progress, completed or deleted")
		statuses := []string{string(tasklist.Pending), string(tasklist.InProgress), string(tasklist.Completed), string(tasklist.Deleted)}
		_ = cmd.RegisterFlagCompletionFunc(name, cobra.FixedCompletions(statuses, cobra.ShellCompDirectiveNoFileComp))
	}
}

func appendIDs(ids *[]int, value string) error {
	for word := range strings.FieldsFuncSeq(value, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		id, err := parseTaskID(word)
		if err != nil {
			return err
		}
		*ids = append(*ids, id)
	}
	return nil
}

func mergeMetadata(fields *tasklist.Fields, value string) error {
	added := map[string]json.RawMessage{}
	key, plain, isPair := strings.Cut(value, "=")
	switch isObject := strings.HasPrefix(strings.TrimSpace(value), "{"); {
	case isObject && json.Unmarshal([]byte(strings.ToValidUTF8(value, "\uFFFD")), &added) == nil:
	case !isObject && key != "" && plain == "null":
		added[key] = json.RawMessage(plain)
	case !isObject && isPair && key != "":
		added[key], _ = json.Marshal(plain)
	default:
		return errors.New(`want KEY=VALUE, or a JSON object such as {"size": 3}`)
	}
	if fields.Metadata == nil {
		fields.Metadata = map[string]json.RawMessage{}
	}
	maps.Copy(fields.Metadata, added)
	return nil
}
