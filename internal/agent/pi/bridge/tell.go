package bridge

import (
	"cmp"
	"strings"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/tasks/freshness"
	"github.com/todosync/todosync/internal/tasks/tasklist"
)

// canTell reports whether the answer reaches the model: that to a prompt, or to a sync before a request.
func (v *visit) canTell() bool {
	return v.event == eventPrompt || v.event == eventSync && v.session.AwaitsModel
}

// briefingRule briefs after an arrival too, since that branch may hold a briefing on older steps.
func (v *visit) briefingRule() app.BriefingRule {
	switch {
	case v.hasPlanMode() && !v.isActive("edit") && !v.isActive("write"):
		return app.BriefNever // plan-mode is drafting another plan, whose markers look the same
	case v.in.LastBriefing == "" || !v.out.State.IsBriefed:
		return app.BriefAlways
	}
	return app.BriefIfDue
}

// tellModel passes on the briefings, hints and waiting markers.
func (v *visit) tellModel(wasBriefed bool) {
	st := v.out.State
	if !v.in.isFirstExtension() {
		// A resumed session may hold these very words already.
		if wasBriefed || v.forModel != v.in.LastBriefing {
			v.out.Briefing = v.forModel
		}
		return
	}
	// The first extension keeps only the newest answer, so a poll before the request repeats the words.
	if v.event != eventPoll {
		st.ForRequest = v.forModel
	}
	if st.ForRequest != "" && v.session.AwaitsModel {
		v.out.Reminder = strings.TrimSpace("This is an automatic message, not from the user, and needs no reply. " + st.ForRequest + "\n\n" + v.out.Reminder)
	}
}

// nudge adds the check and the reminder that are due, for the session's own list first.
func (v *visit) nudge(list tasklist.Snapshot) {
	activity := v.session.Activity
	activity.Offered = v.in.ActiveTools
	rounds := freshness.Rounds("", v.app.Settings.ReminderRounds)
	check := freshness.Check(activity, tasksTool, list.Items())
	v.out.Reminder = freshness.Reminder(activity, tasksTool, list.Items(), rounds)
	if v.opts.Nudge && v.session.ListTool == rpivTool {
		check = cmp.Or(check, freshness.Check(activity, rpivTool, v.session.Items))
		v.out.Reminder = cmp.Or(v.out.Reminder, freshness.Reminder(activity, rpivTool, v.session.Items, rounds))
	}
	if v.mayContinueRun() {
		v.out.Check = check
	}
}

// mayContinueRun reports whether a check may follow the run's last message. Of "pi -p" and
// of a sub-agent, the caller gets only the last message, which would then be the reply to
// the check. A run that ends while the model is awaited was ended by a tool's "terminate".
func (v *visit) mayContinueRun() bool {
	return v.in.hasUI() && !v.isChild() && !v.session.AwaitsModel
}
