package mirror

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/provider"
)

// Histories are the files in which a provider's place remembers one project's sources.
type Histories struct {
	Folder memory.Folder
	// Root names the project, if several may share the place.
	Root string
	// BeforeWrite, if set, is told the name of each file that is about to change.
	BeforeWrite func(name string)
}

// Name returns the name of a source's history in the folder.
func (hs Histories) Name(kind provider.Kind, source string) string {
	return string(kind) + "-" + memory.Digest(source, hs.Root)
}

// read returns a nil history if the file is missing or damaged.
func (hs Histories) read(name string) (_ *reconcile.History, data []byte, err error) {
	data, err = hs.Folder.Read(name)
	return reconcile.ParseHistory(string(data)), data, err
}

func (hs Histories) write(h *reconcile.History, data []byte) error {
	name := hs.Name(h.Kind, h.Source)
	if hs.BeforeWrite != nil {
		hs.BeforeWrite(name)
	}
	return hs.Folder.Write(name, data)
}

// All returns the histories of one kind of source, or for "", of all kinds.
func (hs Histories) All(kind provider.Kind) (all []*reconcile.History, err error) {
	names, err := hs.Folder.Names()
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if !strings.HasPrefix(name, string(kind)) || !strings.Contains(name, "-") {
			continue
		}
		h, _, err := hs.read(name)
		if err != nil {
			return nil, err
		}
		if h != nil && name == hs.Name(h.Kind, h.Source) {
			all = append(all, h)
		}
	}
	return all, nil
}

// Sources joins what the todos say with the histories, since a fresh clone has
// no history and a collected plan has no todos.
func (s *Store) Sources(_ context.Context, kind provider.Kind) ([]provider.Source, error) {
	all, err := s.driver.All(kind)
	if err != nil {
		return nil, err
	}
	histories, err := s.histories.All(kind)
	if err != nil {
		return nil, err
	}
	todos := map[string][]*reconcile.Todo{}
	for _, t := range all {
		todos[t.Record.Source] = append(todos[t.Record.Source], t)
	}
	byID := map[string]*reconcile.History{}
	for _, h := range histories {
		byID[h.Source] = h
	}
	for id, own := range todos {
		if byID[id] != nil {
			continue
		}
		if h := reconcile.HistoryFromTodos(own); h.Forgotten || len(h.Rows) > 0 {
			byID[id] = h
		}
	}

	var sources []provider.Source
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		source := provider.Source{List: provider.List{Kind: kind, ID: id}, Forgotten: byID[id].Forgotten}
		source.List.Items = make([]provider.Item, len(byID[id].Rows))
		for i, r := range byID[id].Rows {
			source.List.Items[i] = provider.Item{Number: r.Number, Text: r.Text, State: r.State, Key: r.Key, Alias: r.Alias, Heading: r.Heading}
		}
		for _, t := range todos[id] {
			if !t.IsDropped() {
				source.Todos++
			}
		}
		sources = append(sources, source)
	}
	return sources, nil
}
