package install_test

import (
	"path/filepath"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/testkit"
)

func fileOfVersion(version string) install.File {
	source := install.TypeScript("// ours\nconst INSTALLED: { program: string; flags: string[] } = {};\nrun(" + version + ");\n")
	return install.File{Kind: "pi", Path: "hook.ts", Mark: "ours", Code: source}
}

func TestAnOldFileIsToldFromAnEditedOne(t *testing.T) {
	old, current, opts := fileOfVersion("1"), fileOfVersion("2"), install.Options{NoTick: true, Common: []string{"--plan=it's.md"}}
	for name, test := range map[string]struct{ from, to, code string }{
		"as written":       {"", "", install.OutdatedHook},
		"with CRLF":        {"\n", "\r\n", install.OutdatedHook},
		"with a BOM":       {"// ours", "\uFEFF// ours", install.OutdatedHook},
		"edited":           {"run(", "mine(", install.BrokenHook},
		"program is amiss": {`"go"`, `"/nowhere/go"`, install.BrokenHook},
	} {
		t.Run(name, func(t *testing.T) {
			site := newSite(t)
			site.Program = "go" // any program that can be found
			first, _ := old.Install(t.Context(), site, opts)
			want, _ := current.Install(t.Context(), site, opts)
			testkit.Write(t, filepath.Join(site.Root, old.Path), strings.ReplaceAll(string(first.Edits[0].Data), test.from, test.to))
			if test.from == `"go"` {
				t.Setenv("PATH", "")
			}
			site.Program = "/elsewhere/todosync"
			findings := current.Examine(t.Context(), site).Findings
			if len(findings) != 1 || findings[0].Code != test.code || !strings.Contains(findings[0].Hint, `hook install pi --no-tick --plan='it'\''s.md'`) {
				t.Fatalf("%+v", findings)
			}
			if update := findings[0].Update.Edits; test.code == install.OutdatedHook && string(update[0].Data) != string(want.Edits[0].Data) || test.code == install.BrokenHook && update != nil {
				t.Errorf("the update is %+v", update)
			}
		})
	}
}
