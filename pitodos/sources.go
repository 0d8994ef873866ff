package pitodos

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/todosync/todosync/provider"
)

// Sources joins what the todos say with the histories, since a fresh clone has
// no history and a collected plan has no todos.
func (s *store) Sources(_ context.Context, kind provider.Kind) ([]provider.Source, error) {
	dir, err := s.scan()
	if err != nil {
		return nil, err
	}
	histories, err := s.histories(string(kind) + "-")
	if err != nil {
		return nil, err
	}
	entries := map[string][]*entry{}
	for _, e := range dir.mirrors {
		if e.block.kind == kind && e.block.source != "" && e.owner != "" && s.isOurs(e) {
			entries[e.block.source] = append(entries[e.block.source], e)
		}
	}
	byID := map[string]*history{}
	for id, own := range entries {
		if h := historyFromTodos(own); h.forgotten || len(h.rows) > 0 {
			byID[id] = h
		}
	}
	for _, h := range histories {
		byID[h.source] = h
	}

	var sources []provider.Source
	for _, id := range slices.Sorted(maps.Keys(byID)) {
		source := provider.Source{List: provider.List{Kind: kind, ID: id}, Forgotten: byID[id].forgotten}
		source.List.Items = make([]provider.Item, len(byID[id].rows))
		for i, r := range byID[id].rows {
			source.List.Items[i] = provider.Item{Number: r.number, Text: r.text, State: r.state, Key: r.key, Alias: r.alias, Heading: r.heading}
		}
		for _, e := range entries[id] {
			if !e.dropped() {
				source.Todos++
			}
		}
		sources = append(sources, source)
	}
	return sources, nil
}

// histories reads this project's histories whose names begin with prefix.
func (s *store) histories(prefix string) ([]*history, error) {
	names, err := s.memory.Names()
	if err != nil {
		return nil, err
	}
	var all []*history
	for _, name := range names {
		if !strings.HasPrefix(name, prefix) {
			continue
		}
		data, err := s.memory.Read(name)
		if err != nil {
			return nil, err
		}
		if h := parseHistory(string(data)); h != nil && name == historyName(h.kind, h.source, s.root) {
			all = append(all, h)
		}
	}
	return all, nil
}

// historyFromTodos stands in for a history that is not there.
func historyFromTodos(entries []*entry) *history {
	h := &history{}
	for _, e := range entries {
		r := e.block.record
		if e.dropped() {
			h.forgotten = h.forgotten || r.reason == provider.ReasonForgotten
			continue
		}
		if r.state == "" {
			if r.state = provider.Open; isClosed(e.status) {
				r.state = provider.Done
			}
		}
		h.rows = append(h.rows, r)
	}
	h.forgotten = h.forgotten && len(h.rows) == 0
	slices.SortFunc(h.rows, func(a, b record) int { return cmp.Or(cmp.Compare(a.number, b.number), cmp.Compare(a.text, b.text)) })
	return h
}
