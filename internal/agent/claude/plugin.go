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
	// From a subdirectory the top's shared hook does not run, and its options still stand.
	top := cmp.Or(project.WorkTreeOf(began), began)
	return hookHasOption(ctx, filepath.Join(began, sharedSettings)) || hookHasOption(ctx, filepath.Join(top, localSettings)) ||
		top != began && hookHasOption(ctx, filepath.Join(top, sharedSettings))
}

func hookHasOption(ctx context.Context, settings string) bool {
	const maxSettings = 16 << 20
	data, _ := disk.From(ctx).Read(settings, maxSettings)
	return gjson.ValidBytes(data) && strings.Contains(strings.ReplaceAll(gjson.GetBytes(data, "hooks.Stop").Raw, " --nudge", ""), " hook "+Name+" --")
}
