package claudetasks

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// Where Claude Code learns the name of its list, and that it has task tools.
const (
	ToolsVariable  = "CLAUDE_CODE_ENABLE_TODO_TOOLS"
	ListVariable   = "CLAUDE_CODE_TASK_LIST_ID"
	LocalSettings  = ".claude/settings.local.json"
	SharedSettings = ".claude/settings.json"
)

const (
	namePrefix = "todosync-"
	// projectFile, in a list's .todosync, holds the root of the one project that is mirrored there.
	projectFile = "project"
	installHint = `run "todosync hook install claude --tasks"`
)

// NameFor returns the name that todosync gives a project's list.
func NameFor(root string) string {
	return namePrefix + DirName(text.Shorten(filepath.Base(root), 40)) + "-" + memory.Digest(root)[8:]
}

// IsOwnName reports whether todosync has chosen a list's name.
func IsOwnName(name string) bool { return strings.HasPrefix(name, namePrefix) }

// DirName returns the name of a list's directory. Claude Code replaces each UTF-16 unit that is not plain.
func DirName(list string) string {
	var out strings.Builder
	for _, r := range list {
		switch {
		case r == '_', r >= '0' && r <= '9', r >= 'a' && r <= 'z', r >= 'A' && r <= 'Z':
			out.WriteRune(r)
		case r > 0xFFFF:
			out.WriteString("--")
		default:
			out.WriteByte('-')
		}
	}
	return out.String()
}

// DirOf returns the directory of a named list, or "" without a name or a home.
func DirOf(list string, getenv func(string) string) string {
	config, home := getenv("CLAUDE_CONFIG_DIR"), disk.Home(getenv)
	if list == "" || config == "" && home == "" {
		return ""
	}
	return disk.Resolve(filepath.Join(disk.Resolve(cmp.Or(config, filepath.Join(home, ".claude"))), "tasks", DirName(list)))
}

// NamedIn returns the list that a project's settings give Claude Code, or "".
func NamedIn(ctx context.Context, root string) string {
	for _, name := range []string{LocalSettings, SharedSettings} {
		var settings struct{ Env map[string]any }
		data, _ := disk.From(ctx).Read(filepath.Join(root, name), 16<<20)
		file, _ := text.Decode(data)
		standard, _ := hujson.Standardize([]byte(file.Text)) // a comment must not hide a list from uninstall
		_ = json.Unmarshal(standard, &settings)              // Claude Code passes over a broken file too
		if list, _ := settings.Env[ListVariable].(string); list != "" {
			return list
		}
	}
	return ""
}

// ProjectOf returns the root of the project whose plans a list holds, or "".
func ProjectOf(ctx context.Context, dir string) string {
	root, _ := memory.In(ctx, dir).Read(projectFile)
	return string(root)
}

// IsAnothers reports whether a list holds the plans of a project that still exists, and is not the one at root.
func IsAnothers(ctx context.Context, dir, root string) bool {
	other := ProjectOf(ctx, dir)
	return other != "" && disk.Resolve(other) != root && disk.IsDir(other)
}

// Locate returns the provider of a project, or says why it has none.
func Locate(ctx context.Context, root string, getenv func(string) string) (Provider, error) {
	name := NamedIn(ctx, root)
	// The environment may be that of a session in another project, whose list is never taken over.
	if inherited := getenv(ListVariable); name == "" && (!IsOwnName(inherited) || IsAnothers(ctx, DirOf(inherited, getenv), root)) {
		name = inherited
	}
	switch dir := DirOf(name, getenv); {
	case name == "":
		return Provider{}, problem.New("no task list is named for Claude Code here").Hint(installHint)
	case dir == "":
		return Provider{}, problem.New("Claude Code's directory is unknown").Hint("set HOME or CLAUDE_CONFIG_DIR")
	case IsAnothers(ctx, dir, root):
		return Provider{}, problem.New("Claude Code's task list %q holds the plans of %s", name, ProjectOf(ctx, dir)).
			Hint("unless this is a work tree of that project, " + installHint)
	default:
		return Provider{Dir: dir, Root: root}, nil
	}
}

// Vacate takes a project's tasks out of its list. It deletes a list that todosync named, unless
// that holds anything of the model's. Else it hides the tasks, and isKept is set.
func (p Provider) Vacate(ctx context.Context, opts provider.Options) (isKept bool, err error) {
	s, err := p.open(ctx, opts)
	if err != nil {
		return true, err
	}
	defer func() { err = cmp.Or(err, s.Close()) }()
	sources, err := s.Sources(ctx, provider.Plan)
	if err != nil {
		return true, err
	}
	for _, source := range sources {
		if _, err := s.Sync(ctx, provider.Request{List: provider.List{Kind: provider.Plan, ID: source.List.ID}}); err != nil {
			return true, err
		}
	}
	// The model may have written meanwhile, and Sources passes over a list of another shape.
	s.driver.forget()
	if err := s.driver.scan(); err != nil {
		return true, err
	}
	if _, err := s.driver.todos(func(source) bool { return true }); err != nil {
		return true, err
	}
	isModels := func(id string) bool { return s.driver.tasks[id].hasModelsPart() }
	isKept = !IsOwnName(filepath.Base(p.Dir)) || len(s.driver.unreadable) > 0 || slices.ContainsFunc(sortedIDs(s.driver.tasks), isModels)
	switch {
	case opts.DryRun:
		return isKept, nil
	case isKept:
		return true, s.driver.memory.Remove(projectFile)
	}
	// Windows cannot delete the guard's file while it is open.
	if err := s.Close(); err != nil {
		return true, err
	}
	return false, os.RemoveAll(p.Dir)
}

// SourceOf returns the plan of which a task is or was a step, or "".
func (p Provider) SourceOf(ctx context.Context, id string) (string, error) {
	s, err := p.open(ctx, provider.Options{DryRun: true})
	if err == nil {
		err = s.driver.scan()
	}
	if err != nil || number(id) == 0 {
		return "", err
	}
	if t := s.driver.tasks[id]; t != nil {
		return t.source().ID, nil
	} else if s.driver.isUnread(id) {
		return s.driver.unreadSources[id].ID, nil
	}
	histories, err := s.histories.All(provider.Plan)
	for _, h := range histories {
		if slices.ContainsFunc(h.Rows, func(row reconcile.Record) bool { return row.Todo == id }) {
			return h.Source, nil
		}
	}
	return "", err
}

// Shows reports whether a plan has tasks in the list.
func (p Provider) Shows(ctx context.Context, plan string) bool {
	s, err := p.open(ctx, provider.Options{DryRun: true})
	return err == nil && s.driver.scan() == nil && s.driver.liveTasksOf(source{provider.Plan, plan}) > 0
}
