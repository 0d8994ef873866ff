package mirror

import (
	"context"
	"maps"
	"slices"

	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/provider"
)

// Sources lists the sources of one kind that have been mirrored. It reads both the todos and
// the histories, since a fresh clone has no history and a collected plan has no todos.
func (s *Store) Sources(_ context.Context, kind provider.Kind) ([]provider.Source, error) {
	all, err := s.driver.All(kind)
	if err != nil {
		return nil, err
	}
	histories, err := s.histories.All(kind)
	if err != nil {
		return nil, err
	}
	return SourcesOf(kind, histories, all), nil
}

// SourcesOf returns the sources that have one of these histories or todos, in order.
func SourcesOf(kind provider.Kind, histories []*reconcile.History, all []*reconcile.Todo) []provider.Source {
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
	return sources
}
