// Package freshness decides when an agent should be asked to look at its task
// list, and words the request. It is pure.
//
// Neither message presses for progress: leaving an item open is always offered
// as an answer that is as good as closing it.
package freshness

import (
	"encoding/json"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/provider"
)

// checkPrefix begins the check. A run that begins with it gets no second check.
const checkPrefix = "[todo check]"

// defaultRounds is how many rounds pass between reminders unless it is set.
const defaultRounds = 6

// A message costs the model's context, so a long list is cut.
const (
	maxItems   = 40
	maxSubject = 200
)

// Check returns the message for the end of a run in which the agent went on
// working after it last used tool, the tool that keeps items. It returns "" if
// none is due.
func Check(activity transcript.Activity, tool string, items []provider.Item) string {
	open := openItems(items)
	if len(open) == 0 || activity.IsCheck || staleRounds(activity, tool) == 0 {
		return ""
	}
	how := usageOf(tool)
	return fmt.Sprintf(`%s This is an automatic message, not from the user. You have worked since you last used the %s tool, and your list still has %s:
%s
For each, choose the answer that is true:
- The work is finished: complete the item.
- It is no longer needed: %s.
- It is unfinished, blocked or waiting for the user: keep it open, %s.
All three are good answers. Complete an item only if its work is really done. This check asks for an accurate list, not for more work.`,
		checkPrefix, text.Line(tool), count(len(open), "open item"), lines(open), how.drop, how.keep)
}

// Reminder returns the message to add to one model request, and never to the
// transcript, each time that the given number of rounds has passed without a
// call of tool. It returns "" if none is due.
func Reminder(activity transcript.Activity, tool string, items []provider.Item, rounds int) string {
	if rounds < 1 {
		rounds = defaultRounds
	}
	open, stale := openItems(items), staleRounds(activity, tool)
	if len(open) == 0 || stale == 0 || stale%rounds != 0 {
		return ""
	}
	return fmt.Sprintf(`[todo reminder] This is an automatic message, not from the user, and needs no reply. After %s without the %s tool, your list has %s:
%s
If that no longer matches your work, update it. If it is still accurate, leave it as it is and carry on.`,
		count(stale, "round"), text.Line(tool), count(len(open), "open item"), lines(open))
}

// Rounds returns the rounds between reminders: from the flag if it is given,
// else from the setting. Any value but a positive integer means the default.
func Rounds(flag string, setting json.RawMessage) int {
	value := strings.TrimSpace(flag)
	if value == "" {
		value = strings.TrimSpace(string(setting))
	}
	n, err := strconv.ParseFloat(value, 64)
	if err != nil || n < 1 || n != math.Trunc(n) || math.IsInf(n, 0) {
		return defaultRounds
	}
	return int(min(n, math.MaxInt32))
}

// staleRounds is 0 for a tool that the model cannot call: it could not answer.
func staleRounds(activity transcript.Activity, tool string) int {
	if !activity.Offers(tool) {
		return 0
	}
	return activity.RoundsSince(tool)
}

func openItems(items []provider.Item) []provider.Item {
	var open []provider.Item
	for _, item := range items {
		if item.State == provider.Open || item.State == provider.Active {
			open = append(open, item)
		}
	}
	return open
}

func lines(open []provider.Item) string {
	var out []string
	for _, item := range open[:min(len(open), maxItems)] {
		status := "pending"
		if item.State == provider.Active {
			status = "in_progress"
		}
		out = append(out, fmt.Sprintf("- #%d %s (%s)", item.Number, text.Line(text.Shorten(item.Text, maxSubject)), status))
	}
	if more := len(open) - maxItems; more > 0 {
		out = append(out, fmt.Sprintf("- and %d more", more))
	}
	return strings.Join(out, "\n")
}

// IsMCPTool reports whether an agent's name for a tool is that of todosync's MCP tool.
func IsMCPTool(tool string) bool {
	return strings.HasSuffix(tool, "todosync__todo") || strings.HasSuffix(tool, "todosync_todo")
}

// A usage says how one tool drops an item, and where it can keep a reason.
type usage struct{ drop, keep string }

func usageOf(tool string) usage {
	switch {
	case tool == "tasks", IsMCPTool(tool):
		return usage{"delete it, with a note that says why", "with a note that says what is left"}
	case tool == "todo": // several tools have this name, and only some have a note field
		const where = " (in its description, if the tool has no note field)"
		return usage{"delete it, with a note that says why" + where, "with a note that says what is left" + where}
	case tool == "tracker_update_task": // it cannot delete
		return usage{"close it, with a note in its description that says why", "with a note in its description that says what is left"}
	case tool == "TaskUpdate":
		return usage{"delete it (status deleted), with a note in your reply that says why", "with a note in its description that says what is left"}
	}
	// The rest replace the whole list on each call, and have no field for a reason.
	return usage{"delete it from the list, with a note in your reply that says why", "with a note in your reply that says what is left"}
}

func count(n int, noun string) string {
	if n != 1 {
		noun += "s"
	}
	return strconv.Itoa(n) + " " + noun
}
