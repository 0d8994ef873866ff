package bridge

import (
	"context"
	"fmt"

	"github.com/todosync/todosync/internal/agent/pi"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/text"
)

// changedOutside is the action of a [pi.ListEntry] when a child or a command changed the list.
const changedOutside tasklist.Action = "external"

// keepList keeps the session's own list and its transcript in step, carries out the waiting calls
// of the tool and of children, and returns the list. The list's file decides, since others write
// to it. The transcript only says what to restore after a fork or a move to another branch, or
// if the file was replaced by an older one.
func (h *handler) keepList(ctx context.Context) tasklist.Snapshot {
	name, st := h.in.Session.ID, h.out.State
	recorded, known := h.recordedList()
	if known && (st.Arrival == eventTree || !h.app.Lists().Exists(name)) {
		h.restore(ctx, recorded)
	}
	h.undoRewind(ctx, recorded)
	h.answerChildren(ctx)

	list, found, err := h.app.Lists().Load(ctx, name)
	h.warn(err) // once; each call of the tool reports it too
	// In the middle of a turn the transcript lags behind the session's own calls.
	midTurn := h.event == eventPoll || h.event == tasksTool
	if found && !list.SameTasks(recorded) && (!midTurn || list.Revision > st.Revision) {
		h.record(list, changedOutside)
	}
	if h.event == tasksTool {
		list = h.callTasks(ctx, list)
	}
	st.Revision = list.Revision
	return list
}

// answerUnread answers a call of the tool while the transcript is read in the background. It
// refuses the call if the list may be about to be restored from that transcript.
func (h *handler) answerUnread(ctx context.Context) {
	if h.event != tasksTool {
		return
	}
	list, found, _ := h.app.Lists().Load(ctx, h.in.Session.ID)
	if !found || h.out.State.Arrival == eventTree {
		h.out.Result = failed(problem.New("this session is long, and is still being read").Hint("nothing was changed; repeat the call in a few seconds"))
		return
	}
	h.out.State.Revision = h.callTasks(ctx, list).Revision
}

// recordedList returns the list as the branch has it, and whether that can be relied on.
func (h *handler) recordedList() (list tasklist.Snapshot, known bool) {
	name := h.in.Session.ID
	if h.session.OwnList == nil {
		return tasklist.Empty(name), true
	}
	list, err := tasklist.ParseSnapshot(h.session.OwnList)
	h.warn(err)
	if err != nil || h.isForkedChild() && list.Name != name {
		return tasklist.Empty(name), err == nil
	}
	return list, true
}

func (h *handler) restore(ctx context.Context, recorded tasklist.Snapshot) {
	seen := h.out.State.Revision
	result, err := h.app.Lists().Change(ctx, h.in.Session.ID, func(list tasklist.Snapshot) (tasklist.Result, error) {
		if list.Revision > 0 && list.Revision != seen {
			return tasklist.Result{}, problem.New("the task list was changed from outside during the move, so it stays as it is").
				Hint("move there again to restore that branch's list")
		}
		return list.Restore(recorded)
	})
	h.warn(err)
	// pi saves a move to another branch only with the next entry. Without one, a resume would
	// return to the old branch, with the list of the new one.
	if err == nil && result.Changed && h.out.State.Arrival == eventTree {
		h.record(result.Snapshot, tasklist.Restore)
	}
}

// undoRewind restores a list whose file is older than the transcript's snapshot.
// todosync never lowers a revision, so git or a backup has replaced the file.
func (h *handler) undoRewind(ctx context.Context, recorded tasklist.Snapshot) {
	lists, name := h.app.Lists(), h.in.Session.ID
	if list, found, _ := lists.Load(ctx, name); !found || !list.Recover(recorded).Changed {
		return
	}
	result, err := lists.Change(ctx, name, func(list tasklist.Snapshot) (tasklist.Result, error) { return list.Recover(recorded), nil })
	h.warn(err)
	if result.Changed {
		file := h.app.Show(lists.Path(name))
		h.out.tell(file+" went back to an older revision, so it was restored from this session",
			fmt.Sprintf(`if git tracks it, run "git rm --cached %s" and commit`, text.ShellWord(file)))
	}
}

func (h *handler) record(list tasklist.Snapshot, action tasklist.Action) {
	h.out.Entries = append(h.out.Entries, entry{pi.ListEntry, tasklist.Result{Snapshot: list, Action: action, Changed: true}})
}

func (h *handler) callTasks(ctx context.Context, list tasklist.Snapshot) tasklist.Snapshot {
	call, err := tasklist.ParseCall(h.in.Params)
	result := tasklist.Result{Snapshot: list, Action: call.Action}
	if err == nil {
		result, err = h.app.Lists().Apply(ctx, h.in.Session.ID, call)
	}
	if err != nil && result.Error == "" {
		result.Error, result.Hint = err.Error(), problem.HintOf(err)
	}
	h.out.Result = &toolResult{Text: result.Text(), IsError: err != nil}
	if result.Tasks == nil { // the list could not be read or written
		return list
	}
	h.out.Result.Details = result
	return result.Snapshot
}
