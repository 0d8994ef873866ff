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
	// AtStart is like them, for a start, a resume, a cleared context and a compaction,
	// and AtEnd for the end of a session, which may follow an interrupted turn.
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
func (e entry) matcher() node { return e.path[2].member("matcher") }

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
		if entries, err := os.ReadDir(filepath.Dir(path)); err == nil && len(entries) == 0 || slices.Contains(keep, keepDir) {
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

// updateInPlace brings installed entries up to date and moves none, because Codex
// trusts each hook, also another program's, by its position. It fails if there are
// no entries, or they are not laid out as Install leaves them.
func (s Settings) updateInPlace(d document, command string, opts Options) (_ document, ok bool) {
	entries, missing := s.entries(d), s.events()
	for _, e := range slices.Backward(entries) {
		at, matcher := slices.Index(missing, e.event()), s.group(e.event(), command, opts).Matcher
		canSetMatcher := e.matcher().exists() && matcher != "" && len(e.path[1].members()) == 1
		if at < 0 || e.matcher().text() != matcher && !canSetMatcher {
			return d, false
		}
		missing = slices.Delete(missing, at, at+1)
		// The later of the two strings is replaced first, so that the other keeps its offsets.
		if commandNode := e.path[0].member("command"); e.matcher().open < commandNode.open {
			d = d.setText(commandNode, withKeep(command, e.keep)).setText(e.matcher(), matcher)
		} else {
			d = d.setText(e.matcher(), matcher).setText(commandNode, withKeep(command, e.keep))
		}
	}
	if len(entries) == 0 {
		return d, false
	}
	return s.addEntries([]byte(d), missing, command, entries[0].keep, opts), true
}

func (s Settings) addEntries(data []byte, events []string, command string, keep []string, opts Options) document {
	d, empty := prepare(data, events)
	command = withKeep(command, slices.Concat(keep, empty))
	for _, event := range events {
		d = addGroup(d, event, s.group(event, command, opts))
	}
	return d
}

func withKeep(command string, keep []string) string {
	if len(keep) == 0 {
		return command
	}
	return command + keepComment + strings.Join(keep, " ")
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
			change.Edits, keepsDir = append(change.Edits, rewrite(path, old, rest)), keepsDir || slices.Contains(keep, keepDir)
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
