package disk

import (
	"errors"
	"io/fs"
	"os"
	"time"

	"golang.org/x/sys/windows"
)

// NoFollow is the open flag that refuses a symbolic link.
const NoFollow = windows.O_FILE_FLAG_OPEN_REPARSE_POINT

const nonBlock = 0

func open(path string, flag int, perm uint32) (*os.File, error) {
	return os.OpenFile(path, flag, fs.FileMode(perm))
}

func readSmall(int, string, []byte) (n int, ok bool) { return 0, false }

func unlink(path string) error {
	return whileShared(func() error { return os.Remove(path) })
}

func rename(from, to string) error {
	return whileShared(func() error { return os.Rename(from, to) })
}

// whileShared retries for half a second, because Windows refuses to replace or
// remove a file that a reader or a virus scanner has open.
func whileShared(op func() error) error {
	err := op()
	for range 50 {
		if !errors.Is(err, windows.ERROR_SHARING_VIOLATION) && !errors.Is(err, windows.ERROR_ACCESS_DENIED) {
			break
		}
		time.Sleep(10 * time.Millisecond)
		err = op()
	}
	return err
}

// writable ignores a directory's read-only attribute, as Windows does.
func writable(_ string, info fs.FileInfo) bool {
	return info.IsDir() || info.Mode()&0o222 != 0
}

func copyOwnerAndMode(*os.File, fs.FileInfo) {}

// editLockTarget is a file in the temp directory: Windows cannot lock a
// directory, and a lock on the file itself would keep its readers out.
func editLockTarget(path string) (target string, flag int) { return lockInTempDir(path) }

func flockUnsupported(err error) bool { return errors.Is(err, errors.ErrUnsupported) }

// statusAt says nothing, since a program can set every time that Windows shows of a file.
func statusAt(*Dir, string) Status { return Status{} }
