// Package extension holds the TypeScript file that pi loads, and installs it.
package extension

import (
	_ "embed" // for the extension's source
	"encoding/json"
	"strings"

	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/text"
)

//go:embed todosync.ts
var source string

const (
	// mark must stay as it is, or files that were installed earlier become someone else's.
	mark = `Written by "todosync hook install pi"`
	// settingsLead begins the one line that differs between installations.
	settingsLead = "const INSTALLED: { program: string; flags: string[] } = "
)

type settings struct {
	Program string   `json:"program"`
	Flags   []string `json:"flags"`
}

// Installer writes the extension where pi looks for a project's own.
func Installer() install.Installer {
	return install.File{
		Kind: "pi", Path: ".pi/extensions/todosync.ts", Mark: mark, Render: render, Fault: fault,
		Notes: []string{"pi loads it once the project is trusted (headless: pi -a); in a running pi, type /reload"},
	}
}

func render(site install.Site, opts install.Options) []byte {
	encoded, _ := json.Marshal(settings{site.Program, append([]string{}, opts.Flags()...)})
	before, _, after := cutSettings(source)
	return []byte(before + settingsLead + string(encoded) + ";\n" + after)
}

func cutSettings(code string) (before, encoded, after string) {
	before, rest, _ := strings.Cut(code, settingsLead)
	encoded, after, _ = strings.Cut(rest, ";\n")
	return before, encoded, after
}

func fault(_ install.Site, installed []byte) string {
	file, err := text.Decode(installed)
	before, encoded, after := cutSettings(strings.TrimSpace(text.WithLF(file.Text)))
	wantBefore, _, wantAfter := cutSettings(strings.TrimSpace(source))
	var s settings
	switch {
	case err != nil, before != wantBefore, after != wantAfter, json.Unmarshal([]byte(encoded), &s) != nil:
		return "it has been edited, or is from another version of todosync"
	case !install.CanRun(s.Program, "todosync"):
		return "it runs " + s.Program + ", which cannot be found"
	}
	return ""
}
