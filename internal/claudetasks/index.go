package claudetasks

import (
	"context"
	"encoding/json"
	"slices"
	"strconv"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/provider"
)

const (
	// Raise the number in indexName if decode would read some file differently.
	indexName = "index-1"
	// minIndexed is how many tasks a list must have for an index to be worth writing.
	minIndexed = 50
)

// A source is what a task mirrors.
type source struct {
	Kind provider.Kind
	ID   string
}

// A summary stands for tasks of one source, so that a run can leave their files unread.
// The index is a list of summaries. It is only a hint: each run checks every file's stamp.
type summary struct {
	Source source
	IDs    []int
	// Live counts the tasks that are not dropped. OldestOpen is 0 if all are completed.
	Live, OldestOpen int
	// Content is the sum of the files' digests.
	Content uint64
	// Seal is a digest of the other fields and of the files' stamps.
	Seal uint64
}

func summaryOf(from source, tasks map[string]*task) summary {
	s := summary{Source: from}
	for _, id := range sortedIDs(tasks) {
		t := tasks[id]
		s.IDs, s.Content = append(s.IDs, number(id)), s.Content+disk.MixText(t.stored)
		if t.mark.State != provider.Dropped {
			s.Live++
		}
		if t.Status != completed && s.OldestOpen == 0 {
			s.OldestOpen = number(id)
		}
	}
	return s
}

// seal returns 0 if a file has no stamp.
func (s summary) seal(stampOf func(name string) uint64) uint64 {
	seal := disk.Mix(disk.MixText(string(s.Source.Kind)), disk.MixText(s.Source.ID), uint64(s.Live), uint64(s.OldestOpen), s.Content)
	for _, id := range s.IDs {
		stamp := stampOf(strconv.Itoa(id) + ".json")
		if stamp == 0 {
			return 0
		}
		seal = disk.Mix(seal, uint64(id), stamp)
	}
	return seal
}

// readIndex returns the saved summaries that still hold, with their tasks' sources by id.
func (l *list) readIndex() (unread map[source][]summary, sources map[string]source) {
	var saved []summary
	data, _ := l.memory.Read(indexName)
	unread, sources = map[source][]summary{}, map[string]source{}
	if json.Unmarshal(data, &saved) != nil {
		return unread, sources
	}
	dir, err := l.files.OpenDir(l.dir)
	if err != nil {
		return unread, sources
	}
	defer func() { _ = dir.Close() }()
	for _, s := range saved {
		if s.Seal == 0 || s.Seal != s.seal(func(name string) uint64 { return dir.StatusOf(name).Stamp }) {
			continue
		}
		unread[s.Source] = append(unread[s.Source], s)
		for _, id := range s.IDs {
			sources[strconv.Itoa(id)] = s.Source
		}
	}
	return unread, sources
}

// saveIndex does nothing in a run that has changed nothing, since such a run writes no file.
func (l *list) saveIndex() {
	if !l.wrote || len(l.tasks)+len(l.unreadSources) < minIndexed {
		return
	}
	var all []summary
	for _, summaries := range l.unread {
		all = append(all, summaries...)
	}
	for from, tasks := range l.bySource {
		s := summaryOf(from, tasks)
		s.Seal = s.seal(func(name string) uint64 { return disk.StatusOf(l.dir + "/" + name).StampSince(l.began) })
		all = append(all, s)
	}
	data, _ := json.Marshal(slices.DeleteFunc(all, func(s summary) bool { return s.Seal == 0 || len(s.IDs) == 0 }))
	// The old index is removed first, since some file systems flush a file that is renamed over
	// another. A failure only makes the next run read more.
	_ = l.memory.Remove(indexName)
	_ = l.memory.Write(indexName, data)
}

// summariesOf covers all of a source's tasks, whether or not they have been read.
func (l *list) summariesOf(from source) []summary {
	return append(slices.Clip(l.unread[from]), summaryOf(from, l.bySource[from]))
}

func (l *list) liveTasksOf(from source) (count int) {
	for _, s := range l.summariesOf(from) {
		count += s.Live
	}
	return count
}

// KnownMirrors returns a test for the ids of tasks that mirror a plan, without reading a task. It may miss some.
func KnownMirrors(ctx context.Context, dir string) func(id string) bool {
	_, sources := newList(ctx, dir).readIndex()
	return func(id string) bool { return sources[id].ID != "" }
}
