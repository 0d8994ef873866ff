package install

import (
	"context"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/text"
)

// FollowTasks sets followTasks in the project's settings.
func FollowTasks(ctx context.Context, site Site, wanted bool) (Change, error) {
	if site.Settings.FollowTasks == wanted {
		return Change{}, nil
	}
	return setSetting(ctx, site, "followTasks", wanted, func(s project.Settings) bool { return s.FollowTasks })
}

// setProvider adds a provider to those in the project's settings, or takes it out.
func setProvider(ctx context.Context, site Site, name string, wanted bool) (Change, error) {
	names := project.ProviderNames(site.Settings.TodoProvider)
	switch {
	case slices.Contains(names, name) == wanted:
		return Change{}, nil
	case wanted && len(names) == 0:
		names = []string{"auto", name}
	case wanted:
		names = append(slices.DeleteFunc(names, project.IsOff), name)
	case len(names) == 1:
		names = []string{"off"}
	default:
		names = slices.DeleteFunc(names, func(other string) bool { return other == name })
	}
	value := strings.Join(names, ",")
	if value == "auto" {
		value = ""
	}
	return setSetting(ctx, site, "todoProvider", value, func(s project.Settings) string { return s.TodoProvider })
}

// setSetting sets one key of the project's settings, and keeps the rest of the file. The zero
// value removes the key, and also the file if nothing else is in it. of reads the value back.
func setSetting[T comparable](ctx context.Context, site Site, key string, value T, of func(project.Settings) T) (Change, error) {
	path := filepath.Join(site.Root, project.SettingsFile)
	old, err := site.read(ctx, path)
	if err != nil {
		return Change{}, err
	}
	file, _ := text.Decode(old) // the project could not have been opened if this failed
	d := document(file.Text)
	if text.Trim(file.Text) == "" {
		d = "{}\n"
	}
	var zero T
	encoded, _ := json.Marshal(value)
	root := d.root()
	switch member := root.member(key); {
	case !root.isObject():
	case member.exists() && value != zero:
		d = d[:member.open] + document(encoded) + d[member.end:]
	case value != zero:
		d = d.add(root, key, value)
	case member.exists() && len(root.members()) == 1:
		return Change{Edits: []Edit{rewrite(path, old, nil)}}, nil
	case member.exists():
		d = d.remove(root, member)
	}
	// The settings' reader accepts more than an edit can follow, such as a key in another letter case.
	var edited project.Settings
	if json.Unmarshal([]byte(d), &edited) != nil || of(edited) != value {
		return Change{}, problem.New("cannot edit %s", project.SettingsFile).Hint(`set "%s": %s there by hand`, key, encoded)
	}
	return Change{Edits: []Edit{rewrite(path, old, file.Apply([]text.Edit{{End: len(file.Text), New: string(d)}}))}}, nil
}
