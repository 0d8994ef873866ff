package disk

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"slices"
)

// Open opens a regular file for reading, following links.
func (f Files) Open(path string) (*os.File, fs.FileInfo, error) {
	return f.openRegular(path, os.O_RDONLY)
}

// Read returns the content of a regular file of at most limit bytes.
func (f Files) Read(path string, limit int64) ([]byte, error) {
	data, _, err := f.read(path, os.O_RDONLY, limit)
	return data, err
}

// ReadNoFollow is like Read but refuses a symbolic link.
func (f Files) ReadNoFollow(path string, limit int64) ([]byte, fs.FileInfo, error) {
	return f.read(path, os.O_RDONLY|NoFollow, limit)
}

func (f Files) read(path string, flag int, limit int64) ([]byte, fs.FileInfo, error) {
	file, info, err := f.openRegular(path, flag)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	if info.Size() > limit {
		return nil, info, tooLarge(limit)
	}
	data, err := readAll(file, make([]byte, 0, info.Size()+1), limit)
	return data, info, err
}

// ReadAll reads r to its end, which must come within limit bytes.
func ReadAll(r io.Reader, limit int64) ([]byte, error) {
	return readAll(r, make([]byte, 0, 4096), limit)
}

func readAll(r io.Reader, data []byte, limit int64) ([]byte, error) {
	for {
		n, err := r.Read(data[len(data):cap(data)])
		data = data[:len(data)+n]
		switch {
		case int64(len(data)) > limit:
			return nil, tooLarge(limit)
		case err == io.EOF:
			return data, nil
		case err != nil:
			return nil, err
		case len(data) == cap(data):
			data = slices.Grow(data, int(min(int64(len(data)), limit+1-int64(len(data)))))
		}
	}
}

func tooLarge(limit int64) error {
	return fmt.Errorf("%w of %d MiB", ErrTooLarge, limit>>20)
}

func (f Files) openRegular(path string, flag int) (*os.File, fs.FileInfo, error) {
	if err := f.before("open", path); err != nil {
		return nil, nil, err
	}
	file, err := open(path, flag, 0o666)
	if err != nil {
		return nil, nil, err
	}
	info, err := file.Stat()
	switch {
	case err != nil:
	case info.IsDir():
		err = ErrDirectory
	case !info.Mode().IsRegular():
		err = ErrNotRegular
	default:
		return file, info, nil
	}
	_ = file.Close()
	return nil, nil, err
}

// A Dir reads many small files from one directory, with fewer system calls
// than Read. It is safe for concurrent use.
type Dir struct {
	files Files
	file  *os.File
	fd    int
}

// OpenDir opens a directory for [Dir.Read].
func (f Files) OpenDir(path string) (*Dir, error) {
	if err := f.before("open", path); err != nil {
		return nil, err
	}
	file, err := open(path, os.O_RDONLY, 0)
	if err != nil {
		return nil, err
	}
	return &Dir{files: f, file: file, fd: int(file.Fd())}, nil
}

// List calls visit for each file in the directory, in no particular order. Call it once.
func (d *Dir) List(visit func(name string, isRegular bool)) error {
	if err := d.files.before("list", d.file.Name()); err != nil {
		return err
	}
	return d.eachName(visit)
}

// Read returns the content of a file that was listed as regular. The
// result shares buf's memory if it fits.
func (d *Dir) Read(name string, buf []byte, limit int64) ([]byte, error) {
	if d.files.fault == nil {
		if n, ok := readSmall(d.fd, name, buf); ok {
			return buf[:n], nil
		}
	}
	data, _, err := d.files.ReadNoFollow(d.file.Name()+string(os.PathSeparator)+name, limit)
	return data, err
}

// Close releases the directory.
func (d *Dir) Close() error { return d.file.Close() }

// IsRefusal reports whether err says that a file is of a sort that is never read.
func IsRefusal(err error) bool {
	return errors.Is(err, ErrDirectory) || errors.Is(err, ErrNotRegular) || errors.Is(err, ErrTooLarge)
}
