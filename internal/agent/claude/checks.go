package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/claudetasks"
	"github.com/todosync/todosync/internal/install"
)

const (
	sharedSettings = claudetasks.SharedSettings
	localSettings  = claudetasks.LocalSettings
	pluginPrefix   = "todosync@"
	hookCall       = "todosync hook " + Name
	hooksOff       = "disableAllHooks"
	todoToolsOn    = claudetasks.ToolsVariable
)

var syntax = install.Syntax{BOM: true, UTF16: true}

func client() install.Client {
	return install.Client{
		Title: Title, Syntax: syntax, LocalPath: localSettings,
		HasHookElsewhere: hasHookElsewhere, Check: check, TodoToolNote: todoToolNote, Instructions: instructions,
	}
}

func userDir(site install.Site) string {
	return cmp.Or(site.Env("CLAUDE_CONFIG_DIR"), site.InHome(".claude"))
}

// settingsFor returns the files that Claude Code reads when it is started in dir. The
// first is the user's, and the second the shared one. Of the directories above, it
// reads only the local settings at the top of the repository's main work tree.
func settingsFor(ctx context.Context, site install.Site, dir string) (layers install.Layers) {
	for _, path := range slices.Compact([]string{
		install.In(userDir(site), "settings.json"), filepath.Join(dir, sharedSettings),
		filepath.Join(dir, localSettings), install.In(site.MainWorkTree(), localSettings),
	}) {
		layers = append(layers, site.ReadLayer(ctx, path, syntax.Decode))
	}
	return layers
}

func hasHookElsewhere(ctx context.Context, site install.Site) bool {
	layers := settingsFor(ctx, site, site.Root)
	return callsTodosync(layers) || len(unreadableHooks(ctx, site, layers)) > 0
}

// unreadableHooks reports the files that would give the plugin or a hook, if Claude Code could read them.
func unreadableHooks(ctx context.Context, site install.Site, layers install.Layers) (findings []install.Finding) {
	for _, layer := range layers {
		if layer.Err == nil {
			continue
		}
		if content := site.ReadText(ctx, layer.Path); strings.Contains(content, `"`+pluginPrefix) || strings.Contains(content, hookCall) {
			findings = append(findings, site.Unreadable(layer))
		}
	}
	return findings
}

func enablesPlugin(layers install.Layers) bool {
	for _, layer := range layers {
		plugins, _ := layer.Get("enabledPlugins").(map[string]any)
		for name := range plugins {
			if on, _ := layers.Get("enabledPlugins", name); on == true && strings.HasPrefix(name, pluginPrefix) {
				return true
			}
		}
	}
	return false
}

// callsTodosync reports whether some settings have a hook of todosync's, also one written by hand.
func callsTodosync(layers install.Layers) bool {
	return enablesPlugin(layers) || slices.ContainsFunc(layers, func(layer install.Layer) bool {
		hooks, _ := json.Marshal(layer.Get("hooks"))
		return strings.Contains(string(hooks), hookCall)
	})
}

func check(ctx context.Context, site install.Site, hook install.Settings) (findings []install.Finding) {
	layers := settingsFor(ctx, site, site.Cwd)
	hasEntries := func(layer install.Layer) bool { return len(hook.EntriesIn(ctx, site, layer.Path)) > 0 }
	// The plugin does nothing if the project's own hook has an option: see IsSparePluginCall.
	isServed := callsTodosync(layers) && !hookHasOption(ctx, filepath.Join(site.Root, sharedSettings))
	if site.Cwd != site.Root && !isServed && !slices.ContainsFunc(layers, hasEntries) {
		findings = append(findings, notLoadedHere(ctx, site, hook))
		layers = settingsFor(ctx, site, site.Root)
	}
	findings = append(findings, unreadableHooks(ctx, site, layers)...)
	for _, layer := range layers {
		if event := malformedEvent(layer); event != "" && hasEntries(layer) {
			findings = append(findings, site.Finding(install.BrokenHook, layer.Path, Title+" ignores this file's hooks: an entry for "+event+" is malformed",
				`give each event a list such as [{"matcher": "Bash", "hooks": [{"type": "command", "command": "...", "timeout": 10}]}]`))
		}
	}
	if path := turnsHooksOff(layers); path != "" {
		findings = append(findings, site.Finding(install.BrokenHook, path, "the hook is off: "+hooksOff+" is set",
			"remove that setting, or set it to false in "+localSettings))
	}
	// Claude Code takes these from the user's settings, and not from a project's.
	for _, name := range []string{"CLAUDE_CODE_SIMPLE", "CLAUDE_CODE_SAFE_MODE"} {
		if value, path := variable(site, layers[:1], name); isOn(value) {
			findings = append(findings, site.Finding(install.BrokenHook, path, "the hook of "+Title+" is off: "+name+" is set", "unset that variable"))
		}
	}
	return append(findings, checkRepeats(ctx, site, hook, layers)...)
}

