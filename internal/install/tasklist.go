package install

import (
	"context"
	"encoding/json"

	"github.com/todosync/todosync/internal/claudetasks"
	"github.com/todosync/todosync/internal/problem"
)

// TaskList names a list for this work tree in Claude Code's local settings, turns its task
// tools on, and adds the provider. A list that the user has named is used, and stays.
func TaskList(ctx context.Context, site Site, wanted bool) (Change, error) {
	local := Settings{Path: claudetasks.LocalSettings}
	path, old, err := local.load(ctx, site, nil)
	if env := document(old).root().member("env"); err == nil && env.exists() && !env.isObject() {
		err = problem.New("%s: env must be an object", local.Path).Hint("correct it, then run the command again")
	}
	if err == nil && wanted {
		if refusal := (Syntax{BOM: true}).check(document(old)); refusal != nil {
			err = problem.New("%s: %w", local.Path, refusal).Hint("%s", problem.HintOf(refusal))
		}
	}
	if err != nil && !wanted && !claudetasks.IsOwnName(claudetasks.NamedIn(ctx, site.Root)) {
		return setProvider(ctx, site, claudetasks.Name, false) // nothing of ours can be read there
	} else if err != nil {
		return Change{}, err
	}
	var data []byte
	if !wanted {
		data = withoutTaskList(old)
	} else if data, err = withTaskList(ctx, site, old); err != nil {
		return Change{}, err
	}
	change, err := setProvider(ctx, site, claudetasks.Name, wanted)
	if edit := rewrite(path, old, data); wanted || edit.Action != Unchanged {
		change.Edits = append([]Edit{edit}, change.Edits...)
	}
	return change, err
}

func withTaskList(ctx context.Context, site Site, old []byte) ([]byte, error) {
	d := document(old)
	if !d.root().exists() {
		d += "{}\n"
	}
	if !d.root().member("env").exists() {
		d = d.add(d.root(), "env", struct{}{})
	}
	named := claudetasks.NamedIn(ctx, site.Root)
	isTaken := named != "" && claudetasks.IsAnothers(ctx, claudetasks.DirOf(named, site.Env), site.Root)
	if isTaken && !claudetasks.IsOwnName(named) && d.variable(claudetasks.ListVariable).exists() {
		return nil, problem.New("the task list %q holds the plans of another project", named).
			Hint("remove %s from %s, then run the command again", claudetasks.ListVariable, claudetasks.LocalSettings)
	}
	if named == "" || isTaken {
		d = d.setVariable(claudetasks.ListVariable, claudetasks.NameFor(site.Root))
	}
	tools := d.variable(claudetasks.ToolsVariable)
	if tools.text() == "1" {
		return []byte(d), nil
	}
	hasOwnList := claudetasks.IsOwnName(d.variable(claudetasks.ListVariable).text())
	if (tools.exists() || !hasOwnList) && !d.variable(formerToolsVariable).exists() {
		former := ""
		if tools.exists() {
			former = d.raw(tools)
		}
		d = d.setVariable(formerToolsVariable, former)
	}
	return []byte(d.setVariable(claudetasks.ToolsVariable, "1")), nil
}

// formerToolsVariable holds, as JSON, the user's own value of the tools' variable, and is empty if there was
// none. The usual case needs no such record: a value that follows a list's name of ours is ours too.
const formerToolsVariable = "TODOSYNC_FORMER_TODO_TOOLS"

func withoutTaskList(old []byte) []byte {
	d := document(old)
	list, tools, former := d.variable(claudetasks.ListVariable), d.variable(claudetasks.ToolsVariable), d.variable(formerToolsVariable)
	hasOwnList := claudetasks.IsOwnName(list.text())
	switch {
	case !hasOwnList && !former.exists():
		return old
	case tools.exists() && json.Valid([]byte(former.text())):
		d = d[:tools.open] + document(former.text()) + d[tools.end:]
	case former.exists() || tools.start > list.start:
		d = d.removeVariable(claudetasks.ToolsVariable)
	}
	d = d.removeVariable(formerToolsVariable)
	if hasOwnList {
		d = d.removeVariable(claudetasks.ListVariable)
	}
	if env := d.root().member("env"); len(env.members()) == 0 {
		d = d.remove(d.root(), env)
	}
	if d == "{}\n" {
		return nil
	}
	return []byte(d)
}

func (d document) variable(name string) node { return d.root().member("env").member(name) }

func (d document) setVariable(name, value string) document {
	if old := d.variable(name); old.exists() {
		return d.setText(old, value)
	}
	return d.add(d.root().member("env"), name, value)
}

func (d document) removeVariable(name string) document {
	if old := d.variable(name); old.exists() {
		return d.remove(d.root().member("env"), old)
	}
	return d
}
