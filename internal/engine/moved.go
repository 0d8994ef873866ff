package engine

import (
	"errors"
	"fmt"
	"io/fs"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

// likeness is the share of the texts of before that after still holds. That a
// plan has moved is only ever a guess from it, so it is offered and never acted on.
func likeness(before, after []provider.Item) float64 {
	kept := map[string]bool{}
	for _, item := range after {
		kept[match.Identity(item.Text)] = true
	}
	shared := 0
	for _, item := range before {
		if kept[match.Identity(item.Text)] {
			shared++
		}
	}
	return float64(shared) / float64(max(len(before), 1))
}

const samePlanLikeness = 0.5

func renameHint(from, to string) string {
	return fmt.Sprintf("to carry its todos over, run in the project's root: todosync mirror %s --renamed-from %s", text.ShellWord(to), text.ShellWord(from))
}

// adviseOnNewPlan warns, on a plan's first mirror, of what would surprise later.
func (r *run) adviseOnNewPlan(s *Source) {
	if r.rehearsal || r.store == nil {
		return
	}
	if known, err := r.findMirrored(provider.Plan, s.List.ID); known != nil || err != nil {
		return
	}
	if _, err := r.PlanPath(s.List.ID); err != nil {
		r.warn(s.List.ID, problem.New("hooks and commands that name no plan will not find this one: it is not a Markdown file inside the project").
			Hint("name it with --plan or TODOSYNC_PLAN"))
	}
	for _, known := range r.mirrored[provider.Plan] {
		if known.Forgotten || known.Todos == 0 {
			continue
		}
		if _, err := r.follow(known.List.ID); errors.Is(err, fs.ErrNotExist) && likeness(known.List.Items, s.List.Items) > samePlanLikeness {
			r.warn(s.List.ID, problem.New("this looks like %s, which is missing and still has its todos", known.List.ID).
				Hint("%s", renameHint(known.List.ID, s.List.ID)))
		}
	}
}

// examineLost looks for the file that holds most of a missing plan's steps.
func (r *run) examineLost(lost lostPlan, markdown []string) provider.Finding {
	f := finding("moved-plan", lost.List.ID, lost.err.Error(), problem.HintOf(lost.err))
	if !errors.Is(lost.err, fs.ErrNotExist) {
		f.Code = "unreadable-plan"
		return f
	}
	best := samePlanLikeness
	for _, path := range markdown {
		data, err := disk.From(r.ctx).Read(path, plan.MaxSize)
		if err != nil {
			continue
		}
		p, err := plan.Parse(data, plan.Options{})
		if err != nil {
			continue
		}
		if alike := likeness(lost.List.Items, p.List("").Items); alike > best {
			best, f.Message, f.Hint = alike, "the plan has moved, it seems to "+r.Show(path), renameHint(lost.List.ID, r.Show(path))
		}
	}
	return f
}
