package pi

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/install"
)

// ExtensionPath is where pi looks for a project's own copy of the extension.
const ExtensionPath = ".pi/extensions/todosync.ts"

// CheckExtension says why pi would not load the extension. A project that the user has neither
// trusted nor distrusted is no finding, since pi then asks, or is started with -a.
func CheckExtension(ctx context.Context, site install.Site) (findings []install.Finding) {
	userDir := ""
	if home := site.InHome(""); cmp.Or(home, site.Env("PI_CODING_AGENT_DIR")) != "" {
		userDir = agentDir(home, site.Cwd, site.Env)
	}
	read := func(name string) install.Layer {
		return site.ReadLayer(ctx, install.In(userDir, name), install.Syntax{BOM: true}.Decode)
	}
	// The user's own copy, or the package, is loaded everywhere and needs no trust.
	settings := read("settings.json")
	if disk.Exists(install.In(userDir, "extensions/"+filepath.Base(ExtensionPath))) || hasPackage(ctx, site, settings) {
		return nil
	}
	if site.Cwd != site.Root && !disk.Exists(filepath.Join(site.Cwd, ExtensionPath)) {
		findings = append(findings, site.NotLoadedHere(Name))
	}
	own := site.ReadLayer(ctx, filepath.Join(site.Root, ".pi", "settings.json"), install.Syntax{BOM: true}.Decode)
	if rule := ruleAgainst(own, filepath.Join(site.Root, ExtensionPath)); rule != "" {
		findings = append(findings, site.Finding(install.BrokenHook, own.Path,
			fmt.Sprintf("pi skips the extension: %q in \"extensions\" turns it off", rule), "remove that entry"))
	}
	decisions, isTrusted := read("trust.json"), settings.Get("defaultProjectTrust") != "never"
	for _, dir := range install.Upward(site.Root) {
		if decision, isMade := decisions.Get(dir).(bool); isMade {
			isTrusted = decision
			break
		}
	}
	if !isTrusted {
		findings = append(findings, site.Finding(install.UntrustedHook, filepath.Join(site.Root, ExtensionPath),
			"pi skips the extension: the project is not trusted", "type /trust in pi, or start it with -a"))
	}
	return findings
}

// ruleAgainst returns the entry of pi's settings that turns an extension off, or "".
// "-path" outranks "+path", which outranks "!glob".
func ruleAgainst(settings install.Layer, extension string) (excluding string) {
	relative, _ := filepath.Rel(filepath.Dir(settings.Path), extension)
	paths := []string{filepath.ToSlash(relative), filepath.ToSlash(extension)}
	entries, _ := settings.Get("extensions").([]any)
	isForced := false
	for _, entry := range entries {
		rule := cmp.Or(fmt.Sprint(entry), " ")
		isNamed := slices.Contains(paths, strings.TrimPrefix(rule[1:], "./"))
		matches := func(path string) bool { return doublestar.MatchUnvalidated(rule[1:], path) }
		switch {
		case rule[0] == '-' && isNamed:
			return rule
		case rule[0] == '+' && isNamed:
			isForced = true
		case rule[0] == '!' && (slices.ContainsFunc(paths, matches) || matches(filepath.Base(extension))):
			excluding = rule
		}
	}
	if isForced {
		return ""
	}
	return excluding
}

// hasPackage knows a package from a local path by its manifest, and any other by its source's name.
func hasPackage(ctx context.Context, site install.Site, settings install.Layer) bool {
	packages, _ := settings.Get("packages").([]any)
	return slices.ContainsFunc(packages, func(entry any) bool {
		if table, isTable := entry.(map[string]any); isTable {
			entry = table["source"]
		}
		source := fmt.Sprint(entry)
		manifest := site.ReadText(ctx, filepath.Join(expand(source, site.InHome(""), filepath.Dir(settings.Path)), "package.json"))
		return strings.Contains(cmp.Or(gjson.Get(manifest, "name").Str, filepath.Base(source)), "todosync")
	})
}
