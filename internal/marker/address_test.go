package marker

import (
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/address"
	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

func parsed(t *testing.T, source string) *Version {
	t.Helper()
	v, err := ParseVersion([]byte(source), plan.Options{})
	if err != nil {
		t.Fatal(err)
	}
	return v
}

// checkPrintedAddresses reads each address back as a command does, and as a marker does.
func checkPrintedAddresses(t *testing.T, v *Version) {
	t.Helper()
	for n := 1; n <= len(v.Steps) || v.Box(n) != nil; n++ {
		if !v.CanTick(n) {
			continue
		}
		for _, printed := range []string{v.Box(n).Address, v.Book.Lead(n)} {
			if m, err := v.Book.Find(printed, ""); err != nil || m.First != n || m.Last != n || address.IsTodoID(printed) {
				t.Fatalf("in %q, a command reads %s, the address of box %d, as %+v, %v", v.Data, printed, n, m, err)
			}
			found := Find("[DONE:" + printed + "]")
			if len(found) != 1 {
				t.Fatalf("%s makes no marker", printed)
			}
			for _, byPosition := range []bool{false, true} {
				chosen := Resolve(found[0], []Candidate{{Plan: "a", Seen: []*Version{v}, Today: v, ByPosition: byPosition}}, nil).Chosen
				if chosen == nil || !slices.Equal(chosen.Steps, []int{n}) {
					t.Fatalf("in %q, a marker reads %s, the address of box %d, as %+v", v.Data, printed, n, chosen)
				}
			}
		}
	}
}

func TestEveryPrintedAddressMeansItsBox(t *testing.T) {
	labels := []string{"", "", "0.", "9.", "1.", "2.", "3.", "1.1", "1.2", "2.1", "1.1.1", "1-2", "01-02", "T001", "t-1", "TASK001", "N1.", "Task 2:", "Step 1:", "20261225."}
	random := rand.New(rand.NewPCG(1, 1))
	for range 3000 {
		var source strings.Builder
		for i := range 1 + random.IntN(7) {
			if random.IntN(4) == 0 {
				fmt.Fprintf(&source, "## %s Part\n", labels[random.IntN(len(labels))])
			}
			fmt.Fprintf(&source, "%s- [ ] %s Work %c\n", strings.Repeat("  ", random.IntN(3)*min(i, 1)), labels[random.IntN(len(labels))], 'a'+i)
		}
		checkPrintedAddresses(t, parsed(t, source.String()))
	}
}

func FuzzPrintedAddresses(f *testing.F) {
	f.Add("# Task 1\n- [ ] 2. A\n  - [ ] 1-2 b\n    - [ ] c\n- [ ] T001 D (depends on 2)\n```\n- [ ] E\n```\n")
	f.Fuzz(func(t *testing.T, source string) {
		if v, err := ParseVersion([]byte(source), plan.Options{}); err == nil {
			checkPrintedAddresses(t, v)
		}
	})
}

func TestMarkersOfSectionsAndSubsteps(t *testing.T) {
	v := parsed(t, "# Task 1: Parser\n- [ ] Step 1: Test\n- [ ] Step 2: Build\n  - [ ] Lexer\n- [ ] ~~Step 3: Tune~~\n# Task 2: Cache\n- [ ] Step 1: Sketch\n- [ ] Step 2: Store\n")
	for message, want := range map[string]string{
		"[DONE:Task 1]": "[1 2]", "[DONE:tasks 1, 2]": "[1 2 4 5]", "[DONE:Task 1 to Task 2]": "[1 2 4 5]", "[DONE:Task 4]": "none",
		"[DONE:Task 2 Step 1]": "[4]", "[DONE:task2, step 2]": "[5]", "[DONE:Task 2 Step 7]": "none", "[DONE:step 4]": "[4]",
		"[DONE:2]": "waits", "Cache [DONE:2]": "[4 5]", "[DONE:@2.1]": "[6]", "[DONE:2.1]": "waits", "Lexer [DONE:2.1]": "[6]", "[DONE:2.2]": "none", "[DONE:3]": "none",
	} {
		got := "none"
		switch verdict := Resolve(Find(message)[0], []Candidate{{Plan: "a", Seen: []*Version{v}, Today: v}}, nil); {
		case verdict.Chosen != nil:
			got = fmt.Sprint(verdict.Chosen.Steps)
		case len(verdict.Doubt) > 0:
			got = "waits"
		}
		if got != want {
			t.Errorf("%s: got %s, want %s", message, got, want)
		}
	}
}

func TestARangeDoesNotReportWhatItsWriterSawAsCancelled(t *testing.T) {
	seen, today := parsed(t, "- [ ] A\n- [ ] ~~B~~\n- [ ] C\n"), parsed(t, "- [ ] A\n- [ ] B\n- [ ] C\n")
	if chosen := Resolve(Find("[DONE:1-3]")[0], []Candidate{{Plan: "a", Seen: []*Version{seen}, Today: today}}, nil).Chosen; !slices.Equal(chosen.Steps, []int{1, 3}) {
		t.Errorf("it ticks %v", chosen.Steps)
	}
}

func TestImplied(t *testing.T) {
	// The steps are 1 and 2, and the sub-steps 3 to 9.
	v := parsed(t, "- [ ] A\n  - [ ] b\n    - [ ] c\n    - [ ]* d\n  - [ ] e\n  - [ ] ~~f~~\n- [x] G\n  - [x] h\n  - [x]* i\n")
	for _, c := range []struct {
		becomes       provider.State
		numbers, want []int
	}{
		{provider.Done, []int{4}, []int{3}}, {provider.Done, []int{4, 6}, []int{1, 3}}, {provider.Done, []int{5}, nil}, {provider.Done, []int{6}, nil},
		{provider.Done, []int{3, 6}, nil}, {provider.Done, []int{1, 4, 6}, []int{3}}, {provider.Dropped, []int{4}, nil},
		{provider.Open, []int{8}, []int{2}}, {provider.Open, []int{9}, nil}, {provider.Open, []int{4}, nil},
	} {
		if got := slices.Sorted(maps.Keys(v.Implied(c.becomes, c.numbers))); !slices.Equal(got, c.want) {
			t.Errorf("setting %v to %s changes the parents %v, want %v", c.numbers, c.becomes, got, c.want)
		}
	}
}
