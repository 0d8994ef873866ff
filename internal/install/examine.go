package install

import (
	"context"
	"encoding/json"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// An Entry is one of todosync's commands in an agent's settings.
type Entry struct {
	Event, Matcher string
	// Group is its group's position in the event, and Index its own in the group.
	Group, Index int
	// Options are the words of the command after its kind, each with a space before it.
	Options string
	// Fields are the members of the command's object.
	Fields map[string]any
}

// EntriesIn lists todosync's entries in a file, which may be another project's or the user's.
func (s Settings) EntriesIn(ctx context.Context, site Site, path string) (found []Entry) {
	data, _ := site.readTrusted(ctx, path)
	d := s.Client.Syntax.document(data)
	for _, e := range s.entries(d) {
		entry := Entry{
			Event: e.event(), Matcher: e.matcher().text(), Options: s.optionsOf(e),
			Group: e.groups.indexOf(e.group), Index: e.list.indexOf(e.hook),
		}
		_ = json.Unmarshal([]byte(d.raw(e.hook)), &entry.Fields) // an object that holds a comment gets no Fields
		found = append(found, entry)
	}
	return found
}

// optionsOf returns the words that [Options.words] gave to an entry.
func (s Settings) optionsOf(e entry) string {
	_, options, _ := strings.Cut(strings.TrimSuffix(e.command, commandEnd), " hook "+s.Kind)
	return options
}

func (s Settings) nudges(e entry) bool {
	return slices.Contains(strings.Fields(s.optionsOf(e)), "--nudge")
}

// Examine checks the hook's files, and then asks the client whether the agent would run it.
func (s Settings) Examine(ctx context.Context, site Site) State {
	state := State{Fits: site.hasTopOf(s.Path) || s.Sign != "" && exists(filepath.Join(site.Root, s.Sign))}
	for _, file := range s.files() {
		installed, findings := file.examineFile(ctx, site)
		state.Installed = state.Installed || installed
		state.Findings = append(state.Findings, findings...)
	}
	if !state.Installed && s.Client.HasHookElsewhere != nil {
		state.Installed = s.Client.HasHookElsewhere(ctx, site)
	}
	if state.Installed && s.Client.Check != nil {
		// The client reads the project's files too, so it may report an unreadable one a second time.
		isRepeat := func(f Finding) bool {
			return f.isUnreadable && slices.ContainsFunc(state.Findings, func(own Finding) bool { return own.isUnreadable && own.File == f.File })
		}
		state.Findings = append(state.Findings, slices.DeleteFunc(s.Client.Check(ctx, site, s), isRepeat)...)
	}
	return state
}

func (s Settings) examineFile(ctx context.Context, site Site) (installed bool, findings []Finding) {
	path := filepath.Join(site.Root, s.Path)
	saved, _ := site.readTrusted(ctx, path) // the agent follows a link that Install would not
	data := []byte(s.Client.Syntax.document(saved))
	if err := s.validate(data, s.requiredEvents()); err != nil {
		if !s.isMentionedIn(data) {
			return false, nil
		}
		return true, []Finding{site.Unreadable(Layer{Path: path, Err: err})}
	}
	entries := s.entries(document(data))
	if len(entries) == 0 {
		return false, nil
	}
	if err := s.Client.Syntax.check(document(data)); err != nil {
		findings = append(findings, site.Unreadable(Layer{Path: path, Err: err}))
	}
	words := s.Kind + s.optionsOf(entries[0])
	if s.isLocal() {
		words += " --local"
	}
	for _, event := range missingEvents(entries, s.requiredEvents()) {
		findings = append(findings, site.broken(words, path, "the hook has no entry for "+event))
	}
	word, _, _ := strings.Cut(strings.TrimPrefix(entries[0].command, commandStart), commandQuiet)
	if program := unquote(word); !CanRun(program) {
		findings = append(findings, site.broken(words, path, "the hook cannot find "+program))
	}
	if len(findings) == 0 {
		findings = s.examineVersion(site, path, data, words)
	}
	if len(findings) > 0 && (len(data) != len(saved) || site.CheckWrite(path) != nil) {
		findings[0].Update = Change{} // Install would refuse this file
	}
	return true, findings
}

// examineVersion returns a note if a hook that works lacks events or tools that this version installs.
func (s Settings) examineVersion(site Site, path string, data []byte, words string) []Finding {
	entries := s.entries(document(data))
	opts := Options{Nudge: s.nudges(entries[0])}
	lacks := missingEvents(entries, s.events())
	for _, e := range entries {
		// An empty matcher stands for every tool, and so does "*", which does not compile.
		if matcher, err := regexp.Compile(e.matcher().text()); e.event() == s.AfterTool && err == nil {
			lacks = append(lacks, slices.DeleteFunc(slices.Clone(s.Tools), matcher.MatchString)...)
		}
	}
	if len(lacks) == 0 {
		return nil
	}
	updated, inPlace := s.updateInPlace(document(data), entries[0].command, opts)
	finding := site.outdated(words, path, "the hook works, but is not called for "+strings.Join(lacks, ", "), rewrite(path, data, []byte(updated)))
	// An update must neither stop a hook that runs, nor undo what the user has changed in it.
	isEdited := func(e entry) bool { return e.command != entries[0].command || s.hasOwnMatcher(e) }
	if s.Client.NeedsTrust || !inPlace || slices.ContainsFunc(entries, isEdited) {
		finding.Update = Change{}
	}
	if s.Client.NeedsTrust {
		finding.Hint += ", and then trust it again in " + s.Client.Title
	}
	return []Finding{finding}
}

// hasOwnMatcher reports whether an entry matches something that no version of todosync has asked for.
func (s Settings) hasOwnMatcher(e entry) bool {
	matcher := e.matcher().text()
	if e.event() != s.AfterTool {
		return matcher != ""
	}
	if s.nudges(e) {
		return matcher != "*"
	}
	return slices.ContainsFunc(strings.Split(matcher, "|"), func(tool string) bool { return !slices.Contains(s.Tools, tool) })
}

func missingEvents(entries []entry, events []string) []string {
	return slices.DeleteFunc(events, func(event string) bool {
		return slices.ContainsFunc(entries, func(e entry) bool { return e.event() == event })
	})
}
