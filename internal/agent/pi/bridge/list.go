package bridge

import (
	"context"
	"fmt"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/text"
)

const (
	// listEntry records a change to the list that no tool result holds.
	listEntry = "todosync-tasks"
	// changedOutside is that entry's action when a child or a command made the change.
	changedOutside tasklist.Action = "external"
)

// keepList keeps the session's own list and its transcript in step, carries out
// the calls that wait, and returns the list. The file is the truth, since others
// write to it; the transcript only says what a fork or a move restores, and what
// the file held before something rewound it.
func (v *visit) keepList(ctx context.Context) tasklist.Snapshot {
	name, st := v.in.Session.ID, v.out.State
	recorded, known := v.recordedList()
	if known && (st.Arrival == eventTree || !v.app.Lists().Exists(name)) {
		v.restore(ctx, recorded)
	}
	v.undoRewind(ctx, recorded)
	v.answerChildren(ctx)

	list, found, err := v.app.Lists().Load(ctx, name)
	v.warn(err) // the tool says so too, each time
	// In the middle of a turn the transcript lags behind the session's own calls.
	midTurn := v.event == eventPoll || v.event == tasksTool
	if found && !list.SameTasks(recorded) && (!midTurn || list.Revision > st.Revision) {
		v.record(list, changedOutside)
	}
	if v.event == tasksTool {
		list = v.callTasks(ctx, list)
	}
	st.Revision = list.Revision
	return list
}

// answerUnread serves the tool while the branch is unknown, unless the list may
// be about to be restored from it.
func (v *visit) answerUnread(ctx context.Context) {
	if v.event != tasksTool {
		return
	}
	list, found, _ := v.app.Lists().Load(ctx, v.in.Session.ID)
	if !found || v.out.State.Arrival == eventTree {
		v.out.Result = failed(problem.New("this session is long, and is still being read").Hint("nothing was changed; repeat the call in a few seconds"))
		return
	}
	v.out.State.Revision = v.callTasks(ctx, list).Revision
}

// recordedList returns the list as the branch has it, and whether that can be relied on.
func (v *visit) recordedList() (list tasklist.Snapshot, known bool) {
	name := v.in.Session.ID
	if v.session.OwnList == nil {
		return tasklist.Empty(name), true
	}
	list, err := tasklist.ParseSnapshot(v.session.OwnList)
	v.warn(err)
	if err != nil || v.isForkedChild() && list.Name != name {
		return tasklist.Empty(name), err == nil
	}
	return list, true
}

func (v *visit) restore(ctx context.Context, recorded tasklist.Snapshot) {
	seen := v.out.State.Revision
	result, err := v.app.Lists().Change(ctx, v.in.Session.ID, func(list tasklist.Snapshot) (tasklist.Result, error) {
		if list.Revision > 0 && list.Revision != seen {
			return tasklist.Result{}, problem.New("the task list was changed from outside during the move, so it stays as it is").
				Hint("move there again to restore that branch's list")
		}
		return list.Restore(recorded)
	})
	v.warn(err)
	// pi saves a move only with the next entry. Without one, it would resume on the old branch with this list.
	if err == nil && result.Changed && v.out.State.Arrival == eventTree {
		v.record(result.Snapshot, tasklist.Restore)
	}
}

// undoRewind restores a list whose file is older than the transcript's snapshot.
// todosync never lowers a revision, so git or a backup has replaced the file.
func (v *visit) undoRewind(ctx context.Context, recorded tasklist.Snapshot) {
	lists, name := v.app.Lists(), v.in.Session.ID
	if list, found, _ := lists.Load(ctx, name); !found || !list.Recover(recorded).Changed {
		return
	}
	result, err := lists.Change(ctx, name, func(list tasklist.Snapshot) (tasklist.Result, error) { return list.Recover(recorded), nil })
	if v.warn(err); result.Changed {
		file := v.app.Show(lists.Path(name))
		v.out.tell(file+" went back to an older revision, so it was restored from this session",
			fmt.Sprintf(`if git tracks it, run "git rm --cached %s" and commit`, text.ShellWord(file)))
	}
}

func (v *visit) record(list tasklist.Snapshot, action tasklist.Action) {
	v.out.Entries = append(v.out.Entries, entry{listEntry, tasklist.Result{Snapshot: list, Action: action, Changed: true}})
}

func (v *visit) callTasks(ctx context.Context, list tasklist.Snapshot) tasklist.Snapshot {
	call, err := tasklist.ParseCall(v.in.Params)
	result := tasklist.Result{Snapshot: list, Action: call.Action}
	if err == nil {
		result, err = v.app.Lists().Apply(ctx, v.in.Session.ID, call)
	}
	if err != nil && result.Error == "" {
		result.Error, result.Hint = err.Error(), problem.HintOf(err)
	}
	v.out.Result = &toolResult{Text: result.Text(), IsError: err != nil}
	if result.Tasks == nil { // the list could not be read or written
		return list
	}
	v.out.Result.Details = result
	return result.Snapshot
}
