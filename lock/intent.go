package lock

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/disk"
)

// The phases that an intent records for a lock.
const (
	creating = "creating" // the lock file may exist and still be empty
	settled  = "settled"  // if this run created the lock file, the file holds the run's name
)

const (
	maxIDLength = 250
	// emptyGrace is how long an empty lock must stay empty to be reclaimed. Another writer
	// may have created it just after a todosync was killed on the point of doing so.
	emptyGrace = time.Second
)

// An intent is the file in which the guard's holder records the lock that it is
// about to take: run, phase and todo id, a line each. The next holder finds the file
// only if that run died or could not remove its lock. A lock's age or pid cannot prove that.
type intent struct {
	files     disk.Files
	path      string
	file      *disk.Writer
	run       string
	unsettled bool // a lock of this run may still exist
}

func (in *intent) record(id, phase string) error {
	if in.file == nil {
		file, err := in.files.Create(in.path)
		if err != nil {
			return err
		}
		in.file, in.run = file, fmt.Sprintf("todosync-%016x", rand.Uint64())
	}
	// One small write overwrites the last record. reclaim ignores what is left of a longer one.
	return in.file.WriteAt([]byte(in.run+"\n"+phase+"\n"+id+"\n"), 0)
}

func (in *intent) finish() error {
	if in.file == nil {
		return nil
	}
	_ = in.file.Close() // nothing more is needed of its content
	if in.unsettled {
		return nil
	}
	return in.files.Remove(in.path)
}

// reclaim removes the lock, if any, that the guard's last holder left.
func (g *Guard) reclaim(ctx context.Context) error {
	data, info, err := g.files.ReadNoFollow(g.intent.path, 1<<20)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil && !disk.IsRefusal(err) {
		return err
	}
	if fields := strings.Split(string(data), "\n"); len(fields) > 3 && isPlainName(fields[2]) {
		dead := deadRun{run: fields[0], phase: fields[1], at: info.ModTime()}
		if err := g.removeIfLeftBy(ctx, dead, g.lockPath(fields[2])); err != nil {
			return err
		}
	}
	return g.files.Remove(g.intent.path)
}

type deadRun struct {
	run, phase string
	at         time.Time // when it last recorded its intent
}

func (g *Guard) removeIfLeftBy(ctx context.Context, dead deadRun, path string) error {
	var first fs.FileInfo
	var ours bool
	err := disk.Retry(ctx, time.Now().Add(emptyGrace), func() (decided bool, err error) {
		content, info, err := g.files.ReadNoFollow(path, 1<<20)
		switch {
		case errors.Is(err, fs.ErrNotExist), disk.IsRefusal(err):
			ours = false
			return true, nil
		case err != nil:
			return true, err
		case len(content) > 0:
			ours = strings.HasPrefix(dead.run, "todosync-") && bytes.Contains(content, []byte(`"`+dead.run+`"`))
			return true, nil
		case first == nil:
			first = info
		}
		// An empty lock is the dead run's only if it appeared as that run was about to create it.
		isUnchanged := os.SameFile(first, info) && first.ModTime().Equal(info.ModTime())
		ours = dead.phase == creating && isUnchanged && info.ModTime().Sub(dead.at).Abs() <= 5*emptyGrace
		return !ours || time.Since(info.ModTime()) >= emptyGrace, nil
	})
	if err != nil && !errors.Is(err, disk.ErrBusy) {
		return err
	}
	if !ours {
		return nil
	}
	return g.files.Remove(path)
}
