package plan

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
)

const (
	editWait     = 15 * time.Second
	editAttempts = 20
)

var errChanged = errors.New("another program keeps changing it")

// Edit replaces the content of the plan at path with what change makes of it.
// Other calls to Edit, in any process, wait their turn. If a program that takes
// no lock saves the plan meanwhile, change is called again on what it saved.
//
// Edit writes through links and keeps the file's mode. If change fails or
// changes nothing, nothing is written.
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

	for range editAttempts {
		var before, after []byte
		if before, err = files.Read(path, MaxSize); err != nil {
			return problem.File("read", name, err)
		}
		if after, err = change(before); err != nil || bytes.Equal(before, after) {
			return err
		}
		if err = write(files, path, before, after); !errors.Is(err, errChanged) {
			break
		}
	}
	if err != nil {
		return problem.File("write", name, err)
	}
	return nil
}

func write(files disk.Files, path string, before, after []byte) error {
	if err := disk.CheckWritable(path); err != nil {
		return err
	}
	file, err := files.Edit(path)
	if err != nil {
		return err
	}
	info, err := checkUnchanged(file, before)
	inPlace := err == nil && onlyMarksDiffer(before, after)
	if inPlace {
		err = writeMarks(file, before, after)
	}
	if closeErr := file.Close(); err == nil {
		err = closeErr
	}
	switch {
	case err != nil:
		return err
	case !inPlace:
		temp := filepath.Join(filepath.Dir(path), ".todosync-plan.tmp")
		return files.Replace(disk.Replacement{Path: path, Data: after, Temp: temp, Like: info, Durable: true})
	}
	if now, err := os.Stat(path); err != nil || !os.SameFile(info, now) {
		return errChanged // saved by rename, so the marks went into the old file
	}
	return nil
}

func checkUnchanged(file *disk.Writer, before []byte) (fs.FileInfo, error) {
	current, err := file.ReadAll(MaxSize)
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(current, before) {
		return nil, errChanged
	}
	return file.Stat()
}

// onlyMarksDiffer reports whether the change is single bytes inside boxes.
// Those are written in place: no reader sees half of one, and hard links,
// attributes and other programs' edits to the rest of the file all survive.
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

func writeMarks(file *disk.Writer, before, after []byte) error {
	for i := range before {
		if before[i] != after[i] {
			if err := file.WriteAt(after[i:i+1], int64(i)); err != nil {
				return err
			}
		}
	}
	return nil
}
