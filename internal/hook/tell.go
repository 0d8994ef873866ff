package hook

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/engine"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/tasks/freshness"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/provider"
)

// maxContext keeps within the 10,000 characters that Claude Code takes inline.
const maxContext = 9000

// stepsOfApproved tells the agent the step numbers of a plan that has just been approved.
func stepsOfApproved(report *engine.Report) string {
	for _, s := range report.Sources {
		if !s.Approved || s.Forgotten {
			continue
		}
		id := text.Line(s.List.ID)
		if len(s.List.Items) == 0 {
			return "todosync saved the approved plan as " + id + ". It has no checklist or numbered list, so there are no steps to track."
		}
		var out strings.Builder
		fmt.Fprintf(&out, "todosync saved the approved plan as %s and keeps a todo for each step. When you have finished a step, "+
			"write [DONE:n] in your reply, with n from this list. Do not write it for a step that is unfinished.\n", id)
		for i, item := range s.List.Items {
			line := strconv.Itoa(item.Number) + ". " + text.Line(text.Shorten(item.Text, 160))
			if item.State == provider.Done {
				line += " (done)"
			}
			if out.Len()+len(line) > maxContext {
				fmt.Fprintf(&out, "And %d more; todosync status %s lists them.", len(s.List.Items)-i, text.ShellWord(id))
				break
			}
			out.WriteString(line + "\n")
		}
		return strings.TrimSpace(out.String())
	}
	return ""
}

func check(session *transcript.Session, in agentPayload) string {
	activity := session.Activity
	activity.IsCheck = activity.IsCheck || in.Continued
	return freshness.Check(activity, session.ListTool, session.Items)
}

// reminder gives a reminder that is due to one of the round's calls, which run
// their hooks side by side.
func reminder(e *engine.Engine, session *transcript.Session, in agentPayload) string {
	message := freshness.Reminder(session.Activity, session.ListTool, session.Items, freshness.Rounds("", e.Settings.ReminderRounds))
	prefix := "reminded-" + memory.Digest(session.ID, in.Transcript) + "-"
	name := prefix + strconv.Itoa(session.Activity.Rounds)
	for _, path := range listState(prefix) {
		if filepath.Base(path) != name {
			_ = os.Remove(path)
		}
	}
	if message == "" {
		return ""
	}
	if path, err := statePath(name); err == nil {
		file, err := os.OpenFile(path, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
		if errors.Is(err, fs.ErrExist) {
			return ""
		}
		file.Close()
	}
	return message
}
