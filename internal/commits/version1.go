package commits

import (
	"encoding/json"
	"fmt"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/state"
)

// A Version1Batch holds the markers that a hook of format version 1 left in File, at the
// time Left, for a later call.
type Version1Batch struct {
	Batch
	File string
	Left time.Time
}

// Version1Batches returns what version 1 left for a work tree.
func Version1Batches(repo *git.Repo) (batches []Version1Batch) {
	for _, file := range state.Version1HookFiles("waiting-" + memory.Digest(repo.Dir) + "-") {
		var stored struct {
			Left   time.Time
			Head   string
			Midway bool
			Claims []struct {
				Commit, Identity, Seen string
				Formerly               []string
				Steps                  []int
				Here                   bool
			}
		}
		data, _, err := disk.Files{}.ReadNoFollow(file, 64<<20)
		if err != nil || json.Unmarshal(data, &stored) != nil {
			continue
		}
		b := Version1Batch{Batch{Head: stored.Head, Midway: stored.Midway}, file, stored.Left}
		for _, c := range stored.Claims {
			m := Marker{Commit: c.Commit, Identity: c.Identity, Formerly: c.Formerly, Seen: c.Seen, IsNew: c.Here}
			if m.Seen == "" {
				m.Seen = c.Commit
			}
			for _, step := range c.Steps {
				m.Marker = marker.Find(fmt.Sprintf("[DONE:%d]", step))[0]
				b.Markers = append(b.Markers, m)
			}
		}
		batches = append(batches, b)
	}
	return batches
}
