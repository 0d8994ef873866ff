package claude

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/transcript"
)

const (
	taskCreate = "TaskCreate"
	taskUpdate = "TaskUpdate"
	taskList   = "TaskList"
	taskGet    = "TaskGet"
)

func isTaskTool(tool string) bool {
	return tool == taskCreate || tool == taskUpdate || tool == taskList || tool == taskGet
}

// search returns the index of a task in r.Tasks, or where it belongs. Ids are ordered as numbers.
func (r *reader) search(id string) (int, bool) {
	return slices.BinarySearchFunc(r.Tasks, id, func(t transcript.Task, id string) int {
		return cmp.Or(cmp.Compare(len(t.ID), len(id)), cmp.Compare(t.ID, id))
	})
}

// task returns the task with an id. An unknown one is added if it has a
// subject; else the result is nil.
func (r *reader) task(id, subject string) *transcript.Task {
	i, found := r.search(id)
	if !found {
		if id == "" || subject == "" {
			return nil
		}
		r.Tasks = slices.Insert(r.Tasks, i, transcript.Task{ID: id, Subject: subject})
	}
	return &r.Tasks[i]
}

// lacksTasksBefore reports whether a call shows that the transcript lacks earlier tasks.
func (r *reader) lacksTasksBefore(pending transcript.ToolCall, result gjson.Result, said string) bool {
	id := taskID(pending, result, said)
	if _, found := r.search(id); found {
		return false
	}
	if n, err := strconv.Atoi(id); pending.Tool == taskCreate && err == nil && n > 1 {
		_, found := r.search(strconv.Itoa(n - 1))
		return !found
	}
	return pending.Tool == taskUpdate
}

func taskID(c transcript.ToolCall, result gjson.Result, said string) string {
	if c.Tool == taskCreate {
		return cmp.Or(transcript.IDOf(result.Get("task.id")), createdID(said))
	}
	input := c.Arguments()
	return cmp.Or(transcript.IDOf(result.Get("taskId")), transcript.IDOf(input.Get("taskId")), transcript.IDOf(input.Get("id")), transcript.IDOf(input.Get("task_id")))
}

// createdID returns n from "Task #n created successfully".
func createdID(said string) string {
	rest, isTask := strings.CutPrefix(said, "Task #")
	id, rest, _ := strings.Cut(rest, " ")
	if !isTask || !strings.HasPrefix(rest, "created") {
		return ""
	}
	return strings.Clone(id)
}

// applyTaskCall reports whether the call's shape is known. No result removes a
// task by leaving it out: Claude Code forgets finished tasks by itself.
func (r *reader) applyTaskCall(s *transcript.State, c transcript.ToolCall, result gjson.Result, said string) bool {
	input, id := c.Arguments(), taskID(c, result, said)
	changed := false
	switch c.Tool {
	case taskCreate:
		subject := cmp.Or(transcript.Str(result, "task.subject"), transcript.Str(input, "subject"))
		t := r.task(id, subject)
		if t == nil || subject == "" {
			return false
		}
		if t.Subject != subject {
			*t = transcript.Task{ID: id, Subject: subject}
		}
		s.NoteStatus(transcript.Completion{Task: id, Call: c.ID}, false) // a fork's ids begin again
		s.Foreign = slices.DeleteFunc(s.Foreign, func(other string) bool { return other == id })
		t.Description, t.ActiveForm = transcript.Str(input, "description"), transcript.Str(input, "activeForm")
		changed = true
	case taskUpdate:
		success := result.Get("success")
		if id == "" || !success.IsBool() && !strings.HasPrefix(said, "Updated task") {
			return false
		}
		if success.Type != gjson.False {
			changed = r.update(s, id, input, result)
			if status := input.Get("status").Str; status != "" {
				s.NoteStatus(transcript.Completion{Task: id, Call: c.ID}, status == "completed")
			}
		}
	case taskList:
		for listed := range transcript.Elements(result.Get("tasks")) {
			changed = r.update(s, transcript.IDOf(listed.Get("id")), listed, gjson.Result{}) || changed
		}
	case taskGet:
		changed = r.update(s, transcript.IDOf(result.Get("task.id")), result.Get("task"), gjson.Result{})
	}
	if changed {
		s.SetList(c, transcript.RawList{Tool: taskUpdate, Shape: transcript.ShapeTasks, Title: "subject"})
	}
	return isTaskTool(c.Tool)
}

func (r *reader) update(s *transcript.State, id string, fields, result gjson.Result) bool {
	_, isKnown := r.search(id)
	t := r.task(id, transcript.Str(fields, "subject"))
	if t == nil {
		return false
	}
	if !isKnown {
		s.Foreign = append(s.Foreign, id)
	}
	t.Subject = cmp.Or(transcript.Str(fields, "subject"), t.Subject)
	t.Status = cmp.Or(transcript.Str(result, "statusChange.to"), transcript.Str(fields, "status"), t.Status)
	for key, field := range map[string]*string{"description": &t.Description, "activeForm": &t.ActiveForm, "owner": &t.Owner} {
		if fields.Get(key).Type == gjson.String {
			*field = transcript.Str(fields, key)
		}
	}
	for _, blocker := range slices.Concat(transcript.IDsOf(fields.Get("addBlockedBy")), transcript.IDsOf(fields.Get("blockedBy"))) {
		blockBy(t, blocker)
	}
	for _, blocked := range slices.Concat(transcript.IDsOf(fields.Get("addBlocks")), transcript.IDsOf(fields.Get("blocks"))) {
		if other := r.task(blocked, ""); other != nil {
			blockBy(other, id)
		}
	}
	return true
}

func blockBy(t *transcript.Task, id string) {
	if !slices.Contains(t.BlockedBy, id) {
		t.BlockedBy = append(t.BlockedBy, id)
	}
}

// CompletionsIn returns the task that a hook's call has completed, if any.
func CompletionsIn(call transcript.Call) []transcript.Completion {
	var s transcript.State
	(&reader{}).ReadCall(&s, transcript.ToolCall{ID: call.ID, Tool: call.Tool, Input: string(call.Input)}, gjson.ParseBytes(call.Response))
	return s.Completions
}

// TaskOpenedBy returns the task to which a call gives an open status, or "". call may be nil.
func TaskOpenedBy(call *transcript.Call) string {
	if call == nil || call.Tool != taskUpdate {
		return ""
	}
	if status := gjson.GetBytes(call.Input, "status").Str; status != "pending" && status != "in_progress" {
		return ""
	}
	return transcript.IDOf(gjson.GetBytes(call.Input, "taskId"))
}

// encodeTasks fills in the list's JSON, which is left empty while tasks change.
func (r *reader) encodeTasks(s *transcript.State) {
	if s.List.Tool == taskUpdate {
		encoded, _ := json.Marshal(r.Tasks) // strings always encode
		s.List.JSON = string(encoded)
	}
}
