package marker

import (
	"strconv"

	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

// A Version is a plan's steps at one time.
type Version struct {
	*plan.Plan
	// Name is the plan's id, for messages.
	Name string
	// Data is the file's content, and Plannotator the numbering that it was read with.
	Data        []byte
	Plannotator bool

	digest   string
	labels   map[string][]int // in upper case
	followed map[*Version]map[int]int
}

// ParseVersion reads a plan.
func ParseVersion(data []byte, opts plan.Options) (*Version, error) {
	p, err := plan.Parse(data, opts)
	if err != nil {
		return nil, err
	}
	return &Version{Plan: p, Name: opts.Name, Data: data, Plannotator: opts.Plannotator}, nil
}

// Items returns the steps without the examples.
func (v *Version) Items() []provider.Item { return v.List(v.Name).Items }

// Digest is equal for versions in which every address means the same text. A tick does not change it.
func (v *Version) Digest() string {
	if v.digest == "" {
		parts := make([]string, 0, len(v.Steps)+2*len(v.Sections))
		for i := range v.Steps {
			parts = append(parts, v.Steps[i].Text)
		}
		for _, section := range v.Sections {
			parts = append(parts, section.Title, strconv.Itoa(section.First))
		}
		v.digest = memory.Digest(parts...)
	}
	return v.digest
}

// Follow maps this version's step numbers to those of a later one, by their
// texts. The map is empty if the later one is another plan.
func (v *Version) Follow(later *Version) map[int]int {
	if became, known := v.followed[later]; known {
		return became
	}
	became := make(map[int]int, len(v.Steps))
	if v.Digest() == later.Digest() {
		for i := range v.Steps {
			became[i+1] = i + 1
		}
	} else if became = match.Follow(v.Items(), later.Items()); !match.IsSamePlan(v.Items(), became) {
		clear(became)
	}
	if v.followed == nil {
		v.followed = map[*Version]map[int]int{}
	}
	v.followed[later] = became
	return became
}

// IsFinished reports whether no step is open.
func (v *Version) IsFinished() bool {
	done, total := v.List(v.Name).Progress()
	return done == total
}

// IsDone reports whether the step with a number exists and is ticked.
func (v *Version) IsDone(number int) bool {
	step, err := v.Step(number)
	return err == nil && step.State == provider.Done
}
