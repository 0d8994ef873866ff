package marker

import (
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/address"
	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/internal/text"
)

// OpenStepsCalled returns the open steps that words clearly name: the one step or sub-step
// with that very text, else the required steps under the one heading with that text.
func (v *Version) OpenStepsCalled(words string) (steps []int) {
	identity := func(s string) string { return match.Identity(text.WithoutMarkdown(text.Line(s))) }
	wanted, label := identity(words), address.Label(text.WithoutMarkdown(text.Line(words)))
	// "Step 2: Commit" is not the step "Step 4: Commit".
	fits := func(other, otherLabel string) bool {
		return identity(other) == wanted && (label == "" || otherLabel == "" || strings.EqualFold(label, otherLabel))
	}
	var found []address.Meaning
	for n := 1; n <= len(v.Steps) || v.Box(n) != nil; n++ {
		if box := v.Box(n); box != nil && fits(box.Text, box.Label) {
			found = append(found, address.Meaning{First: n, Last: n})
		}
	}
	for _, section := range v.Sections {
		// A heading over all of a plan is its title, which a first task often repeats.
		isTitle := section.Label == "" && section.First == 1 && section.Last == len(v.Steps)
		isRepeatedByBox := len(found) == 1 && found[0].First == section.First
		if !isTitle && !isRepeatedByBox && fits(section.Title, section.Label) {
			found = append(found, address.Meaning{First: section.First, Last: section.Last, IsGroup: true})
		}
	}
	if len(found) != 1 {
		return nil
	}
	return slices.DeleteFunc(v.Book.Boxes(found[0]), func(n int) bool {
		box := v.Box(n)
		return !progress.IsOpen(&box.Item) || found[0].IsGroup && (box.Optional || box.Criterion)
	})
}
