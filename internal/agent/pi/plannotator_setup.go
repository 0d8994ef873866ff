package pi

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/text"
)

// HasPlannotator reports whether pi's settings, the project's or the user's, show that plannotator is set up.
func HasPlannotator(root string, getenv func(string) string) bool {
	home := disk.Home(getenv)
	for _, dir := range []string{filepath.Join(root, ".pi"), agentDir(home, root, getenv)} {
		settings := readSettings(dir)
		if disk.Exists(filepath.Join(dir, "plannotator.json")) || strings.Contains(settings.Get("packages").Raw+settings.Get("extensions").Raw, "plannotator") {
			return true
		}
	}
	return false
}

// IsPlannotatorMirrorOff reports whether plannotator's own config.json turns its todos off.
func IsPlannotatorMirrorOff(cwd string, getenv func(string) string) bool {
	_, isOverruled := os.LookupEnv("PLANNOTATOR_TODO_PROVIDER") // for plannotator, even an empty one decides
	return !isOverruled && readJSON(filepath.Join(plannotatorDataDir(cwd, getenv), "config.json")).Get("todoProvider").Str == "off"
}

// plannotatorDataDir chooses the directory as plannotator does.
func plannotatorDataDir(cwd string, getenv func(string) string) string {
	home := disk.Home(getenv)
	if named := text.Trim(getenv("PLANNOTATOR_DATA_DIR")); named != "" {
		return expand(named, home, cwd)
	}
	isUsed := func(dir string) bool {
		return slices.ContainsFunc([]string{"history", "sessions", "drafts", "inbox", "claude-code-mod", "install-flags.json"},
			func(name string) bool { return disk.Exists(filepath.Join(dir, name)) })
	}
	inHome, inXDG := filepath.Join(home, ".plannotator"), filepath.Join(getenv("XDG_DATA_HOME"), "plannotator")
	if filepath.IsAbs(inXDG) && (!disk.Exists(inHome) || isUsed(inXDG) && !isUsed(inHome)) {
		return inXDG
	}
	return inHome
}
