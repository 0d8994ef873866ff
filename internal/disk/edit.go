package disk

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"
)

// This file changes a file that an editor, which takes no lock, may save at any
// moment. Comparing and then writing is not enough: a save in between would get
// the new bytes in the middle of its text.

// Errors after which an edit has changed nothing and can be tried again.
var (
	ErrChanged = errors.New("another program keeps changing it")
	ErrInUse   = errors.New("another program has it open for writing")
)

const (
	// readerWait is how long Patch waits for other programs to close the file.
	readerWait = 50 * time.Millisecond
	// These are how long to wait after a swap, since an editor that had already looked up the
	// old file may still write to it. A lease reveals such an editor as soon as it calls open.
	// Without a lease nothing shows until it writes, which can be several calls later.
	graceWithLease    = time.Millisecond
	graceWithoutLease = 20 * time.Millisecond
)

// ReadSaved is like Read, but where the system can tell that another program has
// the file open for writing, it fails with ErrInUse rather than return half a save.
func (f Files) ReadSaved(path string, limit int64) ([]byte, error) {
	file, err := f.openWithoutWriters(path)
	if err != nil {
		return nil, err
	}
	defer func() { _ = file.close() }()
	return ReadAll(file, limit)
}

// Patch overwrites a file that holds old with data of the same length, in place,
// while the kernel keeps every other writer out. If it cannot keep them out, Patch
// writes nothing and fails with errors.ErrUnsupported. A crash leaves each byte
// old or new.
func (f Files) Patch(ctx context.Context, path string, old, data []byte) error {
	var file leasedFile
	err := Retry(ctx, time.Now().Add(readerWait), func() (opened bool, err error) {
		file, err = f.openLeased(path, os.O_RDWR)
		if errors.Is(err, errLeaseRefused) {
			return false, nil
		}
		return true, err
	})
	if errors.Is(err, ErrBusy) {
		return errors.ErrUnsupported
	}
	if err != nil {
		return err
	}
	err = f.patchLeased(file, old, data)
	if closeErr := file.close(); err == nil {
		err = closeErr
	}
	return err
}

func (f Files) patchLeased(file leasedFile, old, data []byte) error {
	if !file.held {
		return errors.ErrUnsupported
	}
	if err := file.expect(old); err != nil {
		return err
	}
	start, end := 0, len(data)
	for start < end && old[start] == data[start] {
		start++
	}
	for start < end && old[end-1] == data[end-1] {
		end--
	}
	if err := f.before("write", file.Name()); err != nil {
		return err
	}
	if file.writerWaits() {
		return ErrChanged // its save would overwrite the patch
	}
	if _, err := file.WriteAt(data[start:end], int64(start)); err != nil {
		return err
	}
	patched, err := file.Stat()
	if err != nil {
		return err
	}
	if now, err := os.Stat(file.Name()); err != nil || !os.SameFile(patched, now) {
		return ErrChanged // saved by rename, so the patch went into the old file
	}
	return nil
}

// PlanTemp is the name of the temp file beside a plan. Hold [Files.LockForEdit] to use it.
const PlanTemp = ".todosync-plan.tmp"

// ReplaceUnchanged replaces a file that holds old, and keeps its permissions and
// owner. It writes into no file that another program has saved: it swaps in a new
// one, and swaps the old one back if a save reached that first. For temp, see
// [Replacement].
func (f Files) ReplaceUnchanged(path, temp string, old, data []byte) error {
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	// Without the sync, a power cut after the swap could leave an empty file.
	err = f.writeTemp(Replacement{Data: data, Temp: temp, Like: info, Durable: true})
	if err == nil {
		err = f.swapUnchanged(path, temp, old, data)
	}
	var stranded *strandedError
	if !errors.As(err, &stranded) {
		_ = f.Remove(temp)
	}
	return err
}

// A strandedError is a failure to swap back, which leaves a save at the temp path.
type strandedError struct {
	temp  string
	cause error
}

func (e *strandedError) Error() string {
	return "what another program saved meanwhile is now in " + e.temp + ": " + e.cause.Error()
}

func (f Files) swapUnchanged(path, temp string, old, data []byte) error {
	file, err := f.openWithoutWriters(path)
	if err != nil {
		return err
	}
	err = file.expect(old)
	grace := graceWithLease
	if file.held {
		defer func() { _ = file.close() }()
	} else {
		grace = graceWithoutLease
		_ = file.close() // Windows renames no open file
	}
	if err != nil {
		return err
	}
	err = f.swap(path, temp)
	if errors.Is(err, errors.ErrUnsupported) {
		return rename(temp, path) // the file system has no way to bring the old file back
	}
	if err != nil {
		return err
	}
	time.Sleep(grace)
	err = f.expectAt(temp, old)
	if err == nil {
		return nil
	}
	if swapErr := f.swap(path, temp); swapErr != nil {
		return &strandedError{temp, swapErr}
	}
	// A save that reached the new file is later than the one that reached the old.
	if newErr := f.expectAt(temp, data); errors.Is(newErr, ErrChanged) || errors.Is(newErr, ErrInUse) {
		if swapErr := f.swap(path, temp); swapErr != nil {
			return &strandedError{temp, swapErr}
		}
	}
	return err
}

// expectAt fails with ErrChanged or ErrInUse unless the file holds content and is
// not being saved.
func (f Files) expectAt(path string, content []byte) error {
	file, err := f.openWithoutWriters(path)
	if err != nil {
		return err
	}
	defer func() { _ = file.close() }()
	return file.expect(content)
}

// swap gives each of two files the other's name. A file is at path throughout.
// It fails with errors.ErrUnsupported if the file system cannot do that.
func (f Files) swap(path, temp string) error {
	err := f.before("exchange", path)
	if err == nil {
		err = exchange(path, temp)
	}
	if !errors.Is(err, errors.ErrUnsupported) {
		return err
	}
	aside := temp + ".old"
	if err := f.Remove(aside); err != nil {
		return err
	}
	if err = f.before("link", path); err == nil {
		err = os.Link(path, aside)
	}
	if errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err != nil {
		return errors.ErrUnsupported // systems without hard links report that in many ways
	}
	if err := rename(temp, path); err != nil {
		_ = f.Remove(aside)
		return err
	}
	return rename(aside, temp)
}
