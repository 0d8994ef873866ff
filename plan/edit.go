package plan

import (
	"bytes"
	"context"
	"errors"
	"path/filepath"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
)

const (
	editWait = 15 * time.Second // for other calls to Edit
	saveWait = 2 * time.Second  // for other programs to stop saving the plan
)

// Edit replaces the content of the plan at path with what change makes of it.
// Other calls to Edit, in any process, wait their turn. If a program that takes
// no lock saves the plan meanwhile, Edit alters no byte of what it saved, and
// calls change again on that.
//
// Edit writes through symbolic links and keeps the file's mode. A tick also keeps
// hard links where the kernel can keep other writers out of the file: on Windows,
// and for the file's owner on a local disk of Linux. If change fails or changes
// nothing, nothing is written.
func Edit(ctx context.Context, path string, change func(data []byte) ([]byte, error)) error {
	files, name := disk.From(ctx), filepath.Base(path)
	path, err := filepath.EvalSymlinks(path)
	if err != nil {
		return problem.File("read", name, err)
	}
	release, err := files.LockForEdit(ctx, path, editWait)
	if err != nil {
		return problem.File("lock", name, err)
	}
	defer release()

	var interruption error
	// finished gives Retry its answer: try again if another program's save got in the way, else stop.
	finished := func(verb string, err error) (bool, error) {
		switch {
		case errors.Is(err, disk.ErrChanged), errors.Is(err, disk.ErrInUse):
			interruption = err
			return false, nil
		case err != nil:
			return true, problem.File(verb, name, err)
		}
		return true, nil
	}
	err = disk.Retry(ctx, time.Now().Add(saveWait), func() (bool, error) {
		interruption = nil
		before, err := files.ReadSaved(path, MaxSize)
		if err != nil {
			return finished("read", err)
		}
		after, err := change(before)
		if err != nil || bytes.Equal(before, after) {
			return true, err
		}
		return finished("write", write(ctx, path, before, after))
	})
	if interruption != nil && errors.Is(err, disk.ErrBusy) {
		return problem.New("cannot write %s: %w", name, interruption).Hint("run the command again when that program has finished")
	}
	return err
}

func write(ctx context.Context, path string, before, after []byte) error {
	if err := disk.CheckWritable(path); err != nil {
		return err
	}
	files := disk.From(ctx)
	if onlyMarksDiffer(before, after) {
		if err := files.Patch(ctx, path, before, after); !errors.Is(err, errors.ErrUnsupported) {
			return err
		}
	}
	return files.ReplaceUnchanged(path, filepath.Join(filepath.Dir(path), disk.PlanTemp), before, after)
}

// onlyMarksDiffer reports whether the change is single bytes inside boxes. Those
// can be written in place, with no sync, since a crash cannot leave half of one.
func onlyMarksDiffer(before, after []byte) bool {
	if len(before) != len(after) {
		return false
	}
	for i := range before {
		if before[i] != after[i] && !bytes.HasSuffix(before[:i], []byte("[")) && !bytes.HasSuffix(before[:i], []byte("[\x00")) {
			return false
		}
	}
	return true
}
