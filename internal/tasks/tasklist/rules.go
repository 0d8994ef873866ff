package tasklist

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
)

// ActionsHint is the remedy for a missing or unknown action.
const ActionsHint = "use create, update, delete, clear, list or get"

const idsHint = "list the tasks to see their ids"

// ErrNoField rejects an update that gives nothing to change.
var ErrNoField = errors.New("no field to change")

// Apply returns the result of a call. If it is rejected, the result holds the
// list as it was, and the cause.
func (s Snapshot) Apply(call Call) (Result, error) {
	d := newDraft(s)
	op, err := d.apply(call)
	return d.result(call.Action, op, err)
}

// Restore returns the list with the tasks of an earlier snapshot. Neither the
// revision nor the next id goes back: a child that still holds an id must not
// find another task under it.
func (s Snapshot) Restore(earlier Snapshot) (Result, error) {
	d := newDraft(s)
	err := earlier.validate()
	if err != nil {
		err = reject("the list stays as it is", "cannot restore the snapshot: %w", err)
	} else if !s.SameTasks(earlier) || earlier.NextID > s.NextID {
		d.Tasks, d.NextID, d.changed = earlier.Tasks, max(s.NextID, earlier.NextID), true
		d.Revision = max(s.Revision, earlier.Revision)
	}
	return d.result(Restore, Op{}, err)
}

// Recover returns later, a newer snapshot of the same list, if the stored list has gone back
// in time, as when git checks out its file. That is no new change, so the result keeps the
// revision of later, and a snapshot that is newer still can be recovered in turn.
func (s Snapshot) Recover(later Snapshot) Result {
	if later.Name != s.Name || later.Revision <= s.Revision {
		return Result{Snapshot: s, Action: Restore}
	}
	later.NextID = max(later.NextID, s.NextID)
	return Result{Snapshot: later, Action: Restore, Changed: true}
}

// A draft is a list while one call works on it.
type draft struct {
	Snapshot
	before  Snapshot
	at      map[int]int // each task's index, by id
	changed bool
}

func newDraft(s Snapshot) *draft {
	d := &draft{Snapshot: s, before: s, at: make(map[int]int, len(s.Tasks))}
	d.Tasks = append([]Task{}, s.Tasks...)
	for i, t := range s.Tasks {
		d.at[t.ID] = i
	}
	return d
}

func (d *draft) result(action Action, op Op, err error) (Result, error) {
	if err == nil && d.changed {
		if d.Revision >= maxID || d.NextID > maxID {
			err = reject("use a new list", "the list has run out of numbers")
		}
		d.Revision++
	}
	if err != nil {
		return Result{Snapshot: d.before, Action: action, Error: err.Error(), Hint: problem.HintOf(err)}, err
	}
	op.Kind = action
	return Result{Snapshot: d.Snapshot, Action: action, Changed: d.changed, Op: op}, nil
}

func (d *draft) apply(call Call) (Op, error) {
	switch call.Action {
	case Create:
		return d.create(call)
	case Update:
		return d.update(call)
	case Delete:
		return d.delete(call)
	case Clear:
		count := len(d.Tasks)
		d.Tasks, d.changed = []Task{}, count > 0
		return Op{Count: &count}, nil
	case List:
		return Op{StatusFilter: call.Status, IncludeDeleted: new(call.IncludeDeleted || call.Status == Deleted)}, checkStatus(call.Status)
	case Get:
		task, err := d.find(call)
		return Op{Task: task}, err
	case "":
		return Op{}, reject(ActionsHint, "the call has no action")
	}
	return Op{}, reject(ActionsHint, "unknown action %q", text.Shorten(string(call.Action), 40))
}

func checkStatus(status Status) error {
	if status != "" && status.state() == "" {
		return reject("use pending, in_progress, completed or deleted", "unknown status %q", text.Shorten(string(status), 40))
	}
	return nil
}

func (d *draft) find(call Call) (*Task, error) {
	if call.ID == nil {
		return nil, reject(idsHint, "%s needs an id", call.Action)
	}
	i, ok := d.at[*call.ID]
	if !ok {
		return nil, reject(idsHint, "task #%d does not exist", *call.ID)
	}
	return &d.Tasks[i], nil
}

