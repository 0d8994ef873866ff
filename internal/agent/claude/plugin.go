package claude

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/text"
)

// IsSparePluginCall reports whether this call comes from the plugin, and must do nothing because
// the project's own hook has an option, such as --no-tick, that the plugin would overrule.
// If the project's hook has no such option, both may act.
func IsSparePluginCall(ctx context.Context, getenv func(string) string) bool {
	began := getenv(ProjectVariable)
	if getenv("CLAUDE_PLUGIN_ROOT") == "" || began == "" {
		return false
	}
	// After a start in a subdirectory, the hook in the top's shared settings does not run. Its
	// options still say what the project wants.
	top := cmp.Or(project.WorkTreeOf(began), began)
	return hookHasOption(ctx, filepath.Join(began, sharedSettings)) || hookHasOption(ctx, filepath.Join(top, localSettings)) ||
		top != began && hookHasOption(ctx, filepath.Join(top, sharedSettings))
}

// hookHasOption reports whether the hook in a settings file has an option other than --nudge.
func hookHasOption(ctx context.Context, settings string) bool {
	const maxSettings = 16 << 20
	data, _ := disk.From(ctx).Read(settings, maxSettings)
	file, _ := text.Decode(data) // Claude Code also reads UTF-16, and a byte order mark
	if !gjson.Valid(file.Text) {
		return false
	}
	entries := strings.ReplaceAll(gjson.Get(file.Text, "hooks.Stop").Raw, " --nudge", "")
	return strings.Contains(entries, " hook "+Name+" --")
}
