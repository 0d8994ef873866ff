package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/claudetasks"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/provider"
)

// ListVariable names a task list that several sessions share.
const ListVariable = claudetasks.ListVariable

const (
	maxTaskFile = 1 << 20
	// maxKeptDeleted bounds the finished tasks that a list keeps after Claude Code has deleted their files.
	maxKeptDeleted = 1000
)

// A Store is the directory in which Claude Code keeps one list of its Task tools.
// It holds what sub-agents and other sessions did, which no one transcript does.
type Store struct{ Dir string }

// StoreOf returns the store of a session's list, which has the session's id unless
// it is named. It finds none for a transcript that is not in Claude Code's own folder.
func StoreOf(transcriptPath, list string) (s Store, found bool) {
	projects := filepath.Dir(filepath.Dir(transcriptPath))
	stores := filepath.Join(filepath.Dir(projects), "tasks")
	if list == "" || filepath.Base(projects) != "projects" || !disk.IsDir(stores) {
		return s, false
	}
	return Store{filepath.Join(stores, claudetasks.DirName(list))}, true
}

// KeepsList reports whether a session's list, if it has one yet, is in a store.
func KeepsList(session *transcript.Session) bool {
	return cmp.Or(session.Format, Name) == Name && session.ListTool != todoWrite
}

// WritesStore reports whether a tool changes the store.
func WritesStore(tool string) bool { return tool == taskCreate || tool == taskUpdate }

// BeginsList reports whether a call makes the store, if there was none.
func BeginsList(c *transcript.Call) bool { return c != nil && c.Tool == taskCreate }

// Read returns the list. earlier is the result of the previous Read, and own is the list as the
// session's transcript has it. A store that is missing, or of an unknown shape, is not readable.
func (s Store) Read(ctx context.Context, earlier, own []provider.Item) (items []provider.Item, isReadable bool) {
	tasks, torn, err := s.tasks(ctx)
	if err != nil || len(tasks) == 0 && len(torn) > 0 && len(earlier) == 0 {
		return nil, false
	}
	// Claude Code deletes a list's files once all its tasks are completed. Those tasks must stay
	// in the list as finished, so they are taken from earlier and own.
	data, _ := disk.From(ctx).Read(filepath.Join(s.Dir, ".highwatermark"), 64)
	highestDeleted, _ := strconv.Atoi(strings.TrimSpace(string(data)))
	byNumber := map[int]provider.Item{}
	for _, item := range earlier {
		byNumber[item.Number] = item
	}
	for _, item := range own {
		known, isKnown := byNumber[item.Number]
		isOver := item.State == provider.Done || item.State == provider.Dropped
		if isOver && item.Number <= highestDeleted && !isKnown {
			byNumber[item.Number] = item
		} else if isOver && known.Text == item.Text {
			known.State = item.State
			byNumber[item.Number] = known
		}
	}
	maps.DeleteFunc(byNumber, func(n int, item provider.Item) bool {
		return !torn[n] && (item.State != provider.Done || n <= highestDeleted-maxKeptDeleted)
	})
	for _, item := range transcript.ItemsOf(tasks) {
		byNumber[item.Number] = item
	}
	return slices.SortedFunc(maps.Values(byNumber), func(a, b provider.Item) int { return a.Number - b.Number }), true
}

// tasks reads the store's files, and leaves out hidden tasks and those that mirror a plan. torn holds
// the ids of files that cannot be read, which happens while Claude Code rewrites one in place.
func (s Store) tasks(ctx context.Context) (tasks []transcript.Task, torn map[int]bool, err error) {
	files, err := os.ReadDir(s.Dir)
	torn = map[int]bool{}
	isMirror := claudetasks.KnownMirrors(ctx, s.Dir)
	for _, file := range files {
		name, isJSON := strings.CutSuffix(file.Name(), ".json")
		id, notNumber := strconv.ParseInt(name, 10, 30)
		if !isJSON || notNumber != nil || id < 1 || isMirror(name) {
			continue
		}
		var task struct {
			transcript.Task
			Metadata struct {
				IsHidden any `json:"_internal"`
				Mirrors  any `json:"todosync"`
			}
		}
		data, _ := disk.From(ctx).Read(filepath.Join(s.Dir, file.Name()), maxTaskFile)
		switch {
		case json.Unmarshal(data, &task) != nil || task.ID != name || task.Status == "":
			torn[int(id)] = true
		case task.Metadata.IsHidden != true && task.Metadata.Mirrors == nil && strings.TrimSpace(task.Subject) != "":
			tasks = append(tasks, task.Task)
		}
	}
	return tasks, torn, err
}
