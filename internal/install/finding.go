package install

import (
	"fmt"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// The codes of findings.
const (
	BrokenHook    = "broken-hook"
	UntrustedHook = "untrusted-hook"
	Subdirectory  = "subdirectory"
	RepeatedHook  = "repeated-hook"
	OutdatedHook  = "outdated-hook"
	OutdatedBlock = "outdated-block"
)

// A Finding is something amiss with what todosync has installed.
type Finding struct {
	provider.Finding
	// IsNote is true if nothing is known to fail. A note changes no exit code.
	IsNote bool
	// Update, if it has edits, mends the finding and keeps the user's choices.
	Update Change

	isUnreadable bool
}

// Finding returns a finding about a file. The path may be empty.
func (s Site) Finding(code, path, message, hint string) Finding {
	return Finding{Finding: provider.Finding{Code: code, Warning: provider.Warning{File: s.Show(path), Message: message, Hint: hint}}}
}

// AsNote returns the finding as a note.
func (f Finding) AsNote() Finding {
	f.IsNote = true
	return f
}

// Unreadable is the finding for a file of an agent's that has an error.
func (s Site) Unreadable(layer Layer) Finding {
	finding := s.Finding(BrokenHook, layer.Path, "the hook cannot run: "+layer.Err.Error(), problem.HintOf(layer.Err))
	finding.isUnreadable = true
	return finding
}

// NotLoadedHere is the finding for an agent that has the hook only if it is started at the root.
func (s Site) NotLoadedHere(title string) Finding {
	return s.Finding(Subdirectory, "", fmt.Sprintf("%s does not load the hook when it is started in %s", title, s.Show(s.Cwd)),
		fmt.Sprintf("start %s in %s", title, s.Root))
}

// RunIn returns a hint to run todosync with some words in dir, which works from the current directory.
func (s Site) RunIn(dir, words string) string {
	if dir != s.Cwd {
		words = "-C " + text.ShellWord(dir) + " " + words
	}
	return `run "todosync ` + words + `"`
}

// broken is the finding for a hook that installing again mends. The words are its kind and its options.
func (s Site) broken(words, path, message string) Finding {
	return s.Finding(BrokenHook, path, message, s.RunIn(s.Root, "hook install "+words)+" again")
}

// outdated is the note for a hook that works, and that installing again would change.
func (s Site) outdated(words, path, message string, update Edit) Finding {
	finding := s.Finding(OutdatedHook, path, message, s.RunIn(s.Root, "hook install "+words)).AsNote()
	finding.Update.Edits = []Edit{update}
	return finding
}
