package codex

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/install"
)

// checkTrust finds what the user has not let Codex run. Only the user's own settings can give trust.
func checkTrust(site install.Site, user install.Layer, path string, entries []install.Entry) (findings []install.Finding) {
	const trustHooks = "type /hooks in Codex, and trust todosync's entries"
	if !disk.IsDir(userDir(site)) {
		// Someone who does not use Codex, or a CI job, may still have the project's hook.
		return []install.Finding{site.Finding(install.UntrustedHook, path,
			"Codex has not run here yet, and will skip the hook until you trust it", "trust the project when Codex asks, then "+trustHooks).AsNote()}
	}
	if !trustsProject(site, user) {
		findings = append(findings, site.Finding(install.UntrustedHook, path, "Codex skips the hook: the project is not trusted",
			fmt.Sprintf(`trust it when Codex asks, or set trust_level = "trusted" under [projects.%q] in %s`, site.Root, user.Path)))
	}
	var untrusted, disabled []string
	for _, entry := range entries {
		key := fmt.Sprintf("%s:%s:%d:%d", path, snakeCase(entry.Event), entry.Group, entry.Index)
		if user.Get("hooks", "state", key, "enabled") == false {
			disabled = append(disabled, entry.Event)
		} else if user.Get("hooks", "state", key, "trusted_hash") != trustHash(entry) {
			untrusted = append(untrusted, entry.Event)
		}
	}
	if len(disabled) > 0 {
		findings = append(findings, site.Finding(install.BrokenHook, user.Path, "the hook is off for "+strings.Join(disabled, ", "), "type /hooks in Codex, and turn it on"))
	}
	if len(untrusted) > 0 {
		findings = append(findings, site.Finding(install.UntrustedHook, path,
			"Codex skips the hook for "+strings.Join(untrusted, ", ")+": it is new or changed, and not trusted", trustHooks))
	}
	return findings
}

// trustsProject goes by the first that has a setting of: the root, the top of Codex's project,
// and the main work tree. Trust in any other directory above does not count.
func trustsProject(site install.Site, user install.Layer) bool {
	dirs := projectDirs(user, site.Root)
	for _, dir := range []string{site.Root, dirs[len(dirs)-1], site.MainWorkTree()} {
		if level := user.Get("projects", dir, "trust_level"); level != nil {
			return level == "trusted"
		}
	}
	return false
}

// trustHash is what Codex saves when the user trusts an entry: the SHA-256 of compact
// JSON with sorted keys, of the event and a group that holds this command alone.
func trustHash(entry install.Entry) string {
	command := map[string]any{"async": false, "timeout": 600}
	maps.Copy(command, entry.Fields)
	maps.DeleteFunc(command, func(key string, value any) bool {
		return value == nil || !slices.Contains([]string{"type", "command", "async", "timeout", "statusMessage", "additionalContextLimit"}, key)
	})
	identity := map[string]any{"event_name": snakeCase(entry.Event), "hooks": []any{command}}
	if entry.Matcher != "" {
		identity["matcher"] = entry.Matcher
	}
	var encoded bytes.Buffer
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(identity) // it was decoded from JSON
	return fmt.Sprintf("sha256:%x", sha256.Sum256(bytes.TrimSpace(encoded.Bytes())))
}

func snakeCase(event string) string {
	return strings.ToLower(regexp.MustCompile(`\B[A-Z]`).ReplaceAllString(event, "_$0"))
}
