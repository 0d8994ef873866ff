package channel

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/memory"
)

const (
	// listenersDir is beside a root, since other programs take every directory in a root for a channel.
	listenersDir    = "todosync-listeners"
	listenerVersion = 1
)

// A Kind says what a listener is.
type Kind string

// The kinds.
const (
	Watch    Kind = "watch"     // "todosync watch --list"
	Pi       Kind = "pi"        // a pi session whose list is todosync's
	RpivTodo Kind = "rpiv-todo" // a pi session that leaves its requests to pi-todo-parent
)

// A Listener tells children in which project the parent for a list runs. The list's
// name alone does not say, since any project may have a list of that name.
type Listener struct {
	Version int    `json:"version"`
	List    string `json:"list"`
	Project string `json:"project"`
	Kind    Kind   `json:"kind"`
	// PID is the listening process. The Listener is void once it has ended.
	PID int `json:"pid"`
}

// Announce publishes the listener, unless it is there already, and returns a
// function that withdraws it. A failure is not reported: the channel works
// without it, and reports a directory that it refuses.
func (l Listener) Announce(ctx context.Context, getenv func(string) string) (withdraw func()) {
	l.Version = listenerVersion
	root := Roots(getenv)[0]
	owner := "session" // a session has one file, which names the project where it ran last
	if l.Kind == Watch {
		owner = fmt.Sprint(l.PID, "-", memory.Digest(l.Project))
	}
	dir := listenersBeside(root)
	if checkRoot(dir, true) != nil {
		return func() {}
	}
	path := filepath.Join(dir, memory.Digest(l.List)+"-"+owner+".json")
	var published Listener
	if readMessage(ctx, path, &published) != nil || published != l {
		readListeners(ctx, dir, "") // clears away those that have ended
		_ = publish(ctx, path, l)
	}
	return func() { _ = os.Remove(path) }
}

// Listeners returns the running listeners for a list, sorted by project.
func Listeners(ctx context.Context, list string, getenv func(string) string) (live []Listener) {
	for _, root := range Roots(getenv) {
		if dir := listenersBeside(root); checkRoot(dir, false) == nil {
			live = append(live, readListeners(ctx, dir, memory.Digest(list))...)
		}
	}
	slices.SortFunc(live, func(a, b Listener) int { return cmp.Compare(a.Project, b.Project) })
	return slices.DeleteFunc(live, func(l Listener) bool { return l.List != list })
}

func listenersBeside(root string) string { return filepath.Join(filepath.Dir(root), listenersDir) }

// readListeners returns the running listeners whose file names begin with prefix, and
// removes the files of those that have ended.
func readListeners(ctx context.Context, dir, prefix string) (live []Listener) {
	entries, _ := disk.From(ctx).List(dir)
	for _, entry := range entries {
		var l Listener
		path := filepath.Join(dir, entry.Name())
		switch {
		case !strings.HasPrefix(entry.Name(), prefix) || filepath.Ext(path) != ".json":
		case readMessage(ctx, path, &l) != nil || l.Version != listenerVersion:
		case l.PID > 0 && isRunning(l.PID):
			live = append(live, l)
		default:
			_ = os.Remove(path)
		}
	}
	return live
}
