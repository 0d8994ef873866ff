package bridge

import (
	"cmp"
	"strings"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/tasks/freshness"
	"github.com/todosync/todosync/internal/tasks/tasklist"
)

// canTell reports whether the answer reaches the model. The answer to a prompt does, and so does
// the answer to a sync that comes before a request.
func (h *handler) canTell() bool {
	return h.event == eventPrompt || h.event == eventSync && h.session.AwaitsModel
}

// briefingRule says when to brief the model. It always does after a start or a move to another
// branch, since the briefing on that branch may describe older steps.
func (h *handler) briefingRule() app.BriefingRule {
	switch {
	case h.hasPlanMode() && !h.isActive("edit") && !h.isActive("write"):
		return app.BriefNever // plan-mode is drafting another plan, whose markers look the same
	case h.in.LastBriefing == "" || !h.out.State.IsBriefed:
		return app.BriefAlways
	}
	return app.BriefIfDue
}

// tellModel passes on the briefings, hints and waiting markers.
func (h *handler) tellModel(wasBriefed bool) {
	st := h.out.State
	if !h.in.isFirstExtension() {
		// A resumed session may hold these very words already.
		if wasBriefed || h.forModel != h.in.LastBriefing {
			h.out.Briefing = h.forModel
		}
		return
	}
	// The first extension keeps only the newest answer, so a poll before the request repeats the words.
	if h.event != eventPoll {
		st.ForRequest = h.forModel
	}
	if st.ForRequest != "" && h.session.AwaitsModel {
		h.out.Reminder = strings.TrimSpace("This is an automatic message, not from the user, and needs no reply. " + st.ForRequest + "\n\n" + h.out.Reminder)
	}
}

// nudge adds the check and the reminder that are due, for the session's own list first.
func (h *handler) nudge(list tasklist.Snapshot) {
	activity := h.session.Activity
	activity.Offered = h.in.ActiveTools
	rounds := freshness.Rounds("", h.app.Settings.ReminderRounds)
	check := freshness.Check(activity, tasksTool, list.Items())
	h.out.Reminder = freshness.Reminder(activity, tasksTool, list.Items(), rounds)
	if h.opts.Nudge && h.session.ListTool == rpivTool {
		check = cmp.Or(check, freshness.Check(activity, rpivTool, h.session.Items))
		h.out.Reminder = cmp.Or(h.out.Reminder, freshness.Reminder(activity, rpivTool, h.session.Items, rounds))
	}
	if h.mayContinueRun() {
		h.out.Check = check
	}
}

// mayContinueRun reports whether a check may follow the run's last message. Of "pi -p" and
// of a sub-agent, the caller gets only the last message, which would then be the reply to
// the check. A run that ends while the model is awaited was ended by a tool's "terminate".
func (h *handler) mayContinueRun() bool {
	return h.in.hasUI() && !h.isChild() && !h.session.AwaitsModel
}
