package transcript

import (
	"cmp"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"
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

// claudeState is the list that Claude Code's Task tools build up, by id.
type claudeState struct {
	Tasks []task `json:",omitempty"`
}

// search orders ids as numbers.
func (c *claudeState) search(id string) (int, bool) {
	return slices.BinarySearchFunc(c.Tasks, id, func(t task, id string) int {
		return cmp.Or(cmp.Compare(len(t.ID), len(id)), cmp.Compare(t.ID, id))
	})
}

// task returns the task with an id. An unknown one is added if it has a
// subject; else the result is nil.
func (c *claudeState) task(id, subject string) *task {
	i, found := c.search(id)
	if !found {
		if id == "" || subject == "" {
			return nil
		}
		c.Tasks = slices.Insert(c.Tasks, i, task{ID: id, Subject: subject})
	}
	return &c.Tasks[i]
}

// lacksTasksBefore reports whether a call shows that earlier ones are missing.
func (c *claudeState) lacksTasksBefore(pending call, result gjson.Result, said string) bool {
	id := taskID(pending, result, said)
	if _, found := c.search(id); found {
		return false
	}
	if n, err := strconv.Atoi(id); pending.Tool == taskCreate && err == nil && n > 1 {
		_, found := c.search(strconv.Itoa(n - 1))
		return !found
	}
	return pending.Tool == taskUpdate
}

func taskID(c call, result gjson.Result, said string) string {
	if c.Tool == taskCreate {
		return cmp.Or(idOf(result.Get("task.id")), createdID(said))
	}
	input := c.input()
	return cmp.Or(idOf(result.Get("taskId")), idOf(input.Get("taskId")), idOf(input.Get("id")), idOf(input.Get("task_id")))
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
func applyTaskCall(s *state, c call, result gjson.Result, said string) bool {
	list, input, id := &s.Claude, c.input(), taskID(c, result, said)
	changed := false
	switch c.Tool {
	case taskCreate:
		subject := cmp.Or(str(result, "task.subject"), str(input, "subject"))
		t := list.task(id, subject)
		if t == nil || subject == "" {
			return false
		}
		if t.Subject != subject {
			*t = task{ID: id, Subject: subject}
		}
		t.Description, t.ActiveForm, changed = str(input, "description"), str(input, "activeForm"), true
	case taskUpdate:
		success := result.Get("success")
		if id == "" || !success.IsBool() && !strings.HasPrefix(said, "Updated task") {
			return false
		}
		if success.Type != gjson.False {
			changed = list.update(id, input, result)
		}
	case taskList:
		for listed := range elements(result.Get("tasks")) {
			changed = list.update(idOf(listed.Get("id")), listed, gjson.Result{}) || changed
		}
	case taskGet:
		changed = list.update(idOf(result.Get("task.id")), result.Get("task"), gjson.Result{})
	}
	if changed {
		s.setList(c, snapshot{Tool: taskUpdate, Shape: shapeTasks, Title: "subject"})
	}
	return isTaskTool(c.Tool)
}

func (c *claudeState) update(id string, fields, result gjson.Result) bool {
	t := c.task(id, str(fields, "subject"))
	if t == nil {
		return false
	}
	t.Subject = cmp.Or(str(fields, "subject"), t.Subject)
	t.Status = cmp.Or(str(result, "statusChange.to"), str(fields, "status"), t.Status)
	for key, field := range map[string]*string{"description": &t.Description, "activeForm": &t.ActiveForm, "owner": &t.Owner} {
		if fields.Get(key).Type == gjson.String {
			*field = str(fields, key)
		}
	}
	for _, blocker := range slices.Concat(idsOf(fields.Get("addBlockedBy")), idsOf(fields.Get("blockedBy"))) {
		t.blockBy(blocker)
	}
	for _, blocked := range slices.Concat(idsOf(fields.Get("addBlocks")), idsOf(fields.Get("blocks"))) {
		if other := c.task(blocked, ""); other != nil {
			other.blockBy(id)
		}
	}
	return true
}

func (t *task) blockBy(id string) {
	if !slices.Contains(t.BlockedBy, id) {
		t.BlockedBy = append(t.BlockedBy, id)
	}
}

// encodeTasks fills in the snapshot, which is left empty while tasks change.
func (s *state) encodeTasks() {
	if s.List.Tool == taskUpdate {
		encoded, _ := json.Marshal(s.Claude.Tasks) // strings always encode
		s.List.JSON = string(encoded)
	}
}
