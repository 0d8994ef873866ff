package engine

import (
	"bytes"
	"encoding/json"
	"slices"
	"strconv"
	"time"

	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/problem"
)

const (
	timelineVersion = 1
	maxEpochs       = 64
)

// A timeline remembers when a plan had which steps, so that a marker's time
// tells what its writer saw. Each epoch's text is a memory of its own.
type timeline struct {
	Version int     `json:"version"`
	Epochs  []epoch `json:"epochs"`
}

// An epoch is a time during which the steps stayed the same. A tick ends none.
// Its times are Unix milliseconds.
type epoch struct {
	Slot int `json:"slot"`
	// Steps and Text are digests; Text is of the file as it was last seen.
	Steps string `json:"steps"`
	Text  string `json:"text"`
	// The plan is known to have had these steps from From to Until.
	From  int64 `json:"from"`
	Until int64 `json:"until"`
	// Sudden says that one edit led here, so the epoch before lasted until From.
	Sudden bool `json:"sudden,omitempty"`
}

// A sighting is a plan's file at one moment.
type sighting struct {
	data         []byte
	steps        string
	modified, at int64
}

// sight returns nil if the plan cannot be read.
func (r *run) sight(file planFile) *sighting {
	at := time.Now()
	s, err := r.loadPlan(file)
	if err != nil {
		return nil
	}
	parts := make([]string, 0, 2*len(s.List.Items))
	for _, item := range s.List.Items {
		parts = append(parts, strconv.Itoa(item.Number), item.Text)
	}
	seen := &sighting{data: r.parsed[file.id].data, steps: memory.Digest(parts...), at: at.UnixMilli()}
	// A time in the future is another clock's, and says nothing.
	if changed := modified(file.path); !changed.After(time.Now()) {
		seen.modified = changed.UnixMilli()
	}
	return seen
}

func timelineMemory(file planFile) string { return "steps-" + memory.Digest(file.id) }

func (e epoch) memory(file planFile) string { return timelineMemory(file) + "-" + strconv.Itoa(e.Slot) }

// track adds sightings to a plan's timeline. It writes only if the file has
// changed, or if the timeline does not reach the time needed.
func (r *run) track(file planFile, needed time.Time, sightings ...*sighting) (t timeline) {
	_ = r.guardMemory()
	data, _ := r.recall(timelineMemory(file))
	if json.Unmarshal(data, &t) != nil || t.Version != timelineVersion {
		t = timeline{Version: timelineVersion}
	}
	changed, texts := false, map[string][]byte{}
	for _, seen := range sightings {
		if seen == nil {
			continue
		}
		text := memory.Digest(string(seen.data))
		if n := len(t.Epochs); n == 0 || t.Epochs[n-1].Steps != seen.steps {
			next := epoch{Steps: seen.steps, From: seen.modified}
			if n > 0 {
				before, err := r.textOf(file, t.Epochs[n-1])
				// A file that is moved into place keeps an older time.
				next.Slot, next.From = (t.Epochs[n-1].Slot+1)%maxEpochs, max(next.From, t.Epochs[n-1].Until)
				next.Sudden = err == nil && next.From == seen.modified && isOneEdit(before, seen.data)
			}
			t.Epochs = append(t.Epochs[max(n+1-maxEpochs, 0):], next)
		}
		last := &t.Epochs[len(t.Epochs)-1]
		if last.Text != text {
			texts[last.memory(file)] = seen.data
		}
		if last.Text != text || last.Until < min(needed.UnixMilli(), seen.at) {
			last.Text, last.Until, changed = text, seen.at, true
		}
	}
	// What cannot be remembered costs a skipped marker at worst.
	for name, text := range texts {
		_ = r.remember(name, text)
	}
	if changed {
		data, _ = json.Marshal(t)
		_ = r.remember(timelineMemory(file), data)
	}
	return t
}

// isOneEdit reports whether one stretch was inserted or deleted, and no more.
// After several edits, a file's time tells only of the last.
func isOneEdit(a, b []byte) bool {
	if len(a) > len(b) {
		a, b = b, a
	}
	same := 0
	for same < len(a) && a[same] == b[same] {
		same++
	}
	return bytes.HasSuffix(b, a[same:])
}

func errUnknownSteps() error {
	return problem.New("the plan has changed since, and its steps at that time are unknown").Hint(tickByHand)
}

func (r *run) textOf(file planFile, e epoch) ([]byte, error) {
	data, err := r.recall(e.memory(file))
	if err == nil && memory.Digest(string(data)) != e.Text {
		err = errUnknownSteps()
	}
	return data, err
}

// epochAt returns the index of the last epoch that had begun at a time, or -1.
func (t timeline) epochAt(at time.Time) int {
	for i, e := range slices.Backward(t.Epochs) {
		if e.From <= at.UnixMilli() {
			return i
		}
	}
	return -1
}

// versionAt returns the plan as it was at a time, or nil if it still has those steps.
func (r *run) versionAt(file planFile, t timeline, at time.Time) *Version {
	i := t.epochAt(at)
	if at.IsZero() || i == len(t.Epochs)-1 {
		return nil
	}
	v := &Version{Name: "an earlier message", Read: func(string) ([]byte, error) {
		if i < 0 {
			return nil, errUnknownSteps()
		}
		return r.textOf(file, t.Epochs[i])
	}}
	if next := t.Epochs[i+1]; i >= 0 && at.UnixMilli() > t.Epochs[i].Until && !next.Sudden {
		v.rival = func(string) ([]byte, error) { return r.textOf(file, next) }
	}
	return v
}
