package provider_test

import (
	"os"
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/todosync/todosync/"

// dependencies lists what a package needs beyond the standard library, itself last.
func dependencies(t *testing.T, dir string) []string {
	t.Helper()
	out, err := exec.Command("go", "list", "-deps", "-f", "{{if not .Standard}}{{.ImportPath}}{{end}}", module+dir).Output()
	if err != nil {
		t.Fatalf("go list %s: %v", dir, err)
	}
	return strings.Fields(string(out))
}

func TestProviderNeedsOnlyTheStandardLibrary(t *testing.T) {
	if got := dependencies(t, "provider"); !slices.Equal(got, []string{module + "provider"}) {
		t.Errorf("provider needs %v", got)
	}
}

func TestSourcesKnowNoProvider(t *testing.T) {
	for _, dir := range []string{"plan", "internal/transcript", "internal/tasklist"} {
		if _, err := os.Stat("../" + dir); err != nil {
			continue
		}
		if slices.Contains(dependencies(t, dir), module+"pitodos") {
			t.Errorf("%s imports pitodos, directly or not", dir)
		}
	}
}
