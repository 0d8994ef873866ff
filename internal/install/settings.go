package install

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/todosync/todosync/internal/problem"
)

// Settings is a hook that is one entry for each of its events in an agent's JSON settings.
type Settings struct {
	Kind string
	// Path is the settings file. Sign is another file, whose presence shows that the agent is used here.
	Path, Sign string
	// AfterTool and AfterTurn are the events' names; Tools are those that keep a list or a plan.
	AfterTool, AfterTurn string
	Tools                []string
	Timeout              int
	Client               Client
	// BeforeTurn and AfterSubagent, if set, name the events of a prompt and of a sub-agent's
	// end. Earlier versions installed no entries for them, so a hook that lacks one is not broken.
	BeforeTurn, AfterSubagent string
	// AtStart and AtEnd are optional in the same way. AtStart is the event of a start, a resume, a
	// cleared context or a compaction. AtEnd is the end of a session, which may follow an interrupted turn.
	AtStart, AtEnd string
}

// requiredEvents returns the events without which the hook does not work.
func (s Settings) requiredEvents() []string { return []string{s.AfterTool, s.AfterTurn} }

// events returns the events for which Install writes an entry.
func (s Settings) events() []string {
	return slices.DeleteFunc(append(s.requiredEvents(), s.BeforeTurn, s.AfterSubagent, s.AtStart, s.AtEnd), func(event string) bool { return event == "" })
}

// Local returns the hook that is in the agent's [Client.LocalPath].
func (s Settings) Local() Settings {
	s.Path = s.Client.LocalPath
	return s
}

func (s Settings) isLocal() bool { return s.Path == s.Client.LocalPath }

// files returns the hook once for each file that it may be in.
func (s Settings) files() []Settings {
	if s.Client.LocalPath == "" || s.isLocal() {
		return []Settings{s}
	}
	return []Settings{s, s.Local()}
}

// load reads the settings, and checks that they can hold entries for the events.
func (s Settings) load(ctx context.Context, site Site, events []string) (path string, data []byte, err error) {
	path = filepath.Join(site.Root, s.Path)
	if data, err = site.read(ctx, path); err != nil {
		return path, nil, err
	}
	return path, data, s.validate(data, events)
}

func (s Settings) validate(data []byte, events []string) (err error) {
	const hint = "correct it, then run the command again"
	root, syntax := document(data).parse()
	switch {
	case bytes.IndexByte(data, 0) >= 0:
		err = problem.New("%s is UTF-16 or binary", s.Path).Hint("save it as UTF-8")
	case syntax != nil:
		err = problem.New("%s:%d: not valid JSON: %w", s.Path, syntax.line, syntax.cause).Hint(hint)
	case !root.exists():
	case !root.isObject():
		err = problem.New("%s must hold one JSON object", s.Path).Hint(hint)
	case root.member("hooks").exists() && !root.member("hooks").isObject():
		err = problem.New("%s: hooks must be an object", s.Path).Hint(hint)
	default:
		for _, event := range events {
			if list := root.member("hooks").member(event); list.exists() && !list.isArray() {
				err = problem.New("%s: hooks.%s must be an array", s.Path, event).Hint(hint)
			}
		}
	}
	return err
}

// Install adds the entries after those that are there.
func (s Settings) Install(ctx context.Context, site Site, opts Options) (Change, error) {
	path, old, err := s.load(ctx, site, s.events())
	if err != nil {
		return Change{}, err
	}
	command := s.command(site, opts)
	d, inPlace := s.updateInPlace(document(old), command, opts)
	if !inPlace {
		rest, keep := s.without(old)
		// addEntries finds the empty containers in the file again, but not an empty directory.
		files, err := os.ReadDir(filepath.Dir(path))
		if isEmptyDir := err == nil && len(files) == 0; isEmptyDir || slices.Contains(keep, keepDir) {
			keep = []string{keepDir}
		} else {
			keep = nil
		}
		d = s.addEntries(rest, s.events(), command, keep, opts)
	}
	change := Change{Edits: []Edit{rewrite(path, old, []byte(d))}}
	if s.isLocal() {
		change.Notes = append(change.Notes, s.Path+" is for you alone: keep it out of git")
	} else if site.Program != "todosync" {
		change.Notes = append(change.Notes, fmt.Sprintf("the hook runs %s; to share %s, put todosync on the PATH and install again", site.Program, s.Path))
	}
	change.Notes = append(change.Notes, todoToolNotes(ctx, site, s.Client.TodoToolNote)...)
	change.Findings = s.Examine(ctx, site.After(change)).Findings
	return change, nil
}

// Uninstall removes the entries from each file, and whatever was added only to hold them.
func (s Settings) Uninstall(ctx context.Context, site Site) (change Change, err error) {
	keepsDir := false
	for _, file := range s.files() {
		path, old, err := file.load(ctx, site, s.requiredEvents())
		if err != nil && (file.Path == s.Path || s.isMentionedIn(old)) {
			return Change{}, err
		}
		if err == nil && len(s.entries(document(old))) > 0 {
			rest, keep := s.without(old)
			change.Edits = append(change.Edits, rewrite(path, old, rest))
			keepsDir = keepsDir || slices.Contains(keep, keepDir)
		}
	}
	for i := range change.Edits {
		change.Edits[i].Prune = change.Edits[i].Prune && !keepsDir
	}
	return change, nil
}

// isMentionedIn looks for the hook in a file that cannot be parsed, which may be UTF-16.
func (s Settings) isMentionedIn(data []byte) bool {
	return bytes.Contains(bytes.ReplaceAll(data, []byte{0}, nil), []byte(" hook "+s.Kind+" "))
}
