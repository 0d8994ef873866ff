package internal_test

import (
	"go/build"
	"io/fs"
	"os"
	"slices"
	"strings"
	"testing"
)

// layers lists the packages from the bottom up. One may import only those of
// the layers below its own. A name with "/..." includes the packages under it.
var layers = []string{
	"provider internal/problem internal/text",
	"internal/disk internal/match internal/progress internal/watch",
	"internal/address internal/outline internal/reconcile",
	"internal/memory internal/title plan",
	"lock internal/marker",
	"internal/mirror",
	"pitodos internal/claudetasks internal/transcript",
	"internal/project",
	"internal/git internal/state internal/tasks/tasklist",
	"internal/catalog internal/journal internal/install internal/tasks/...",
	"internal/commits internal/view internal/agent/...",
	"internal/agent/sigrun internal/agent/pi/extension", // they build on pi's package
	"internal/agent internal/ui/...",
	"internal/app",
	"internal/hook",
	"internal/agent/pi/bridge",
	"cmd/todosync",
}

// pure packages reach neither files nor processes.
var pure = []string{"provider", "internal/match", "internal/address", "internal/progress", "internal/outline", "internal/reconcile", "internal/title", "internal/marker", "internal/ui/panel", "internal/ui/briefing"}

// forTests may import anything.
var forTests = []string{"internal/testkit", "internal/safety", "internal/conformance", "internal/live", "internal/browser", "internal/bench", "internal/agent/agenttest"}

func layerOf(pkg string) int {
	if at := slices.IndexFunc(layers, func(layer string) bool { return slices.Contains(strings.Fields(layer), pkg) }); at >= 0 {
		return at
	}
	return slices.IndexFunc(layers, func(layer string) bool {
		return slices.ContainsFunc(strings.Fields(layer), func(name string) bool {
			prefix, isTree := strings.CutSuffix(name, "...")
			return isTree && strings.HasPrefix(pkg, prefix)
		})
	})
}

func TestImportsKeepTheLayers(t *testing.T) {
	checked := 0
	err := fs.WalkDir(os.DirFS(".."), ".", func(dir string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.IsDir() {
			return err
		}
		if entry.Name() == "testdata" || entry.Name() == ".git" || slices.Contains(forTests, dir) {
			return fs.SkipDir
		}
		if pkg, _ := build.ImportDir("../"+dir, 0); len(pkg.GoFiles) > 0 {
			checkImports(t, dir, pkg.Imports)
			checked++
		}
		return nil
	})
	if err != nil || checked < len(layers) {
		t.Fatalf("checked %d packages: %v", checked, err)
	}
}

func checkImports(t *testing.T, pkg string, imports []string) {
	if layerOf(pkg) < 0 {
		t.Errorf("%s is in no layer", pkg)
	}
	for _, path := range imports {
		own, isOwn := strings.CutPrefix(path, "github.com/todosync/todosync/")
		switch {
		case isOwn && (layerOf(own) < 0 || layerOf(own) >= layerOf(pkg)):
			t.Errorf("%s imports %s, which is not below it", pkg, own)
		case own == "pitodos" && pkg != "internal/project":
			t.Errorf("%s imports pitodos, which only package project may name", pkg)
		case pkg == "provider" && strings.Contains(path, "."):
			t.Errorf("provider imports %s, which is not in the standard library", path)
		case slices.Contains(pure, pkg) && (strings.HasPrefix(path, "os") || own == "internal/disk" || own == "internal/git" || own == "internal/state"):
			t.Errorf("%s is pure, and imports %s", pkg, path)
		}
	}
}
