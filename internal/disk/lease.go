package disk

import (
	"bytes"
	"errors"
	"os"
)

// errLeaseRefused means that the file is open in a way that the lease would forbid.
var errLeaseRefused = errors.New("the file is open elsewhere")

// A leasedFile is an open file that, if held is true, no other program has open
// for writing or can open for writing until it is closed.
type leasedFile struct {
	*os.File
	held bool
}

// openLeased opens a file under a lease, or without one where the system has none.
// With os.O_RDWR the lease may keep readers out too.
func (f Files) openLeased(path string, flag int) (leasedFile, error) {
	file, _, err := f.openRegular(path, flag)
	if err != nil {
		return leasedFile{}, err
	}
	if err = f.before("lease", path); err == nil {
		file, err = takeLease(file, flag)
	}
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		_ = file.Close()
		return leasedFile{}, err
	}
	return leasedFile{file, err == nil}, nil
}

// openWithoutWriters fails with ErrInUse if the system can tell that a save is under way.
func (f Files) openWithoutWriters(path string) (leasedFile, error) {
	file, err := f.openLeased(path, os.O_RDONLY)
	if errors.Is(err, errLeaseRefused) {
		err = ErrInUse
	}
	return file, err
}

// writerWaits reports whether another program is waiting to open the file for writing.
func (l leasedFile) writerWaits() bool { return l.held && leaseBrokenByWriter(l.File) }

func (l leasedFile) close() error {
	if l.held {
		releaseLease(l.File)
	}
	return l.Close()
}

// expect fails with ErrChanged unless the file holds content.
func (l leasedFile) expect(content []byte) error {
	current, err := readAll(l, make([]byte, 0, len(content)+1), int64(len(content)))
	if errors.Is(err, ErrTooLarge) || err == nil && !bytes.Equal(current, content) {
		return ErrChanged
	}
	return err
}
