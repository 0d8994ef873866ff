package pi

import (
	"cmp"
	"path/filepath"
	"strings"

	"github.com/todosync/todosync/internal/disk"
)

// HasPlannotator reports whether pi's settings, the project's or the user's, show that plannotator is set up.
func HasPlannotator(root string, getenv func(string) string) bool {
	home := cmp.Or(getenv("HOME"), getenv("USERPROFILE"))
	for _, dir := range []string{filepath.Join(root, ".pi"), agentDir(home, root, getenv)} {
		settings := readSettings(dir)
		if disk.Exists(filepath.Join(dir, "plannotator.json")) || strings.Contains(settings.Get("packages").Raw+settings.Get("extensions").Raw, "plannotator") {
			return true
		}
	}
	return false
}