// malformedEvent returns an event whose entries do not have the shape that Claude Code requires, or "".
func malformedEvent(layer install.Layer) string {
	type action struct {
		Type, Command string
		Timeout       float64
	}
	type entry struct {
		Matcher string
		Hooks   []action
	}
	isIncomplete := func(e entry) bool {
		return e.Hooks == nil || slices.ContainsFunc(e.Hooks, func(a action) bool { return a.Type == "" || a.Type == "command" && a.Command == "" })
	}
	events, _ := layer.Get("hooks").(map[string]any)
	for _, event := range slices.Sorted(maps.Keys(events)) {
		var entries []entry
		encoded, _ := json.Marshal(events[event])
		if json.Unmarshal(encoded, &entries) != nil || slices.ContainsFunc(entries, isIncomplete) {
			return event
		}
	}
	return ""
}

func notLoadedHere(ctx context.Context, site install.Site, hook install.Settings) install.Finding {
	finding := site.NotLoadedHere(Title)
	entries := slices.Concat(hook.EntriesIn(ctx, site, filepath.Join(site.Root, sharedSettings)), hook.EntriesIn(ctx, site, filepath.Join(site.Root, localSettings)))
	if site.Root == site.WorkTree && len(entries) > 0 {
		finding.Hint += ", or " + site.RunIn(site.MainWorkTree(), "hook install "+Name+entries[0].Options+" --local")
	}
	return finding
}

// turnsHooksOff returns the file that turns all hooks off, or "". A project's shared settings
// cannot turn them on again once the user has turned them off.
func turnsHooksOff(layers install.Layers) string {
	if layers[1].Get(hooksOff) == false {
		layers = slices.Delete(slices.Clone(layers), 1, 2)
	}
	if off, path := layers.Get(hooksOff); off == true {
		return path
	}
	return ""
}

// checkRepeats finds hooks that disagree. Claude Code runs equal commands once, and others side by side.
func checkRepeats(ctx context.Context, site install.Site, hook install.Settings, layers install.Layers) []install.Finding {
	first, options := "", ""
	for _, layer := range layers {
		switch entries := hook.EntriesIn(ctx, site, layer.Path); {
		case len(entries) == 0 || layer.Err != nil:
		case first == "":
			first, options = site.Show(layer.Path), entries[0].Options
		case entries[0].Options != options:
			return []install.Finding{site.Finding(install.RepeatedHook, layer.Path, "the hook also runs from "+first+", with other options",
				"give both the same options, or remove one").AsNote()}
		}
	}
	return nil
}

// variable returns what Claude Code has in its environment, and the file that sets it, if one does.
func variable(site install.Site, layers install.Layers, name string) (value, path string) {
	if value, path := layers.Get("env", name); value != nil {
		return fmt.Sprint(value), path
	}
	return site.Env(name), ""
}

func isOn(value string) bool {
	return slices.Contains([]string{"1", "true", "yes", "on"}, strings.ToLower(strings.TrimSpace(value)))
}

func todoToolNote(ctx context.Context, site install.Site) string {
	state := cmp.Or(install.In(site.Env("CLAUDE_CONFIG_DIR"), ".claude.json"), site.InHome(".claude.json"))
	layers := settingsFor(ctx, site, site.Root)
	withState := append(install.Layers{site.ReadLayer(ctx, state, syntax.Decode)}, layers...)
	on, _ := variable(site, withState, todoToolsOn)
	model, _ := variable(site, withState, "ANTHROPIC_MODEL")
	setting, _ := layers.Get("model")
	// These models have the tools whatever the variable says.
	if isOn(on) || regexp.MustCompile(`claude-(3-|(sonnet|haiku)-4|opus-4-[5-7]|sonnet-5$)`).MatchString(cmp.Or(model, fmt.Sprint(setting))) {
		return ""
	}
	return Title + ` gives its newer models no todo tool: to turn it on, put "env": {"` + todoToolsOn + `": "1"} in ` + sharedSettings
}
