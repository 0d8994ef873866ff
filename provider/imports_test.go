package provider_test

import (
	"go/build"
	"slices"
	"strings"
	"testing"
)

func imports(t *testing.T, dir string) []string {
	t.Helper()
	pkg, err := build.ImportDir(dir, 0)
	if err != nil {
		t.Fatal(err)
	}
	return pkg.Imports
}

func TestProviderImportsOnlyTheStandardLibrary(t *testing.T) {
	for _, path := range imports(t, ".") {
		if host, _, _ := strings.Cut(path, "/"); strings.Contains(host, ".") {
			t.Errorf("provider imports %s", path)
		}
	}
}

func TestSourcesKnowNoProvider(t *testing.T) {
	for _, dir := range []string{"plan", "internal/transcript", "internal/tasks/tasklist"} {
		if slices.Contains(imports(t, "../"+dir), "github.com/todosync/todosync/pitodos") {
			t.Errorf("%s imports pitodos", dir)
		}
	}
}
