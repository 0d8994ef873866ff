package pi

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/install"
)

// ExtensionPath is where pi looks for a project's own copy of the extension.
const ExtensionPath = ".pi/extensions/todosync.ts"

// CheckExtension says why pi would not load the extension. It says nothing of a
// project on which pi has no decision, since pi asks, or is given -a.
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
