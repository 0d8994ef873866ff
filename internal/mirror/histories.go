package mirror

import (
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
func (hs Histories) All(kind provider.Kind) ([]*reconcile.History, error) {
	return hs.Besides(kind, nil)
}

// Besides is All without the histories of some sources, which it leaves unread.
func (hs Histories) Besides(kind provider.Kind, known []provider.Source) (all []*reconcile.History, err error) {
	isKnown := make(map[string]bool, len(known))
	for _, source := range known {
		isKnown[hs.Name(kind, source.List.ID)] = true
	}
	names, err := hs.Folder.Names()
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if !strings.HasPrefix(name, string(kind)) || !strings.Contains(name, "-") || isKnown[name] {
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
