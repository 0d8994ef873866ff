package pitodos

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/provider"
)

// All implements [mirror.Driver].
func (d *driver) All(kind provider.Kind) ([]*reconcile.Todo, error) {
	dir, err := d.scanKind(kind)
	if err != nil {
		return nil, err
	}
	var entries []*entry
	for _, e := range dir.mirrors {
		if e.block.Kind == kind && e.block.Source != "" && e.owner != "" && d.isOurs(e) {
			entries = append(entries, e)
		}
	}
	return asTodos(entries), nil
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
		_, hasHistory := forgotten[o.source]
		isOurs := !o.hasBlock || o.root == s.root
		if !hasHistory && isOurs && o.kind == kind && o.source != "" && o.owner != "" {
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
	prefix := string(kind) + "-"
	known := cmp.Or(s.scanned.index, newIndex(0)).histories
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
			h := reconcile.ParseHistory(string(data))
			if h == nil {
				continue
			}
			stamp := disk.StatusOf(s.memory.Path(name)).StampSince(s.scanned.began)
			summary = historySummary{stamp: stamp, source: h.Source, forgotten: h.Forgotten}
			known[name] = summary
		}
		if name == s.histories.Name(kind, summary.source) { // else it is another project's
			forgotten[summary.source] = summary.forgotten
		}
	}
	return forgotten, nil
}
