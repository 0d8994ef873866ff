package pitodos

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/provider"
)

// Sources joins what the todos say with the histories, since a fresh clone has
// no history and a collected plan has no todos.
func (s *store) Sources(_ context.Context, kind provider.Kind) ([]provider.Source, error) {
	dir, err := s.scanKind(kind)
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

// Names lists the same sources as Sources, without their items or counts of
// todos. It reads no todo or history that the index vouches for.
func (s *store) Names(_ context.Context, kind provider.Kind) ([]provider.Source, error) {
	dir, err := s.scan()
	if err != nil {
		return nil, err
	}
	forgotten, err := s.historySummaries(kind)
	if err != nil {
		return nil, err
	}
	flags := map[string]groupFlags{}
	add := func(o origin, more groupFlags) {
		if _, hasHistory := forgotten[o.source]; !hasHistory && o.kind == kind && o.source != "" && o.owner != "" && (!o.hasBlock || o.root == s.root) {
			flags[o.source] |= more
		}
	}
	for _, e := range dir.mirrors {
		add(e.origin(), e.groupFlags())
	}
	if dir.index != nil {
		for g := range dir.index.groups() {
			add(g.origin, g.flags)
		}
	}
	for id, held := range flags {
		if held&(holdsLive|holdsForgotten) != 0 {
			forgotten[id] = held&holdsLive == 0
		}
	}
	sources := make([]provider.Source, 0, len(forgotten))
	for _, id := range slices.Sorted(maps.Keys(forgotten)) {
		sources = append(sources, provider.Source{List: provider.List{Kind: kind, ID: id}, Forgotten: forgotten[id]})
	}
	return sources, nil
}

// historySummaries says, for each source of a kind that has a history, whether it is forgotten.
func (s *store) historySummaries(kind provider.Kind) (forgotten map[string]bool, err error) {
	names, err := s.memory.Names()
	if err != nil {
		return nil, err
	}
	prefix, known := string(kind)+"-", cmp.Or(s.scanned.index, newIndex(0)).histories
	forgotten = make(map[string]bool, len(known))
	for _, name := range names {
		if !strings.HasPrefix(name, prefix) {
			continue
		}
		summary, isKnown := known[name]
		if !isKnown {
			data, err := s.memory.Read(name)
			if err != nil {
				return nil, err
			}
			h := parseHistory(string(data))
			if h == nil {
				continue
			}
			summary = historySummary{disk.StatusOf(s.memory.Path(name)).StampSince(s.scanned.began), h.source, h.forgotten}
			known[name] = summary
		}
		if name == historyName(kind, summary.source, s.root) { // else it is another project's
			forgotten[summary.source] = summary.forgotten
		}
	}
	return forgotten, nil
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
