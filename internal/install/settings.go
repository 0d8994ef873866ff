package install

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
)

// Settings is a hook that is one entry for each of its events in an agent's JSON settings.
type Settings struct {
	Kind string
	// Path is the file, and Sign another by which to tell that the agent is used here.
	Path, Sign string
	// AfterTool and AfterTurn are the events' names; Tools are those that keep a list or a plan.
	AfterTool, AfterTurn string
	Tools                []string
	Timeout              int
	// Client is what only this agent knows of its settings.
	Client Client
	// BeforeTurn and AfterSubagent, if set, name the events of a prompt and of a sub-agent's
	// end. Earlier versions installed no entries for them, so a hook that lacks one is not broken.
	BeforeTurn, AfterSubagent string
}

// SessionStart is every agent's event for a start, a resume, a cleared context and a
// compaction. Its entry has no matcher, so that it gets all of them.
const SessionStart = "SessionStart"

// requiredEvents returns the events without which the hook does not work.
func (s Settings) requiredEvents() []string { return []string{s.AfterTool, s.AfterTurn} }

// events returns the events for which Install writes an entry.
func (s Settings) events() []string {
	return slices.DeleteFunc(append(s.requiredEvents(), s.BeforeTurn, s.AfterSubagent, SessionStart), func(event string) bool { return event == "" })
}

type hookGroup struct {
	Matcher string        `json:"matcher,omitempty"`
	Hooks   []hookCommand `json:"hooks"`
}

type hookCommand struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Timeout int    `json:"timeout"`
}

const (
	commandStart = "command -v "
	commandQuiet = " >/dev/null 2>&1 && "
	commandEnd   = " || echo '{}'"
	// Uninstalling removes what it leaves empty. A comment in the command lists
	// what was there, though empty, before.
	keepComment                      = " # keep: "
	keepDir, keepBlankFile, keepFile = "directory", "blank-file", "file"
)

// command gives the agent an empty answer if the binary is gone.
func (s Settings) command(site Site, opts Options) string {
	program := text.ShellWord(site.Program)
	return commandStart + program + commandQuiet + program + " hook " + s.Kind + opts.words() + commandEnd
}

func (s Settings) group(event, command string, opts Options) hookGroup {
	group := hookGroup{Hooks: []hookCommand{{"command", command, s.Timeout}}}
	if event == s.AfterTool && opts.Nudge {
		group.Matcher = "*" // a reminder follows the calls of other tools
	} else if event == s.AfterTool {
		group.Matcher = strings.Join(s.Tools, "|")
	}
	return group
}

// An entry is one of todosync's commands, and what encloses it, innermost first.
type entry struct {
	command string
	keep    []string
	// path is the command's object, its list, its group, the event, "hooks" and the root.
	path [6]node
}

func (e entry) event() string { return e.path[3].key }

func (s Settings) entries(d document) (entries []entry) {
	root := d.root()
	hooks := root.member("hooks")
	for _, event := range hooks.members() {
		for _, group := range event.members() {
			list := group.member("hooks")
			for _, hook := range list.members() {
				command := hook.member("command").text()
				var keep []string
				if at := strings.LastIndex(command, commandEnd+keepComment); at >= 0 {
					command, keep = command[:at+len(commandEnd)], strings.Fields(command[at+len(commandEnd+keepComment):])
				}
				if strings.HasPrefix(command, commandStart) && strings.HasSuffix(command, commandEnd) && strings.Contains(command, " hook "+s.Kind+" ") {
					entries = append(entries, entry{command, keep, [6]node{hook, list, group, event, hooks, root}})
				}
			}
		}
	}
	return entries
}

