package claude_test

import (
	"path/filepath"
	"testing"

	"github.com/todosync/todosync/internal/agent/claude"
	"github.com/todosync/todosync/internal/testkit"
)

func TestThePluginGivesWayToAnOptionInEachEncodingThatClaudeCodeReads(t *testing.T) {
	const settings = `{"hooks": {"Stop": [{"hooks": [{"type": "command", "command": "todosync hook claude --no-tick"}]}]}}`
	utf16 := []byte("\xff\xfe")
	for _, b := range []byte(settings) {
		utf16 = append(utf16, b, 0)
	}
	for name, content := range map[string]string{"UTF-8": settings, "with a BOM": "\uFEFF" + settings, "UTF-16": string(utf16)} {
		t.Run(name, func(t *testing.T) {
			env := map[string]string{claude.ProjectVariable: t.TempDir(), "CLAUDE_PLUGIN_ROOT": t.TempDir()}
			testkit.Write(t, filepath.Join(env[claude.ProjectVariable], ".claude", "settings.json"), content)
			if !claude.IsSparePluginCall(t.Context(), func(name string) string { return env[name] }) {
				t.Error("the plugin overrules --no-tick")
			}
		})
	}
}
