package match

import (
	"slices"
	"testing"
)

func TestAStruckStepIsTheSameStep(t *testing.T) {
	const reason = " (the proxy that operations set up last week already does all of this)"
	for _, texts := range [][2]string{
		{"Add the cache", "~~Add the cache~~"},
		{"Add the cache", "~~Add the cache~~" + reason},
		{"Add the cache", "~~Add the cache~~ superseded by the proxy of the operations team"},
		{"Ship", "~~Ship~~" + reason},
		{"1.2 Add the cache", "~~1.2 Add the cache~~"},
		{"Add the cache", "~~1.2 Add the cache~~" + reason},
		{"1.2 Add the cache", "1.2 ~~Add the cache~~" + reason},
		{"T012 [P] Ship", "T012 [P] ~~Ship~~" + reason},
		{"**Step 1: Ship**", "~~**Step 1: Ship**~~" + reason},
		{"**Step 1: Ship**", "**Step 1: ~~Ship~~**" + reason},
		{"~~Ship~~ (later)", "~~Ship~~" + reason},
	} {
		for _, p := range [][2]string{texts, {texts[1], texts[0]}} {
			// Only an equal text follows to another section, past a close rival.
			checkEdits(t, []edit{
				{p[0] + " to " + p[1], "# One|A|" + p[0] + "|# Two|B", "# One|A|Add the LRU cache|# Two|B|" + p[1], []int{1, 0, 3, 2}},
				{p[0] + " returns as " + p[1], "A|- " + p[0], "A|" + p[1], []int{1, 2}},
			})
		}
	}
}

func TestStruckSteps(t *testing.T) {
	checkEdits(t, []edit{
		{"one of a repeated text", "# One|Commit|# Two|Commit", "# Two|~~Commit~~ (squashed)|# One|Commit", []int{2, 1}},
		{"the strike moved", "A|~~Commit~~|B|Commit", "A|Commit|B|~~Commit~~", []int{1, 2, 3, 4}},
		{"the struck copy removed", "A|~~Ship it~~ (failed)|Ship it", "A|Ship it", []int{1, 3}},
		{"a struck copy added", "A|Ship it", "A|~~Ship it~~ (failed)|Ship it", []int{1, 0, 2}},
		{"a struck copy added, and all relabelled", "A|2. Ship it|B", "N|3. ~~Ship it~~ (failed)|M|5. Ship it", []int{0, 0, 0, 2}},
		{"a correction tidied", "A|~~Use Redis~~ Keep sessions in Postgres", "A|Keep sessions in Postgres", []int{1, 2}},
		{"one struck word in common", "A|~~Blocked~~ Add the cache", "~~Blocked~~ Paint the shed|A", []int{0, 1}},
		{"struck in the middle", "Use ~~the proxy~~ for sessions of guests|A", "A|Use ~~the proxy~~ to queue outgoing mail", []int{2, 0}},
		{"another struck step", "A|Add the cache", "A|~~Add the router~~", []int{1, 0}},
	})
}

// Stored todos are numbered among the texts of one identity.
func TestIdentityKeepsStrikeMarks(t *testing.T) {
	got := []string{Identity("~~Add the cache~~ (later)"), Identity("~~1.2 Ship~~")}
	if want := []string{"~~add the cache~~ (later)", "~~1.2 ship~~"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
