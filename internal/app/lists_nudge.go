package app

import (
	"context"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/problem"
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
		if req.Stdin == nil {
			session, err = r.readSession(r.Abs(req.Names[0]), transcript.Options{Leaf: req.Leaf})
		} else if session = req.Stdin.session; session == nil {
			err = problem.New("cannot read standard input: %w", transcript.ErrUnknown).Hint("give it an agent's session file")
		}
		if err == nil {
			r.snapshot.Warnings = session.Warnings
			kept, err = r.keptLists(session, req.List)
		}
		return err
	})
	return kept, snapshot, err
}

func (r *run) keptLists(session *transcript.Session, name string) (kept []KeptList, err error) {
	activity := session.Activity
	if session.HasList {
		kept = append(kept, KeptList{activity, session.ListTool, session.Items})
	}
	if session.OwnList != nil {
		list, err := tasklist.ParseSnapshot(session.OwnList)
		if err != nil {
			return nil, err
		}
		kept = append(kept, KeptList{activity, "tasks", list.Items()})
	}
	// A client names an MCP tool after its server, and keeps no snapshot of its results.
	if at := slices.IndexFunc(activity.Offered, func(tool string) bool { return strings.HasSuffix(tool, "todosync__todo") }); at >= 0 {
		list, _, err := r.Lists().Load(r.ctx, tasklist.ChooseName(name, r.config.Getenv))
		if err != nil {
			return nil, err
		}
		kept = append(kept, KeptList{activity, activity.Offered[at], list.Items()})
	}
	return kept, nil
}
