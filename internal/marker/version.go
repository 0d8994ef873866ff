package marker

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/address"
	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

// A Version is a plan's steps at one time.
type Version struct {
	*plan.Plan
	Book *address.Book
	// Name is the plan's id, for messages.
	Name string
	// Data is the file's content, and Plannotator the numbering that it was read with.
	Data        []byte
	Plannotator bool

	digest   string
	followed map[*Version]map[int]int
}

// ParseVersion reads a plan.
func ParseVersion(data []byte, opts plan.Options) (*Version, error) {
	p, err := plan.Parse(data, opts)
	if err != nil {
		return nil, err
	}
	return &Version{Plan: p, Book: address.Of(p), Name: opts.Name, Data: data, Plannotator: opts.Plannotator}, nil
}

// Items returns the steps without the examples.
func (v *Version) Items() []provider.Item { return v.List(v.Name).Items }

// Digest is equal for versions in which every address means the same text. A tick does not change it.
func (v *Version) Digest() string {
	if v.digest == "" {
		parts := make([]string, 0, len(v.Steps)+2*len(v.Sections))
		for i := range v.Steps {
			parts = append(parts, v.Steps[i].Text)
			for _, sub := range v.Steps[i].Substeps {
				parts = append(parts, strings.Repeat("\t", sub.Depth)+sub.Text)
			}
		}
		for _, section := range v.Sections {
			parts = append(parts, section.Title, strconv.Itoa(section.First))
		}
		v.digest = memory.Digest(parts...)
	}
	return v.digest
}

// Follow maps the numbers of this version's steps and sub-steps to those of a later one, by their
// texts. The map is empty if the later one is another plan.
func (v *Version) Follow(later *Version) map[int]int {
	if became, known := v.followed[later]; known {
		return became
	}
	became := make(map[int]int, len(v.Steps))
	if v.Digest() == later.Digest() {
		for i := range v.Steps {
			if !v.Steps[i].Example {
				became[i+1] = i + 1
			}
		}
	} else {
		became = match.Follow(v.Items(), later.Items())
		if !match.IsSamePlan(v.Items(), became) {
			clear(became)
		}
	}
	for i := range v.Steps {
		if to := became[i+1]; to > 0 && len(v.Steps[i].Substeps) > 0 {
			maps.Copy(became, match.Follow(v.substepsOf(i+1), later.substepsOf(to)))
		}
	}
	if v.followed == nil {
		v.followed = map[*Version]map[int]int{}
	}
	v.followed[later] = became
	return became
}

// FollowEitherWay is Follow for two versions of which neither need be the later one, as in
// two work trees. They are one plan if either has kept half of the other's steps.
func (v *Version) FollowEitherWay(other *Version) map[int]int {
	became := v.Follow(other)
	if len(became) == 0 {
		became = map[int]int{}
		for there, here := range other.Follow(v) {
			became[here] = there
		}
	}
	return became
}

// substepsOf returns a step's sub-steps for matching. A nested one gets its parent's text
// as its heading, so that equal texts under different parents are told apart.
func (v *Version) substepsOf(number int) []provider.Item {
	substeps := slices.Clone(v.Steps[number-1].Substeps)
	for i, sub := range substeps {
		if sub.Depth > 1 {
			substeps[i].Heading = v.Box(v.Book.Parent(sub.Number)).Text
		}
	}
	return substeps
}

// IsFinished reports whether nothing that is required is open.
func (v *Version) IsFinished() bool { return progress.IsFinished(v.Items()) }

// HasWork reports whether the plan has a step that is no criterion.
func (v *Version) HasWork() bool {
	return slices.ContainsFunc(v.Steps, func(s plan.Step) bool { return !s.Example && !s.Criterion })
}

// positionsWithoutCriteria reads a number or a range as positions among the steps that are no criteria.
func (v *Version) positionsWithoutCriteria(name string) []address.Meaning {
	work := slices.DeleteFunc(v.Items(), func(item provider.Item) bool { return item.Criterion })
	from, to, _ := strings.Cut(name, "-")
	first, _ := strconv.Atoi(from)
	last, _ := strconv.Atoi(cmp.Or(to, from))
	if first < 1 || first > last || last > len(work) {
		return nil
	}
	return []address.Meaning{{First: work[first-1].Number, Last: work[last-1].Number}}
}

// StateOf returns the state of a step or a sub-step, or "" if there is none with
// that number. A struck step is Dropped under any numbering.
func (v *Version) StateOf(number int) provider.State {
	switch box := v.Box(number); {
	case box == nil:
		return ""
	case box.Struck:
		return provider.Dropped
	default:
		return box.State
	}
}

// IsDone reports whether the step or sub-step with a number exists and is ticked.
func (v *Version) IsDone(number int) bool { return v.StateOf(number) == provider.Done }

// CanTick reports whether the step or sub-step with a number exists and is not cancelled.
func (v *Version) CanTick(number int) bool {
	box := v.Box(number)
	return box != nil && box.State != provider.Dropped
}
