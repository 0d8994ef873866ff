package app

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/agent/claude"
	"github.com/todosync/todosync/internal/journal"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/state"
	"github.com/todosync/todosync/internal/ui/briefing"
	"github.com/todosync/todosync/provider"
)

// A tasksRecord says which tasks of a session's own list have been dealt with as completed.
type tasksRecord struct {
	// Done holds digests of their texts, and Reopened those of the ones that are open again.
	Done     []string `json:"done,omitempty"`
	Reopened []string `json:"reopened,omitempty"`
	// Hint is what the model is still to be told. A session gets one.
	Hint    string `json:"hint,omitempty"`
	HadHint bool   `json:"hadHint,omitempty"`
}

var completedTasks = state.Kind[tasksRecord]{Name: "completed-tasks", Version: 1}

// followTasks takes a task that the agent has just completed, and that is a step or
// a section of its plan, for a report. Without the setting, it only earns a hint.
func (r *run) followTasks(ev Event) (hint string, err error) {
	session := ev.Session
	tasks, canTick := r.tasksOf(*session), !r.hold.keepsPlans && r.stateErr == nil
	if len(tasks) == 0 || session.IsSubagent || session.IsDrafting || !canTick {
		return "", nil
	}
	key := sessionKey(session.Read.ID)
	before, isKnown := loadOfSession(r, completedTasks, session.Read.ID, session.Home)
	record := tasksRecord{Hint: before.Hint, HadHint: before.HadHint}
	var entries []journal.Entry
	for _, task := range tasks {
		digest := memory.Digest(match.Identity(task.Text))
		wasDone, wasReopened := slices.Contains(before.Done, digest), slices.Contains(before.Reopened, digest)
		if task.State != provider.Done {
			if wasDone || wasReopened {
				record.Reopened = append(record.Reopened, digest)
			}
			continue
		}
		// What was completed before todosync saw the list may be of another plan's time,
		// and a return to an earlier branch of the session reports nothing anew.
		record.Done = append(record.Done, digest)
		if !isKnown || wasDone || wasReopened && session.Moment == AtStart {
			continue
		}
		for _, p := range r.plansToBrief(*session) {
			today, err := r.load(p)
			if err != nil {
				return "", nil //nolint:nilerr // the mirror reports it, and the next call tries again
			}
			switch steps := today.OpenStepsCalled(task.Text); {
			case len(steps) == 0:
			case r.Settings.FollowTasks:
				entries = append(entries, r.entriesOfTask(ev, today, steps, task)...)
			case !record.HadHint:
				record.Hint, record.HadHint = r.hintOfTask(today, steps, task), true
			}
		}
	}
	if session.CanTell {
		hint, record.Hint = record.Hint, ""
	}
	// The record comes first, so that a crash can miss a tick and never repeats one.
	if !isKnown || !reflect.DeepEqual(before, record) {
		err = completedTasks.Save(r.state, key, record)
	}
	if err == nil && len(entries) > 0 {
		_, err = r.apply(entries)
	}
	return hint, err
}

// tasksOf returns the session's tasks. Of a list that it shares, only those that it
// completed itself count as done: another agent may be at work on another plan.
func (r *run) tasksOf(ev SessionEvent) (tasks []provider.Item) {
	if !listsApprovedSteps(ev.Read) {
		tasks = slices.Clone(r.tasks)
	}
	firstShared := len(tasks)
	if ev.Read.Format == claude.Name && claude.KeepsList(ev.Read) {
		firstShared = 0
	}
	for _, s := range r.snapshot.Sources {
		if s.List.Kind == provider.TaskList && s.List.ID == ev.List {
			tasks = append(tasks, s.List.Items...)
		}
	}
	for i := firstShared; i < len(tasks); i++ {
		if !slices.Contains(ev.Read.Completed, tasks[i].Key) {
			tasks[i].State = provider.Open
		}
	}
	return tasks
}

func (r *run) entriesOfTask(ev Event, today *marker.Version, steps []int, task provider.Item) (entries []journal.Entry) {
	_ = r.catalog.History(today.Name).Note(today) // a failure of the state stops the tick
	for _, n := range steps {
		entries = append(entries, journal.Entry{
			ID: journal.NewID(), Time: r.now, Action: journal.Ticked, Step: stepOf(today.Name, today, n), Was: today.StateOf(n), Becomes: provider.Done,
			By: journal.Writer{Kind: journal.Session, ID: ev.Session.Read.ID}, NoTick: ev.NoTick,
			Marker: "task " + strconv.Itoa(task.Number), Reason: "the agent completed this task of its own list, and followTasks is on",
		})
	}
	return entries
}

func (r *run) hintOfTask(today *marker.Version, steps []int, task provider.Item) string {
	addresses := make([]string, len(steps))
	for i, n := range steps {
		addresses[i] = today.Book.Address(n)
	}
	return fmt.Sprintf("todosync: your task %s is also in the plan %s, where it is still open. Only if that work is finished, write its first words and %s in your reply. "+
		"Completing a task ticks no step.", briefing.Quote(task.Text, 120), briefing.Quote(today.Name, 200), marker.Write(r.nameInMarkers(today.Name), strings.Join(addresses, ",")))
}