func (d *draft) create(call Call) (Op, error) {
	batch := call.Tasks
	switch {
	case batch == nil:
		batch = []Fields{call.Fields}
	case call.hasValue() || call.BlockedBy != nil:
		return Op{}, reject(`give each entry of "tasks" its own fields`, `create takes "tasks" or the fields of one task, not both`)
	case len(batch) == 0:
		return Op{}, reject("give at least one task", `"tasks" is empty`)
	}
	var op Op
	for i, fields := range batch {
		if err := d.checkNew(fields, len(batch)); err != nil {
			if len(batch) > 1 {
				err = fmt.Errorf("entry %d of the batch: %w", i+1, err)
			}
			return Op{}, err
		}
		task := Task{ID: d.NextID + i, Status: Pending, BlockedBy: append([]int(nil), fields.BlockedBy...)}
		fields.copyTo(&task)
		d.Tasks, op.TaskIDs = append(d.Tasks, task), append(op.TaskIDs, task.ID)
	}
	if call.Status != "" && call.Status != Pending {
		op.Ignored = "status"
	}
	op.TaskID = d.NextID
	d.NextID, d.changed = d.NextID+len(batch), true
	return op, nil
}

func (d *draft) checkNew(fields Fields, batchSize int) error {
	if fields.Subject == nil || text.Trim(*fields.Subject) == "" {
		return reject("say in a few words what is to be done", "a new task needs a subject that is not blank")
	}
	for _, id := range fields.BlockedBy {
		if batchSize > 1 && id >= d.NextID && id-d.NextID < batchSize {
			return reject("create the tasks first, then add the blocker with an update", "blocker #%d does not exist yet: this batch would create it", id)
		}
		if err := d.checkBlocker(id); err != nil {
			return err
		}
	}
	return nil
}

func (d *draft) checkBlocker(id int) error {
	switch i, ok := d.at[id]; {
	case !ok:
		return reject(idsHint, "blocker #%d does not exist", id)
	case d.Tasks[i].Status == Deleted:
		return reject(idsHint, "blocker #%d is deleted", id)
	}
	return nil
}

// hasValue reports whether any field was given. It leaves out BlockedBy, which an update cannot set.
func (f Fields) hasValue() bool {
	return f.Subject != nil || f.Description != nil || f.ActiveForm != nil || f.Note != nil || f.Owner != nil || f.Metadata != nil
}

func (f Fields) copyTo(t *Task) {
	set := func(field, value *string) {
		if value != nil {
			*field = *value
		}
	}
	set(&t.Subject, f.Subject)
	set(&t.Description, f.Description)
	set(&t.ActiveForm, f.ActiveForm)
	set(&t.Note, f.Note)
	set(&t.Owner, f.Owner)

	merged := map[string]json.RawMessage{}
	maps.Copy(merged, t.Metadata)
	for key, value := range f.Metadata {
		merged[key] = value
		if value == nil || string(value) == "null" {
			delete(merged, key)
		}
	}
	t.Metadata = merged
	if len(merged) == 0 {
		t.Metadata = nil
	}
}

func (d *draft) update(call Call) (Op, error) {
	task, err := d.find(call)
	if err != nil {
		return Op{}, err
	}
	if !call.hasValue() && call.Status == "" && len(call.AddBlockedBy)+len(call.RemoveBlockedBy) == 0 {
		return Op{}, reject("give a status, note, subject, description, activeForm, owner, metadata, addBlockedBy or removeBlockedBy",
			"the update of task #%d has %w", task.ID, ErrNoField)
	}
	if err := checkStatus(call.Status); err != nil {
		return Op{}, err
	}
	before := *task
	if call.Status != "" {
		if !task.Status.mayBecome(call.Status) {
			return Op{}, reject("create a new task for work that remains", "task #%d is %s, and cannot become %s", task.ID, task.Status, call.Status)
		}
		task.Status = call.Status
	}
	if task.BlockedBy, err = d.editBlockers(before, call); err != nil {
		return Op{}, err
	}
	call.copyTo(task)
	d.changed = !before.equal(*task)
	op := Op{ID: task.ID, FromStatus: before.Status, ToStatus: task.Status, Changed: new(d.changed)}
	if task.Owner != before.Owner {
		op.FormerOwner = before.Owner
	}
	if len(call.BlockedBy) > 0 {
		op.Ignored = "blockedBy"
	}
	return op, nil
}

func (d *draft) delete(call Call) (Op, error) {
	task, err := d.find(call)
	if err != nil {
		return Op{}, err
	}
	if task.Status == Deleted {
		return Op{}, reject("update it to change its note", "task #%d is already deleted", task.ID)
	}
	task.Status, d.changed = Deleted, true
	Fields{Note: call.Note}.copyTo(task)
	return Op{ID: task.ID, Subject: task.Subject}, nil
}
