package opencode

import (
	"bytes"
	"context"
	"encoding/json"
	"path"
	"slices"
	"time"

	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/state"
)

const (
	abridgedFolder = "opencode-1"
	keepAbridged   = 90 * 24 * time.Hour
)

// Kept is what became of a payload's messages.
type Kept struct {
	// Path is the session's abridged export, which can be read as a transcript.
	Path string
	// Wanted and IsAfresh are as [Abridged.Update] returns them.
	Wanted   int
	IsAfresh bool
}

// Keep brings the session's abridged export up to date. One that is lost or damaged is made again.
func Keep(ctx context.Context, store *state.Store, in Payload) (kept Kept, err error) {
	name := path.Join(abridgedFolder, memory.Digest(in.Session.ID)+".json")
	before := store.Read(name)
	a := decodeAbridged(before)
	kept.Wanted, kept.IsAfresh = a.Update(ctx, in)
	if kept.Wanted > 0 {
		return kept, nil
	}
	if before == nil {
		store.Collect(abridgedFolder, time.Now().Add(-keepAbridged))
	}
	if kept.IsAfresh && a.Inherited != "" {
		a.ForkedFrom = writerOf(store, a.Inherited)
	}
	kept.Path = store.Path(name)
	after, err := json.MarshalIndent(a, "", "")
	if err != nil || bytes.Equal(before, after) {
		return kept, err
	}
	return kept, store.Write(name, after)
}

func decodeAbridged(data []byte) (a Abridged) {
	if json.Unmarshal(data, &a) != nil {
		return Abridged{}
	}
	return a
}

// writerOf returns the file of the session that wrote a list, or "". OpenCode does not record a fork's parent.
func writerOf(store *state.Store, list string) string {
	for _, file := range store.List(abridgedFolder) {
		name := path.Join(abridgedFolder, file)
		if data := store.Read(name); bytes.Contains(data, []byte(list)) && slices.Contains(decodeAbridged(data).Lists, list) {
			return store.Path(name)
		}
	}
	return ""
}
