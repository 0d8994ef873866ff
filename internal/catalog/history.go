package catalog

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/plan"
)

const (
	// historyFolder has a subfolder for each plan, with a copy of each version
	// under the name "TIME-KEY". Adding one needs no lock.
	historyFolder = "versions-1"
	// keepVersions is how long a version is kept after the next one replaced it.
	keepVersions = 30 * 24 * time.Hour
	maxVersions  = 200
	// plannotatorSuffix ends the key of a version that was read with plannotator's numbering.
	plannotatorSuffix = "p"
)

// errVersionUnknown is the failure to read a version that was never noted, or has been collected.
var errVersionUnknown = errors.New("the plan's steps at that time are unknown")

// A History is the versions that a plan has had, in the order in which todosync
// saw them. A file's own time is never used.
type History struct {
	catalog *Catalog
	id      string
	notes   []versionNote
	loaded  map[string]*marker.Version // by key
}

// A versionNote says that todosync first saw a version at a time.
type versionNote struct {
	at        time.Time
	key, name string
}

// KeyOf names a version in a plan's History.
func KeyOf(v *marker.Version) string {
	if v.Plannotator {
		return v.Digest() + plannotatorSuffix
	}
	return v.Digest()
}

func folderOf(id string) string { return path.Join(historyFolder, memory.Digest(id)) }

// History returns the versions of a plan, also from before it moved.
func (c *Catalog) History(id string) *History {
	if h := c.histories[id]; h != nil {
		return h
	}
	h := &History{catalog: c, id: id, loaded: map[string]*marker.Version{}}
	for _, own := range append(c.FormerIDs(id), id) {
		h.notes = append(h.notes, c.notesIn(folderOf(own))...)
	}
	slices.SortFunc(h.notes, func(a, b versionNote) int { return a.at.Compare(b.at) })
	if len(h.notes) == 0 {
		h.carryOver()
	}
	if c.histories == nil {
		c.histories = map[string]*History{}
	}
	c.histories[id] = h
	return h
}

func (c *Catalog) notesIn(folder string) (notes []versionNote) {
	for _, name := range c.State.List(folder) {
		stamp, key, _ := strings.Cut(name, "-")
		if nanoseconds, err := strconv.ParseInt(stamp, 10, 64); err == nil {
			notes = append(notes, versionNote{time.Unix(0, nanoseconds), key, path.Join(folder, name)})
		}
	}
	return notes
}

// Note records today's version, if it is not the last one noted.
func (h *History) Note(today *marker.Version) error { return h.note(today, h.catalog.Now) }

func (h *History) note(v *marker.Version, at time.Time) error {
	key := KeyOf(v)
	h.loaded[key] = v
	if n := len(h.notes); n > 0 && h.notes[n-1].key == key {
		return nil
	} else if n > 0 && !at.After(h.notes[n-1].at) {
		at = h.notes[n-1].at.Add(time.Nanosecond)
	}
	name := path.Join(folderOf(h.id), fmt.Sprintf("%020d-%s", at.UnixNano(), key))
	h.notes = append(h.notes, versionNote{at, key, name})
	return h.catalog.State.Write(name, v.Data)
}

// KnownAt reports whether todosync had seen the plan before a time.
func (h *History) KnownAt(at time.Time) bool { return len(h.notes) > 0 && h.notes[0].at.Before(at) }

// Version returns the version that has a key.
func (h *History) Version(key string) (*marker.Version, error) {
	if v := h.loaded[key]; v != nil {
		return v, nil
	}
	at := slices.IndexFunc(h.notes, func(note versionNote) bool { return note.key == key })
	if at < 0 {
		return nil, errVersionUnknown
	}
	opts := plan.Options{Name: h.id, Plannotator: strings.HasSuffix(key, plannotatorSuffix)}
	v, err := marker.ParseVersion(h.catalog.State.Read(h.notes[at].name), opts)
	if err != nil {
		return nil, errVersionUnknown
	}
	h.loaded[key] = v
	return v, nil
}

func (h *History) last() *marker.Version {
	if len(h.notes) == 0 {
		return nil
	}
	v, _ := h.Version(h.notes[len(h.notes)-1].key)
	return v
}

// Replaced returns the unfinished plan that had the path a few versions before today's, or nil.
func (h *History) Replaced(today *marker.Version) *marker.Version {
	const maxBack = 4
	for _, note := range slices.Backward(h.notes[max(len(h.notes)-maxBack, 0):]) {
		if v, err := h.Version(note.key); err == nil && !v.IsFinished() && len(v.Follow(today)) == 0 {
			return v
		}
	}
	return nil
}

// Between returns the versions that the plan can have had from one time to
// another, oldest first. A zero until stands for now. The error says that one is lacking.
func (h *History) Between(from, until time.Time) (versions []*marker.Version, err error) {
	for i, note := range h.notes {
		wasReplaced := i+1 < len(h.notes) && !h.notes[i+1].at.After(from)
		if wasReplaced || !until.IsZero() && note.at.After(until) {
			continue
		}
		v, unreadable := h.Version(note.key)
		err = cmp.Or(err, unreadable)
		if v != nil && !slices.Contains(versions, v) {
			versions = append(versions, v)
		}
	}
	if len(versions) == 0 {
		err = errVersionUnknown
	}
	return versions, err
}

// carryOver imports the versions that format version 1 noted. It removes the originals:
// if they were imported again after a loss of state, old markers would look unapplied.
func (h *History) carryOver() {
	store, name := h.catalog.State, "steps-"+memory.Digest(h.id)
	var timeline struct {
		Epochs []struct{ Slot, From int64 }
	}
	if json.Unmarshal(store.Version1Record(name), &timeline) != nil {
		return
	}
	for _, epoch := range timeline.Epochs {
		copyName := name + "-" + strconv.FormatInt(epoch.Slot, 10)
		v, err := marker.ParseVersion(store.Version1Record(copyName), plan.Options{Name: h.id})
		if err == nil && h.note(v, time.UnixMilli(epoch.From)) != nil {
			return
		}
		store.RemoveVersion1Record(copyName)
	}
	store.RemoveVersion1Record(name)
}
