package gemini

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/transcript"
)

// The tools that change the task tracker. All of its tools go by the name trackerUpdate.
const (
	trackerCreate = "tracker_create_task"
	trackerUpdate = "tracker_update_task"
	trackerLink   = "tracker_add_dependency"

	maxTaskFile = 1 << 20
	// keyPrefix keeps an id that has only digits from being taken for the task's number.
	keyPrefix = "task-"
)

func isTrackerTool(tool string) bool { return strings.HasPrefix(tool, "tracker_") }

// shownTasks reads the list that a tracker call displays, whose entries read "TYPE: TITLE (ID)".
func shownTasks(display gjson.Result) (tasks []transcript.Task) {
	for entry := range transcript.Elements(display.Get("todos")) {
		_, titled, _ := strings.Cut(transcript.Str(entry, "description"), ": ")
		if at := strings.LastIndex(titled, " ("); at >= 0 && strings.HasSuffix(titled, ")") {
			tasks = append(tasks, transcript.Task{ID: keyPrefix + titled[at+2:len(titled)-1], Subject: titled[:at], Status: transcript.Str(entry, "status")})
		} else {
			tasks = append(tasks, transcript.Task{}) // a task without a title is warned of
		}
	}
	return tasks
}

// track merges tasks into r.Tracked. The tracker deletes none, and shows them sorted by status and
// a random id. For a stable order, a known task keeps its place, and new ones follow in the
// order of created, which holds the titles that the calls asked for.
func (r *reader) track(tasks []transcript.Task, created []string) {
	places := make(map[string]int, len(r.Tracked))
	for i, task := range r.Tracked {
		places[task.ID] = i
	}
	known := len(r.Tracked)
	for _, task := range tasks {
		if at, found := places[task.ID]; found {
			r.Tracked[at] = task
		} else {
			places[task.ID] = len(r.Tracked)
			r.Tracked = append(r.Tracked, task)
		}
	}
	slices.SortStableFunc(r.Tracked[known:], func(a, b transcript.Task) int {
		return cmp.Or(slices.Index(created, a.Subject)-slices.Index(created, b.Subject), strings.Compare(a.ID, b.ID))
	})
}

// storedTasks reads the tracker's own files beside a chat. Only they have descriptions,
// dependencies, and what a sub-agent has changed. A file that is being written is left out.
func storedTasks(s *transcript.State) (tasks []transcript.Task) {
	if s.Path == "" || !filepath.IsLocal(s.ID) {
		return nil
	}
	dir := filepath.Join(filepath.Dir(s.Path), "..", s.ID, "tracker")
	entries, _ := disk.Files{}.List(dir)
	for _, entry := range entries {
		var stored struct {
			ID, Title, Description, Status string
			Dependencies                   []string
		}
		data, _ := disk.Files{}.Read(filepath.Join(dir, entry.Name()), maxTaskFile)
		if json.Unmarshal(data, &stored) != nil || entry.Name() != stored.ID+".json" || strings.TrimSpace(stored.Title) == "" {
			continue
		}
		task := transcript.Task{ID: keyPrefix + stored.ID, Subject: stored.Title, Description: stored.Description, Status: stored.Status}
		if task.Status == "closed" {
			task.Status = "completed"
		}
		for _, id := range stored.Dependencies {
			task.BlockedBy = append(task.BlockedBy, keyPrefix+id)
		}
		tasks = append(tasks, task)
	}
	return tasks
}

// listTracked makes the tracker's tasks the session's list, unless it has none.
func (r *reader) listTracked(s *transcript.State) {
	if stored := storedTasks(s); len(stored) > 0 {
		r.Tracked = slices.DeleteFunc(r.Tracked, func(task transcript.Task) bool { return task.ID == "" })
		r.track(stored, r.newest.Created)
	}
	if len(r.Tracked) > 0 {
		encoded, _ := json.Marshal(r.Tracked) // it holds only strings
		s.List = transcript.RawList{Tool: trackerUpdate, Shape: transcript.ShapeTasks, Title: "subject", JSON: string(encoded)}
	}
}
