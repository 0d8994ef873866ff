package gemini

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/project"
)

const projectSettings = ".gemini/settings.json"

var syntax = install.Syntax{Comments: true}

func client() install.Client {
	return install.Client{Title: Title, Syntax: syntax, Check: check, TodoToolNote: todoToolNote, Instructions: instructions}
}

func userDir(site install.Site) string {
	return cmp.Or(install.In(site.Env("GEMINI_CLI_HOME"), ".gemini"), site.InHome(".gemini"))
}

// settingsFor returns the user's settings, and those of the directory in which Gemini CLI is started.
func settingsFor(ctx context.Context, site install.Site, dir string) install.Layers {
	return install.Layers{
		site.ReadLayer(ctx, install.In(userDir(site), "settings.json"), syntax.Decode),
		site.ReadLayer(ctx, filepath.Join(dir, projectSettings), syntax.Decode),
	}
}

func check(ctx context.Context, site install.Site, hook install.Settings) (findings []install.Finding) {
	entriesOf := func(layers install.Layers) []install.Entry {
		return slices.Concat(hook.EntriesIn(ctx, site, layers[0].Path), hook.EntriesIn(ctx, site, layers[1].Path))
	}
	start, layers := site.Cwd, settingsFor(ctx, site, site.Cwd)
	if start != site.Root && len(entriesOf(layers)) == 0 {
		findings = append(findings, site.NotLoadedHere(Title))
		start, layers = site.Root, settingsFor(ctx, site, site.Root)
	}
	if layers[0].Err != nil {
		return append(findings, site.Unreadable(layers[0]))
	}
	if on, path := layers.Get("hooksConfig", "enabled"); on == false {
		findings = append(findings, site.Finding(install.BrokenHook, path, "the hook is off: hooksConfig.enabled is false", "remove that setting"))
	}
	for _, layer := range layers {
		disabled, _ := layer.Get("hooksConfig", "disabled").([]any)
		if slices.ContainsFunc(entriesOf(layers), func(entry install.Entry) bool {
			name, _ := entry.Fields["name"].(string)
			return slices.Contains(disabled, any(cmp.Or(name, fmt.Sprint(entry.Fields["command"]))))
		}) {
			findings = append(findings, site.Finding(install.BrokenHook, layer.Path, "the hook is off: it is listed in hooksConfig.disabled", "remove it from that list"))
		}
	}
	return append(findings, checkTrust(ctx, site, layers, start)...)
}

func checkTrust(ctx context.Context, site install.Site, layers install.Layers, start string) []install.Finding {
	const trustVariable = "GEMINI_CLI_TRUST_WORKSPACE"
	finding := site.Finding(install.UntrustedHook, layers[1].Path, Title+" skips the hook: the folder is not trusted",
		"trust it when "+Title+" asks, or type /permissions trust there; --skip-trust does not load hooks")
	rules := site.ReadLayer(ctx, cmp.Or(site.Env("GEMINI_CLI_TRUSTED_FOLDERS_PATH"), install.In(userDir(site), "trustedFolders.json")), syntax.Decode)
	switch {
	case site.Env(trustVariable) == "false" || site.Env("GEMINI_RESTRICTED_MODE") == "true":
		finding.Hint = "unset " + trustVariable + " and GEMINI_RESTRICTED_MODE"
	case site.Env(trustVariable) == "true", layers[0].Get("security", "folderTrust", "enabled") == false, trusts(rules, start):
		return nil
	case rules.Err != nil:
		finding = site.Unreadable(rules)
	case rules.Values == nil && !disk.IsDir(userDir(site)):
		// Someone who does not use Gemini CLI, or a CI job, may still have the project's hook.
		finding.Message, finding.IsNote = Title+" has not run here yet, and will skip the hook until you trust the folder", true
	}
	return []install.Finding{finding}
}

// trusts goes by the rule with the longest path among those that cover dir.
func trusts(rules install.Layer, dir string) bool {
	longest := ""
	for path, level := range rules.Values {
		covered := path
		if level == "TRUST_PARENT" {
			covered = filepath.Dir(path)
		}
		if len(path) > len(longest) && slices.Contains(install.Upward(dir), project.Resolve(covered)) {
			longest = path
		}
	}
	return rules.Get(longest) == "TRUST_FOLDER" || rules.Get(longest) == "TRUST_PARENT"
}

func todoToolNote(ctx context.Context, site install.Site) string {
	layers := settingsFor(ctx, site, site.Root)
	tracker, _ := layers.Get("experimental", "taskTracker")
	writesTodos, _ := layers.Get("useWriteTodos")
	setting, _ := layers.Get("model", "name")
	model := strings.TrimPrefix(cmp.Or(site.Env("GEMINI_MODEL"), fmt.Sprint(setting)), "auto-")
	if tracker == true || writesTodos != false && strings.HasPrefix(model, "gemini-2") {
		return ""
	}
	return Title + ` has no todo tool with this model: to turn one on, put "experimental": {"taskTracker": true} in ` + projectSettings
}

// instructions lists GEMINI.md, and the files that context.fileName adds to it.
func instructions(ctx context.Context, site install.Site) install.Instructions {
	own := filepath.Join(site.Root, "GEMINI.md")
	if !disk.Exists(own) && !disk.IsDir(filepath.Join(site.Root, filepath.Dir(projectSettings))) {
		return install.Instructions{}
	}
	found := install.Instructions{Files: []string{own}, Import: regexp.MustCompile(`(?:^|\s)@([./A-Za-z]\S*)`)}
	setting, _ := settingsFor(ctx, site, site.Root).Get("context", "fileName")
	names, isList := setting.([]any)
	if !isList {
		names = []any{setting}
	}
	for _, value := range names {
		if name, _ := value.(string); filepath.IsLocal(name) && project.IsMarkdown(name) {
			found.Files = append(found.Files, filepath.Join(site.Root, name))
		}
	}
	return found
}
