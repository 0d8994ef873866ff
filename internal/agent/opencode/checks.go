package opencode

import (
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/todosync/todosync/internal/install"
)

// check says why OpenCode, started with the user's environment, would not load the plugin.
func check(_ context.Context, site install.Site) (findings []install.Finding) {
	for _, variable := range []string{"OPENCODE_PURE", "OPENCODE_DISABLE_PROJECT_CONFIG"} {
		if value := site.Env(variable); value == "1" || strings.EqualFold(value, "true") {
			findings = append(findings, site.Finding(install.BrokenHook, filepath.Join(site.Root, pluginPath),
				Title+" skips the plugin: "+variable+" is set", "unset "+variable))
		}
	}
	return findings
}

func todoToolNote(ctx context.Context, site install.Site) string {
	userDir := install.In(cmp.Or(site.Env("XDG_CONFIG_HOME"), site.InHome(".config")), "opencode")
	var layers install.Layers
	for _, dir := range []string{userDir, site.Root, filepath.Join(site.Root, ".opencode")} {
		for _, name := range []string{"opencode.json", "opencode.jsonc"} {
			layers = append(layers, site.ReadLayer(ctx, install.In(dir, name), install.Syntax{Comments: true, BOM: true}.Decode))
		}
	}
	// The first of these that is set decides.
	for _, keys := range [][]string{
		{"agent", "build", "permission", todoWrite}, {"agent", "build", "tools", todoWrite},
		{"permission", todoWrite}, {"tools", todoWrite}, {"permission", "*"}, {"permission"},
	} {
		switch value, path := layers.Get(keys...); value {
		case nil:
		case "deny", false:
			return Title + " has no todo tool here, since " + strings.Join(keys, ".") + " in " + site.Show(path) + " denies todowrite"
		default:
			return ""
		}
	}
	return ""
}
