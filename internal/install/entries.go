package install

import (
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/text"
)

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
	// Uninstalling removes each container that it leaves empty. So that one which was already
	// there and empty survives, a shell comment after the command lists it: by one of these
	// words, or by its key in the JSON.
	keepComment                      = " # keep: "
	keepDir, keepBlankFile, keepFile = "directory", "blank-file", "file"
)

// command returns the hook's shell command, which prints an empty answer if the binary is gone.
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

// An entry is one of todosync's commands, with the nodes that enclose it:
//
//	root{"hooks": hooks{EVENT: groups[group{"matcher": ..., "hooks": list[hook{"command": ...}]}]}}
type entry struct {
	command string
	// keep holds the words of the command's keepComment.
	keep                                   []string
	hook, list, group, groups, hooks, root node
}

func (e entry) event() string { return e.groups.key }
func (e entry) matcher() node { return e.group.member("matcher") }

func (s Settings) entries(d document) (entries []entry) {
	root := d.root()
	hooks := root.member("hooks")
	for _, groups := range hooks.members() {
		for _, group := range groups.members() {
			list := group.member("hooks")
			for _, hook := range list.members() {
				command, keep := cutKeep(hook.member("command").text())
				if s.isOwnCommand(command) {
					entries = append(entries, entry{command, keep, hook, list, group, groups, hooks, root})
				}
			}
		}
	}
	return entries
}

func (s Settings) isOwnCommand(command string) bool {
	return strings.HasPrefix(command, commandStart) && strings.HasSuffix(command, commandEnd) && strings.Contains(command, " hook "+s.Kind+" ")
}

// updateInPlace brings installed entries up to date and moves none, because Codex
// trusts each hook, also another program's, by its position. It fails if there are
// no entries, or they are not laid out as Install leaves them.
func (s Settings) updateInPlace(d document, command string, opts Options) (_ document, ok bool) {
	entries, missing := s.entries(d), s.events()
	for _, e := range slices.Backward(entries) {
		at := slices.Index(missing, e.event())
		matcher := s.group(e.event(), command, opts).Matcher
		canSetMatcher := e.matcher().exists() && matcher != "" && len(e.list.members()) == 1
		if at < 0 || e.matcher().text() != matcher && !canSetMatcher {
			return d, false
		}
		missing = slices.Delete(missing, at, at+1)
		// The later of the two strings is replaced first, so that the other keeps its offsets.
		if commandNode := e.hook.member("command"); e.matcher().open < commandNode.open {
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

// cutKeep is the inverse of withKeep.
func cutKeep(written string) (command string, keep []string) {
	at := strings.LastIndex(written, commandEnd+keepComment)
	if at < 0 {
		return written, nil
	}
	end := at + len(commandEnd)
	return written[:end], strings.Fields(written[end+len(keepComment):])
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

// without returns the settings with no entry of todosync's, or nil if the file is to be removed.
// keep holds the words of the removed entries' keepComments.
func (s Settings) without(data []byte) (rest []byte, keep []string) {
	d := document(data)
	entries := s.entries(d)
	if len(entries) == 0 {
		return data, nil
	}
	for ; len(entries) > 0; entries = s.entries(d) {
		last := entries[len(entries)-1]
		keep = append(keep, last.keep...)
		d = d.removeEntry(last, keep)
	}
	switch bare := "{}" + d.newline(); {
	case slices.Contains(keep, keepBlankFile) && d.raw(d.root()) == "{}":
		d = document(strings.Replace(string(d), bare, "", 1))
	case !slices.Contains(keep, keepFile) && string(d) == bare:
		return nil, keep
	}
	return append([]byte{}, d...), keep
}

// removeEntry also removes the containers that the entry alone fills, unless keep names them.
func (d document) removeEntry(e entry, keep []string) document {
	stays := func(container node) bool { return len(container.members()) > 1 || slices.Contains(keep, container.key) }
	switch {
	case len(e.list.members()) > 1:
		return d.remove(e.list, e.hook)
	case stays(e.groups):
		return d.remove(e.groups, e.group)
	case stays(e.hooks):
		return d.remove(e.hooks, e.groups)
	}
	return d.remove(e.root, e.hooks)
}
