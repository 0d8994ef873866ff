package conformance

import (
	"maps"
	"slices"
	"testing"

	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/provider"
)

// adapters holds every provider, by its name in settings.
var adapters = map[string]func(dir string) adapter{
	"pi-todos":     newPiAdapter,
	"claude-tasks": newClaudeAdapter,
}

// An adapter opens a provider in a directory, and plays the tool that owns that directory.
// It uses none of the driver's code. A call that meets a held lock fails at once with fs.ErrExist.
type adapter interface {
	provider() provider.Provider
	// list returns what the tool can read.
	list() []todo
	path(id string) string
	lock(id string) (unlock func() error, err error)
	// locks returns the paths of the locks that exist.
	locks() []string

	update(id string, e edit) error
	// create makes an open todo of the tool's own.
	create(title string) (id string, err error)
	// duplicate makes a second todo for the same item, without notes or an assignee.
	duplicate(id string) (copyID string, err error)
	remove(id string) error
	// collect runs the tool's collector, long after the last write.
	collect() error
}

// The statuses into which an adapter translates its tool's.
const (
	open    = "open"
	active  = "active"
	done    = "done"
	dropped = "dropped"
)

// A todo is what the tool shows. source is empty for one that is dropped, or is the tool's own.
type todo struct{ id, source, title, status, assignee, body string }

// An edit is a change by the tool. An empty field changes nothing.
type edit struct{ note, status, assignee string }

func TestEveryProviderHasAnAdapter(t *testing.T) {
	want := slices.DeleteFunc(project.ProviderChoices(), func(name string) bool { return name == "auto" || name == "off" })
	slices.Sort(want)
	if got := slices.Sorted(maps.Keys(adapters)); !slices.Equal(got, want) {
		t.Errorf("the adapters are %q, and the providers are %q", got, want)
	}
}
