// Package journal records what was ticked and reopened and by whom, which markers
// have been dealt with, and which wait. Only the holder of the state's lock may write.
package journal

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/todosync/todosync/internal/state"
	"github.com/todosync/todosync/provider"
)

// An Action is what an entry records.
type Action string

// The actions.
const (
	Ticked   Action = "ticked"
	Reopened Action = "reopened"
	Skipped  Action = "skipped"
	Waiting  Action = "waiting"
	Ignored  Action = "ignored"
	Undone   Action = "undone"
	// Reworded only links a marker's new keys to its former ones, or an amended
	// commit to the one that it Replaces. The log does not show it.
	Reworded Action = "reworded"
)

// The kinds of writer.
const (
	Command = "command"
	Commit  = "commit"
	Session = "session"
)

// A Writer is who asked for a change, or wrote a marker.
type Writer struct {
	Kind string `json:"kind"`
	// ID is the command's name, or the commit's or the session's id.
	ID string `json:"id"`
}

// A Step is a step in one version of a plan, so that it can be found after edits.
type Step struct {
	Plan    string `json:"plan,omitempty"`
	Version string `json:"planVersion,omitempty"`
	Number  int    `json:"step,omitempty"`
	Text    string `json:"text,omitempty"`
	// For a sub-step, Number is its step's, Substep is its own number in that
	// version, and Address is what it was called.
	Substep int    `json:"substep,omitempty"`
	Address string `json:"address,omitempty"`
}

// An Entry is one change of a step, or one marker that changed none.
type Entry struct {
	ID     string    `json:"id"`
	Time   time.Time `json:"time"`
	Action Action    `json:"action"`
	Step
	By     Writer `json:"by"`
	Reason string `json:"reason,omitempty"`

	// Marker is the marker as written, and Keys its names in the ledger.
	Marker string   `json:"marker,omitempty"`
	Keys   []string `json:"keys,omitempty"`
	// FormerKeys are the marker's names from before its commit was reworded.
	FormerKeys []string `json:"formerKeys,omitempty"`
	// Replaces is the commit that todosync amended into the one that By names.
	Replaces string `json:"replaces,omitempty"`
	// Original is the commit for which the marker was first written, if By names a copy of it.
	Original string `json:"original,omitempty"`
	// Identity is what a commit shares with its rebased and picked copies.
	Identity string `json:"identity,omitempty"`
	// Was is the step's state before the change, and Becomes its state after it.
	// Becomes is empty if no step was to change.
	Was     provider.State `json:"was,omitempty"`
	Becomes provider.State `json:"becomes,omitempty"`
	// NoTick is set if only the todo was to be closed.
	NoTick bool `json:"noTick,omitempty"`
	// Branch is the branch on which the step was changed.
	Branch string `json:"branch,omitempty"`
	// Why is the reason that the plan gives for a skipped step. If the change restored
	// the step, it is the reason that the plan gave before.
	Why string `json:"why,omitempty"`
	// CausedBy is the id of the sub-step's entry with which this parent changed.
	CausedBy string `json:"causedBy,omitempty"`
	// Undoes is the id of the entry that this one took back.
	Undoes string `json:"undoes,omitempty"`
	// Options holds, for each thing that a waiting marker may mean, its open steps.
	Options [][]Step `json:"options,omitempty"`
}

// IsOfMarker reports whether the entry is about the marker that has some of keys.
func (e Entry) IsOfMarker(keys []string) bool {
	return slices.ContainsFunc(e.Keys, func(key string) bool { return slices.Contains(keys, key) })
}

// NewID returns an id for an entry.
func NewID() string { return fmt.Sprintf("%08x", rand.Uint32()) }

const (
	entriesName = "journal-1.jsonl"
	// maxSize is the size beyond which collection drops the older entries.
	maxSize = 4 << 20
)

// A Journal is the journal of one project.
type Journal struct {
	state  *state.Store
	ledger *string
	// entries is nil until they have been read.
	entries []Entry
}

// Open returns the journal in a project's state.
func Open(s *state.Store) *Journal { return &Journal{state: s} }

// Entries returns every entry, newest first. The caller must not change them.
func (j *Journal) Entries() []Entry {
	if j.entries != nil {
		return j.entries
	}
	entries := []Entry{}
	for line := range bytes.Lines(j.state.Read(entriesName)) {
		var e Entry
		if json.Unmarshal(line, &e) == nil && e.ID != "" {
			entries = append(entries, e)
		}
	}
	slices.Reverse(entries)
	j.entries = slices.Clip(entries)
	return j.entries
}

// Add records entries. Those that wait are also listed by [Journal.Waiting].
func (j *Journal) Add(entries ...Entry) error {
	if len(entries) == 0 {
		return nil
	}
	if err := j.updateWaiting(entries); err != nil {
		return err
	}
	j.entries = nil
	lines := bytes.NewBufferString("\n") // ends a line that a crash has cut short
	encoder := json.NewEncoder(lines)
	for _, e := range entries {
		if err := encoder.Encode(e); err != nil {
			return err
		}
	}
	return j.state.Append(entriesName, lines.Bytes())
}

// Collect drops the oldest entries of a journal that has grown large.
func (j *Journal) Collect() error {
	data := j.state.Read(entriesName)
	if len(data) <= maxSize {
		return nil
	}
	_, newer, _ := bytes.Cut(data[len(data)-maxSize/2:], []byte("\n"))
	return j.state.Write(entriesName, newer)
}

// Standing returns the ticks, reopenings and skips that have not been undone, newest first.
func (j *Journal) Standing() (standing []Entry) {
	undone := map[string]bool{}
	for _, e := range j.Entries() {
		if e.Action == Undone {
			undone[e.Undoes] = true
		} else if (e.Action == Ticked || e.Action == Reopened || e.Action == Skipped) && !undone[e.ID] {
			standing = append(standing, e)
		}
	}
	return standing
}

// OfMarker returns a marker's entries, without those that were undone or whose
// step was reopened later. wasTakenBack reports whether any was left out.
func (j *Journal) OfMarker(keys []string) (kept []Entry, wasTakenBack bool) {
	undone, reopened := map[string]bool{}, map[[2]string]bool{}
	for _, e := range j.Entries() {
		switch step := [2]string{e.Plan, e.Text}; {
		case e.Action == Undone:
			undone[e.Undoes] = true
		case e.Action == Reopened && !undone[e.ID]:
			reopened[step] = true
		case !e.IsOfMarker(keys):
		case e.Action == Reworded:
			keys = slices.Concat(keys, e.FormerKeys)
		case undone[e.ID] || reopened[step] && e.Action != Waiting:
			wasTakenBack = true
		default:
			kept = append(kept, e)
		}
	}
	return kept, wasTakenBack
}

// Path returns the file of the entries.
func (j *Journal) Path() string { return j.state.Path(entriesName) }
