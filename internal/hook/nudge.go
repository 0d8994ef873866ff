package hook

import (
	"context"
	"errors"
	"io/fs"
	"path"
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

func check(session *transcript.Session, in agentPayload) string {
	activity := session.Activity
	activity.IsCheck = activity.IsCheck || in.Continued
	return freshness.Check(activity, session.ListTool, session.Items)
}

// reminder gives a reminder that is due to one of the round's calls, which run
// their hooks side by side.
func reminder(ctx context.Context, a *app.App, session *transcript.Session, in agentPayload) string {
	message := freshness.Reminder(session.Activity, session.ListTool, session.Items, freshness.Rounds("", a.Settings.ReminderRounds))
	store, prefix := state.OpenUser(ctx), memory.Digest(session.ID, in.Transcript)+"-"
	name := prefix + strconv.Itoa(session.Activity.Rounds)
	for _, earlier := range store.List(remindedFolder) {
		if strings.HasPrefix(earlier, prefix) && earlier != name {
			_ = store.Remove(path.Join(remindedFolder, earlier)) // if it stays, one later reminder is missed
		}
	}
	if message == "" || errors.Is(store.Create(path.Join(remindedFolder, name)), fs.ErrExist) {
		return ""
	}
	return message
}
