package claude

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/project"
)

// IsSparePluginCall reports whether a plugin makes this call in a project whose own hook has
// an option, such as --no-tick, that the plugin would overrule. Without one, both may act.
func IsSparePluginCall(ctx context.Context, getenv func(string) string) bool {
	began := getenv(ProjectVariable)
	if getenv("CLAUDE_PLUGIN_ROOT") == "" || began == "" {
		return false
	}
	const maxSettings = 16 << 20
	// From a subdirectory, Claude Code reads only the local settings of the work tree's top.
	top := cmp.Or(project.WorkTreeOf(began), began)
	for _, path := range []string{filepath.Join(began, ".claude", "settings.json"), filepath.Join(top, ".claude", "settings.local.json")} {
		data, _ := disk.From(ctx).Read(path, maxSettings)
		if gjson.ValidBytes(data) && strings.Contains(strings.ReplaceAll(gjson.GetBytes(data, "hooks.Stop").Raw, " --nudge", ""), " hook "+Name+" --") {
			return true
		}
	}
	return false
}
