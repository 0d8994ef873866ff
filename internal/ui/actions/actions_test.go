package actions_test

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/internal/ui/actions"
)

func TestTextCannotEndACommand(t *testing.T) {
	got := actions.Commands([]actions.Annotation{{Level: actions.Error, File: "a:b,%0A\n.md", Line: 3, Title: "T", Message: "50%\r\n::stop\x1b"}})
	if want := "::error file=a%3Ab%2C%250A%0A.md,line=3,title=T::50%25%0A::stop\uFFFD\n"; got != want {
		t.Fatalf("got %q, want %q", got, want)
	}
}

func TestEachLevelHasTenAnnotationsAtMost(t *testing.T) {
	got := actions.Commands(slices.Concat(
		slices.Repeat([]actions.Annotation{{Level: actions.Error}}, 25), slices.Repeat([]actions.Annotation{{Level: actions.Warning}}, 10)))
	if strings.Count(got, "::error") != 10 || strings.Count(got, "::warning") != 10 || strings.Count(got, "more") != 1 || !strings.Contains(got, "::16 more") {
		t.Fatal(got)
	}
}

func TestSummaryStaysWithinItsLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "summary")
	testkit.Write(t, path, "earlier\n")
	for range 3 {
		if err := actions.AppendSummary(path, strings.Repeat("- step\n", 100_000)); err != nil {
			t.Fatal(err)
		}
	}
	if got := testkit.Read(t, path); len(got) > 1<<20 || !strings.HasPrefix(got, "earlier\n") || !strings.HasSuffix(got, "- step\n\nThe rest does not fit in a summary.\n") {
		t.Fatalf("%d bytes, ending %q", len(got), got[len(got)-80:])
	}
}

func TestOtherOutputIsNoCommand(t *testing.T) {
	var out strings.Builder
	_, _ = actions.Defuse(&out, false).Write([]byte("a::b\n ::error::x ##[error]y\n"))
	if want := "a::b\n>  ::error::x ## [error]y\n"; out.String() != want {
		t.Fatalf("got %q, want %q", out.String(), want)
	}
}
