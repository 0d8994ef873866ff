package install

import (
	"encoding/json"
	"strings"

	"github.com/todosync/todosync/internal/text"
)

// TypeScript is the source of a [File] that an agent loads as code. It has one
// line that begins with installedLead, and only that line differs between installations.
type TypeScript string

const installedLead = "const INSTALLED: { program: string; flags: string[] } = "

type installedCall struct {
	Program string   `json:"program"`
	Flags   []string `json:"flags"`
}

// Render returns the source with the program and the flags that it is to call.
func (t TypeScript) Render(site Site, opts Options) []byte {
	encoded, _ := json.Marshal(installedCall{site.Program, append([]string{}, opts.Flags()...)})
	before, _, after := cutInstalled(string(t))
	return []byte(before + installedLead + string(encoded) + ";\n" + after)
}

// Fault says why an installed copy cannot be trusted to run, or returns "".
func (t TypeScript) Fault(_ Site, installed []byte) string {
	file, err := text.Decode(installed)
	before, encoded, after := cutInstalled(strings.TrimSpace(text.WithLF(file.Text)))
	wantBefore, _, wantAfter := cutInstalled(strings.TrimSpace(string(t)))
	var call installedCall
	switch {
	case err != nil, before != wantBefore, after != wantAfter, json.Unmarshal([]byte(encoded), &call) != nil:
		return "it has been edited, or is from another version of todosync"
	case !CanRun(call.Program, "todosync"):
		return "it runs " + call.Program + ", which cannot be found"
	}
	return ""
}

func cutInstalled(code string) (before, encoded, after string) {
	before, rest, _ := strings.Cut(code, installedLead)
	encoded, after, _ = strings.Cut(rest, ";\n")
	return before, encoded, after
}
