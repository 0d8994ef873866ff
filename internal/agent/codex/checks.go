package codex

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/BurntSushi/toml"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/install"
)

const projectConfig = ".codex/config.toml"

func client() install.Client {
	return install.Client{
		Title: Title, Syntax: install.Syntax{OnlyKeys: []string{"hooks", "description"}}, NeedsTrust: true,
		Check: check, TodoToolNote: todoToolNote,
	}
}

func userDir(site install.Site) string { return cmp.Or(site.Env("CODEX_HOME"), site.InHome(".codex")) }

func userConfig(ctx context.Context, site install.Site) install.Layer {
	return site.ReadLayer(ctx, install.In(userDir(site), "config.toml"), toml.Unmarshal)
}

// projectDirs lists the directories whose .codex is read after a start in dir, the nearest first.
// The list ends at the nearest that holds one of project_root_markers. If none does, it is only dir.
func projectDirs(user install.Layer, dir string) []string {
	markers, isSet := user.Get("project_root_markers").([]any)
	if !isSet {
		markers = []any{".git"}
	}
	dirs := install.Upward(dir)
	top := slices.IndexFunc(dirs, func(dir string) bool {
		return slices.ContainsFunc(markers, func(marker any) bool { return disk.Exists(filepath.Join(dir, fmt.Sprint(marker))) })
	})
	return dirs[:max(top, 0)+1]
}

// configFor returns the settings that Codex reads in dir once the project is trusted.
func configFor(ctx context.Context, site install.Site, user install.Layer, dir string) install.Layers {
	layers := install.Layers{user}
	for _, dir := range slices.Backward(projectDirs(user, dir)) {
		layers = append(layers, site.ReadLayer(ctx, filepath.Join(dir, projectConfig), toml.Unmarshal))
	}
	return layers
}

func check(ctx context.Context, site install.Site, hook install.Settings) (findings []install.Finding) {
	user, start := userConfig(ctx, site), site.Cwd
	if !slices.Contains(projectDirs(user, start), site.Root) {
		findings = append(findings, site.NotLoadedHere(Title))
		start = site.Root
	}
	layers := configFor(ctx, site, user, start)
	for _, layer := range layers {
		if layer.Err != nil {
			return append(findings, site.Unreadable(layer))
		}
	}
	for _, feature := range []string{"hooks", "codex_hooks"} { // the second is its earlier name
		on, path := layers.Get("features", feature)
		if on == false {
			findings = append(findings, site.Finding(install.BrokenHook, path, "the hook is off: features."+feature+" is false", "remove that setting"))
		}
		if on != nil {
			break
		}
	}
	// In a linked work tree, Codex takes the hooks from the same place in the main one.
	root := site.Root
	if sub, err := filepath.Rel(site.WorkTree, root); err == nil {
		root = filepath.Join(site.MainWorkTree(), sub)
	}
	path := filepath.Join(root, hook.Path)
	if file := site.ReadLayer(ctx, path, hook.Client.Syntax.Decode); file.Err != nil {
		return append(findings, site.Unreadable(file))
	}
	entries := hook.EntriesIn(ctx, site, path)
	if own := hook.EntriesIn(ctx, site, filepath.Join(site.Root, hook.Path)); len(entries) == 0 && len(own) > 0 {
		return append(findings, site.Finding(install.BrokenHook, path, "Codex takes a linked work tree's hooks from this file, which lacks todosync's",
			site.RunIn(root, "hook install "+Name+own[0].Options)))
	}
	return append(findings, checkTrust(site, user, path, entries)...)
}

func todoToolNote(ctx context.Context, site install.Site) string {
	if on, _ := configFor(ctx, site, userConfig(ctx, site), site.Root).Get("tools", "update_plan", "enabled"); on == true {
		return ""
	}
	return Title + ` has no todo tool: to turn it on, put "tools.update_plan.enabled = true" at the top of ` + projectConfig
}
