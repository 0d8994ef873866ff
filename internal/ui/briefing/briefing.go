// Package briefing writes what an agent's model is told about a plan. It is pure.
// Whatever users wrote appears as quoted data, and never as a marker that would tick a step.
package briefing

import (
	"fmt"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// MaxLength is the most characters that a briefing has.
const MaxLength = 1200

const maxSteps = 8

// A Subject is what a briefing is about.
type Subject struct {
	Plan *view.Source
	// Path leads to the plan from the reader's directory.
	Path string
	// Name is the plan's name in markers. It is empty if the project has no other plan.
	Name string
	// Session is the reader's session. The steps that it has claimed are still offered.
	Session string
	// Waiting holds the reader's own markers that wait.
	Waiting []string
	// IsInTasks is set if the reader's own task list shows the plan.
	IsInTasks bool
}

// TasksAreThePlan is what a model is told if its task list shows the plan.
const TasksAreThePlan = "The tasks in your task list that begin with an address are the plan's steps, so create no copies. " +
	"Completing one with TaskUpdate ticks its step, as a marker does."

// Write returns the briefing, and the addresses that it gives.
func Write(s Subject) (words string, given []string) {
	done, total := s.Plan.List.Progress()
	head := fmt.Sprintf("todosync tracks the plan %s (%d/%d done).", Quote(s.Path, 200), done, total)
	tail := "\nWhen you have finished a step, and only then, write its first words and " + marker.Write(text.Shorten(s.Name, 200), "n") +
		" on one line of your reply, with n its address. \"todosync status\" lists all steps."
	if s.IsInTasks {
		tail += "\n" + TasksAreThePlan
	}
	if len(s.Waiting) > 0 {
		tail += "\nThese markers of yours wait, since each may mean several steps: " + Quote(strings.Join(s.Waiting, " "), 120) +
			". \"todosync log --waiting\" says how to apply them."
	}
	steps := " Its next open steps, as address and quoted text:"
	room := MaxLength - utf8.RuneCountInString(head+steps+tail)
	for _, box := range nextBoxes(s) {
		line := "\n" + box.Address + " " + Quote(box.Text, 120) + standing(box)
		room -= utf8.RuneCountInString(line)
		if room < 0 {
			break
		}
		steps += line
		given = append(given, box.Address)
	}
	if len(given) == 0 {
		steps = " None of its open steps is free now."
	}
	return head + steps + tail, given
}

// Quote makes a user's text one quoted line of at most limit characters, in which no marker can be read.
func Quote(s string, limit int) string {
	quoted := strconv.QuoteToGraphic(text.Line(text.Shorten(s, limit)))
	if strings.Contains(strings.ToLower(quoted), "done") {
		quoted = strings.NewReplacer("[", "(", "]", ")").Replace(quoted)
	}
	return text.Shorten(quoted[:len(quoted)-1], limit+1) + `"`
}

func standing(box *provider.Item) string {
	switch {
	case box.Optional:
		return " (optional)"
	case box.Criterion:
		return " (criterion)"
	}
	return ""
}

// nextBoxes returns the steps and sub-steps in the order in which "next" would offer them.
func nextBoxes(s Subject) (boxes []*provider.Item) {
	items, taken := s.Plan.List.Items, map[int]bool{}
	for len(boxes) < maxSteps {
		at := progress.Next(items, func(i int) bool { return !taken[i] && s.Plan.IsFree(i, s.Session) })
		if at < 0 {
			break
		}
		item, before := &items[at], len(boxes)
		for i := range item.Substeps {
			if sub := &item.Substeps[i]; progress.IsDue(sub) {
				boxes = append(boxes, sub)
			}
		}
		taken[at] = true
		if len(boxes) == before {
			boxes = append(boxes, progress.Work(item))
		}
	}
	return boxes[:min(len(boxes), maxSteps)]
}
