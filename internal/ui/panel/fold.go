package panel

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/view"
)

const (
	// maxWhole is the most unfinished sources that are shown with all their items.
	maxWhole = 4
	// maxBrief is how many sources are named beside the first, if there are more than maxWhole.
	maxBrief = 5
)

// A rank orders sources when not all fit. A higher rank gets its lines first.
type rank int

const (
	finished rank = iota
	stale
	unfinished
	inFlight
	claimed
	current
)

func rankOf(s *view.Source) rank {
	hasClaim := false
	for i := range s.List.Items {
		hasClaim = hasClaim || isClaimed(s, i)
	}
	switch {
	case s.IsCurrent:
		return current
	case !hasClaim && len(s.List.Items) > 0 && progress.IsFinished(s.List.Items):
		return finished
	case s.IsStale:
		return stale
	case hasClaim:
		return claimed
	case isInFlight(s):
		return inFlight
	}
	return unfinished
}

func isClaimed(s *view.Source, index int) bool {
	return s.Todos[index].Assignee != "" && progress.Work(&s.List.Items[index]) != nil
}

// lastActivity orders sources of one rank. It is zero for a plan without a dated claim.
func lastActivity(s *view.Source) time.Time {
	last := s.UsedAt
	for _, claim := range s.Claims {
		if claim.Since.After(last) {
			last = claim.Since
		}
	}
	return last
}

// arrange returns the sections to show, the current plan's first, and the rows that count the rest.
func arrange(sources []*view.Source, opts Options) (sections []section, counts []row) {
	var open, done, unused []*view.Source
	for _, s := range sources {
		switch r := rankOf(s); {
		case r == current:
			open = slices.Insert(open, 0, s)
		case !opts.Folds, r > stale, r == finished && len(sources) == 1:
			open = append(open, s)
		case r == stale:
			unused = append(unused, s)
		default:
			done = append(done, s)
		}
	}
	areTooMany := opts.Folds && len(open) > maxWhole
	if areTooMany {
		slices.SortStableFunc(open, func(a, b *view.Source) int {
			return cmp.Or(cmp.Compare(rankOf(b), rankOf(a)), lastActivity(b).Compare(lastActivity(a)))
		})
		if rest := open[min(len(open), maxBrief+1):]; len(rest) > 0 {
			open = open[:maxBrief+1]
			counts = append(counts, countRow("more unfinished", rest, "todosync status --all"))
		}
	}
	for _, s := range open {
		sections = append(sections, newSection(s, areTooMany && !s.IsCurrent, opts))
	}
	if len(unused) > 0 {
		age := text.Age(view.StaleAfter)
		counts = append(counts, countRow("unused for "+age, unused, "todosync forget --stale "+age))
	}
	if len(done) > view.FewSources {
		return sections, append(counts, countRow("finished", done, "todosync forget --finished"))
	}
	for _, s := range done {
		sections = append(sections, newSection(s, true, opts))
	}
	return sections, counts
}

// countRow sums up sources, as in "… finished: 3 plans, 1 list · todosync forget --finished".
func countRow(what string, sources []*view.Source, command string) row {
	var nouns []string
	counts := map[string]int{}
	add := func(noun string) {
		counts[noun]++
		if counts[noun] == 1 {
			nouns = append(nouns, noun)
		}
	}
	for _, s := range sources {
		add(string(s.List.Kind))
	}
	for _, s := range sources {
		for i := range s.List.Items {
			if isClaimed(s, i) {
				add("claim")
			}
		}
	}
	for i, noun := range nouns {
		nouns[i] = fmt.Sprintf("%d %s", counts[noun], noun)
		if counts[noun] > 1 {
			nouns[i] += "s"
		}
	}
	return row{{Grey, "… " + what + ": " + strings.Join(nouns, ", ") + " · " + command}}
}
