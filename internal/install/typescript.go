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

// render returns the source with the program and the flags that it is to call.
func (t TypeScript) render(program string, opts Options) []byte {
	encoded, _ := json.Marshal(installedCall{program, append([]string{}, opts.Flags()...)})
	before, _, after := cutInstalled(string(t))
	return []byte(before + installedLead + string(encoded) + ";\n" + after)
}

func cutInstalled(code string) (before, encoded, after string) {
	before, rest, _ := strings.Cut(code, installedLead)
	encoded, after, _ = strings.Cut(rest, ";\n")
	return before, encoded, after
}

// callIn returns the program and the flags with which a [TypeScript] was installed.
func callIn(code string) (call installedCall, found bool) {
	_, encoded, _ := cutInstalled(text.WithLF(code))
	found = json.Unmarshal([]byte(encoded), &call) == nil
	return call, found
}
