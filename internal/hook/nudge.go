package hook

import (
	"cmp"
	"context"
	"errors"
	"io/fs"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/state"
	"github.com/todosync/todosync/internal/tasks/freshness"
	"github.com/todosync/todosync/internal/transcript"
)

// remindedFolder has an empty record for each session's newest reminder.
const remindedFolder = "reminded"

// nudge returns the check or the reminder that is due, or an empty reply.
func nudge(ctx context.Context, a *app.App, ev app.SessionEvent, in agentPayload) Reply {
	if ev.Moment != app.AtTool && ev.Moment != app.AtTurnEnd {
		return Reply{}
	}
	message, rounds := "", freshness.Rounds("", a.Settings.ReminderRounds)
	for _, list := range a.KeptLists(ctx, ev) {
		if ev.Moment == app.AtTool {
			message = cmp.Or(message, freshness.Reminder(list.Activity, list.Tool, list.Items, rounds))
		} else {
			message = cmp.Or(message, freshness.Check(list.Activity, list.Tool, list.Items))
		}
	}
	if ev.Moment == app.AtTool && !isFirstReminder(ctx, ev.Read, in, message) {
		return Reply{}
	}
	hasRunningTask := slices.ContainsFunc(in.Background, func(task struct{ Status string }) bool { return task.Status == "running" })
	switch {
	case message == "", in.Continued, hasRunningTask:
		return Reply{}
	case ev.Moment == app.AtTurnEnd && in.Background == nil:
		// Only a block keeps most agents going. The versions of Claude Code that list background
		// tasks go on for added context too, and would show a block as a hook's problem.
		return Reply{Decision: "block", Reason: message}
	}
	return Reply{Context: modelContext{in.Event, message}}
}

// isFirstReminder reports whether this call is the one that gives the round's reminder.
// The tool calls of a round run their hooks side by side, and the first to create the record
// wins. It also removes the records of the session's other rounds, even if message is empty.
func isFirstReminder(ctx context.Context, session *transcript.Session, in agentPayload, message string) bool {
	store, prefix := state.OpenUser(ctx), memory.Digest(session.ID, in.Transcript)+"-"
	name := prefix + strconv.Itoa(session.Activity.Rounds)
	for _, earlier := range store.List(remindedFolder) {
		if strings.HasPrefix(earlier, prefix) && earlier != name {
			_ = store.Remove(path.Join(remindedFolder, earlier)) // if it stays, one later reminder is missed
		}
	}
	return message != "" && !errors.Is(store.Create(path.Join(remindedFolder, name)), fs.ErrExist)
}