// load reads the settings, and checks that they can hold entries for the events.
func (s Settings) load(ctx context.Context, site Site, events []string) (path string, data []byte, err error) {
	path = filepath.Join(site.Root, s.Path)
	if data, err = site.read(ctx, path); err != nil {
		return path, nil, err
	}
	const hint = "correct it, then run the command again"
	root, syntax := document(data).parse()
	switch {
	case bytes.IndexByte(data, 0) >= 0:
		err = problem.New("%s is UTF-16 or binary, which the agent cannot read", s.Path).Hint("save it as UTF-8")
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
	return path, data, err
}

// Install adds the entries after those that are there.
func (s Settings) Install(ctx context.Context, site Site, opts Options) (Change, error) {
	events := s.events()
	path, old, err := s.load(ctx, site, events)
	if err != nil {
		return Change{}, err
	}
	command, data := s.command(site, opts), old
	if !s.isCurrent(document(old), command, opts) {
		rest, keep := s.without(old)
		if entries, err := os.ReadDir(filepath.Dir(path)); err == nil && len(entries) == 0 || slices.Contains(keep, keepDir) {
			keep = []string{keepDir}
		} else {
			keep = nil
		}
		d, empty := prepare(rest, events)
		if keep = append(keep, empty...); len(keep) > 0 {
			command += keepComment + strings.Join(keep, " ")
		}
		for _, event := range events {
			d = addGroup(d, event, s.group(event, command, opts))
		}
		data = []byte(d)
	}
	change := Change{Edits: []Edit{rewrite(path, old, data)}}
	if site.Program != "todosync" {
		change.Notes = append(change.Notes, fmt.Sprintf("the hook runs %s; to share %s, put todosync on the PATH and install again", site.Program, s.Path))
	}
	if s.Client.Note != "" {
		change.Notes = append(change.Notes, s.Client.Note)
	}
	return change, nil
}

func (s Settings) isCurrent(d document, command string, opts Options) bool {
	var events []string
	for _, e := range s.entries(d) {
		if e.command != command || e.path[2].member("matcher").text() != s.group(e.event(), command, opts).Matcher {
			return false
		}
		events = append(events, e.event())
	}
	slices.Sort(events)
	return slices.Equal(events, slices.Sorted(slices.Values(s.events())))
}

// prepare returns a document to add to, and names the parts of it that are empty.
func prepare(data []byte, events []string) (d document, empty []string) {
	d = document(data)
	hooks := d.root().member("hooks")
	switch {
	case data == nil:
		return "{}\n", nil
	case !d.root().exists():
		at := len(d) - len(strings.TrimPrefix(string(d), text.BOM))
		return d[:at] + "{}" + document(d.newline()) + d[at:], []string{keepBlankFile}
	case len(d.root().members()) == 0:
		return d, []string{keepFile}
	case hooks.exists() && len(hooks.members()) == 0:
		return d, []string{"hooks"}
	}
	for _, event := range events {
		if list := hooks.member(event); list.exists() && len(list.members()) == 0 {
			empty = append(empty, event)
		}
	}
	return d, empty
}

func addGroup(d document, event string, group hookGroup) document {
	hooks := d.root().member("hooks")
	switch list := hooks.member(event); {
	case list.exists():
		return d.add(list, "", group)
	case hooks.exists():
		return d.add(hooks, event, []hookGroup{group})
	}
	return d.add(d.root(), "hooks", map[string][]hookGroup{event: {group}})
}

// without returns the settings with no entry of todosync's, or nil for no file.
func (s Settings) without(data []byte) (rest []byte, keep []string) {
	d := document(data)
	entries := s.entries(d)
	if len(entries) == 0 {
		return data, nil
	}
	for ; len(entries) > 0; entries = s.entries(d) {
		last := entries[len(entries)-1]
		keep = append(keep, last.keep...)
		path, level := last.path, 0
		if len(path[1].members()) == 1 {
			for level = 2; level < 4 && len(path[level+1].members()) == 1 && !slices.Contains(keep, path[level+1].key); {
				level++
			}
		}
		d = d.remove(path[level+1], path[level])
	}
	switch bare := "{}" + d.newline(); {
	case slices.Contains(keep, keepBlankFile) && d.raw(d.root()) == "{}":
		d = document(strings.Replace(string(d), bare, "", 1))
	case !slices.Contains(keep, keepFile) && string(d) == bare:
		return nil, keep
	}
	return append([]byte{}, d...), keep
}

// Uninstall removes the entries, and whatever was added only to hold them.
func (s Settings) Uninstall(ctx context.Context, site Site) (Change, error) {
	path, old, err := s.load(ctx, site, s.requiredEvents())
	if err != nil || len(s.entries(document(old))) == 0 {
		return Change{}, err
	}
	rest, keep := s.without(old)
	edit := rewrite(path, old, rest)
	edit.Prune = edit.Prune && !slices.Contains(keep, keepDir)
	return Change{Edits: []Edit{edit}}, nil
}

// Examine checks that the required entries are there, and that their program is.
func (s Settings) Examine(ctx context.Context, site Site) State {
	state := State{Fits: site.hasTopOf(s.Path) || s.Sign != "" && exists(filepath.Join(site.Root, s.Sign))}
	path, data, err := s.load(ctx, site, s.requiredEvents())
	if err != nil {
		if state.Installed = bytes.Contains(data, []byte(" hook "+s.Kind+" ")); state.Installed {
			finding := site.broken(s.Kind, path, "the hook cannot run: "+err.Error())
			finding.Hint = problem.HintOf(err)
			state.Findings = append(state.Findings, finding)
		}
		return state
	}
	entries := s.entries(document(data))
	if state.Installed = len(entries) > 0; !state.Installed {
		return state
	}
	for _, event := range s.requiredEvents() {
		if !slices.ContainsFunc(entries, func(e entry) bool { return e.event() == event }) {
			state.Findings = append(state.Findings, site.broken(s.Kind, path, "the hook has no entry for "+event))
		}
	}
	word, _, _ := strings.Cut(strings.TrimPrefix(entries[0].command, commandStart), commandQuiet)
	if program := unquote(word); !CanRun(program) {
		state.Findings = append(state.Findings, site.broken(s.Kind, path, "the hook cannot find "+program))
	}
	if document(data).root().member("disableAllHooks").isTrue() {
		finding := site.broken(s.Kind, path, "the hook is off: disableAllHooks is set")
		finding.Hint = "remove that setting"
		state.Findings = append(state.Findings, finding)
	}
	return state
}

// unquote is the inverse of text.ShellWord.
func unquote(word string) string {
	if len(word) < 2 || word[0] != '\'' {
		return word
	}
	return strings.ReplaceAll(word[1:len(word)-1], `'\''`, "'")
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}
