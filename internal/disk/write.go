package disk

import (
	"errors"
	"io/fs"
	"os"
)

// A Writer is a file open for writing.
type Writer struct {
	files Files
	file  *os.File
}

// Create makes a new file with O_EXCL, so it never follows a link.
func (f Files) Create(path string) (*Writer, error) {
	if err := f.before("create", path); err != nil {
		return nil, err
	}
	file, err := open(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return nil, err
	}
	return &Writer{f, file}, nil
}

// WriteAt writes data at an offset.
func (w *Writer) WriteAt(data []byte, offset int64) error {
	if err := w.files.before("write", w.file.Name()); err != nil {
		return err
	}
	_, err := w.file.WriteAt(data, offset)
	return err
}

// Sync waits until the content is on disk.
func (w *Writer) Sync() error {
	if err := w.files.before("sync", w.file.Name()); err != nil {
		return err
	}
	return w.file.Sync()
}

// Close closes the file, also when it reports an error.
func (w *Writer) Close() error {
	fault := w.files.before("close", w.file.Name())
	if err := w.file.Close(); err != nil {
		return err
	}
	return fault
}

// A Replacement is the new content of a file.
type Replacement struct {
	Path string
	Data []byte
	// Temp is a path on the same file system that the caller alone may use,
	// by holding a lock. A file that a killed run left there is replaced.
	Temp string
	// Like, if set, is the file whose permissions and owner to keep.
	Like fs.FileInfo
	// Durable syncs the content to disk before it replaces the old.
	Durable bool
}

// Replace writes a file so that readers see all of the old or all of the new.
func (f Files) Replace(r Replacement) error {
	err := f.writeTemp(r)
	if err == nil {
		err = f.before("rename", r.Path)
	}
	if err == nil {
		err = rename(r.Temp, r.Path)
	}
	if err != nil {
		_ = f.Remove(r.Temp)
	}
	return err
}

func (f Files) writeTemp(r Replacement) error {
	w, err := f.Create(r.Temp)
	if errors.Is(err, fs.ErrExist) {
		if err = f.Remove(r.Temp); err == nil {
			w, err = f.Create(r.Temp)
		}
	}
	if err != nil {
		return err
	}
	if r.Like != nil {
		copyOwnerAndMode(w.file, r.Like)
	}
	err = w.WriteAt(r.Data, 0)
	if err == nil && r.Durable {
		err = w.Sync()
	}
	if closeErr := w.Close(); err == nil {
		err = closeErr
	}
	return err
}
