package app

import (
	"context"
	"slices"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/tasks/freshness"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// A NudgeRequest names one transcript.
type NudgeRequest struct {
	Selection
	// List is the list that the agent keeps through MCP, if not the usual one.
	List string
}

// A KeptList is what the freshness rules need to know of one list of a session.
type KeptList struct {
	Activity transcript.Activity
	Tool     string
	Items    []provider.Item
}

// Nudge returns the lists that a session keeps, its agent's own first. It writes nothing.
func (a *App) Nudge(ctx context.Context, req NudgeRequest) (kept []KeptList, snapshot *view.Snapshot, err error) {
	snapshot, err = a.do(ctx, showing, func(r *run) (err error) {
		var session *transcript.Session
		path := ""
		if req.Stdin == nil {
			path = r.Abs(req.Names[0])
			session, err = r.readSession(path, transcript.Options{Leaf: req.Leaf})
		} else if session = req.Stdin.session; session == nil {
			err = problem.New("cannot read standard input: %w", transcript.ErrUnknown).Hint("give it an agent's session file")
		}
		if err == nil {
			kept, err = r.keptLists(session, r.listOf(session, path, nil, false), req.List)
		}
		return err
	})
	return kept, snapshot, err
}

// KeptLists is Nudge for a hook, which leaves out a list that cannot be read.
func (a *App) KeptLists(ctx context.Context, ev SessionEvent) []KeptList {
	r := a.newRun(ctx, showing)
	kept, _ := r.keptLists(ev.Read, r.listOf(ev.Read, ev.Path, &ev, false), "")
	return kept
}

// keptLists takes the agent's own list, which may be nil, and the name of the one kept through MCP.
func (r *run) keptLists(session *transcript.Session, own *view.Source, name string) (kept []KeptList, err error) {
	activity := session.Activity
	if own != nil {
		kept = append(kept, KeptList{activity, session.ListTool, own.List.Items})
	}
	if session.OwnList != nil {
		list, err := tasklist.ParseSnapshot(session.OwnList)
		if err != nil {
			return kept, err
		}
		kept = append(kept, KeptList{activity, "tasks", list.Items()})
	}
	// A client names an MCP tool after its server, and keeps no snapshot of its results.
	if at := slices.IndexFunc(activity.Offered, freshness.IsMCPTool); at >= 0 {
		list, _, err := r.Lists().Load(r.ctx, tasklist.ChooseName(name, r.config.Getenv))
		if err != nil {
			return kept, err
		}
		kept = append(kept, KeptList{activity, activity.Offered[at], list.Items()})
	}
	return kept, nil
}
