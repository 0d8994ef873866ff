//go:build unix

package disk

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// NoFollow is the open flag that refuses a symbolic link.
const NoFollow = unix.O_NOFOLLOW

const nonBlock = unix.O_NONBLOCK

// leaseWait is how long open waits for a file that another todosync is editing.
const leaseWait = 2 * time.Second

// open differs from os.OpenFile in that it never waits for a pipe's other end.
func open(path string, flag int, perm uint32) (*os.File, error) {
	if flag&os.O_EXCL == 0 { // a file that is being created is no pipe
		flag |= nonBlock
	}
	for waited := time.Duration(0); ; {
		fd, err := unix.Open(path, flag|unix.O_CLOEXEC|unix.O_NOCTTY, perm)
		switch {
		case err == nil:
			// Back to blocking, or os.NewFile would start the network poller for it.
			if flag&nonBlock != 0 {
				_, _ = unix.FcntlInt(uintptr(fd), unix.F_SETFL, flag&os.O_APPEND)
			}
			return os.NewFile(uintptr(fd), path), nil
		case errors.Is(err, unix.EINTR):
		case errors.Is(err, unix.EWOULDBLOCK) && waited < leaseWait:
			// Another process holds a lease, for which an ordinary open would wait.
			time.Sleep(time.Millisecond)
			waited += time.Millisecond
		case errors.Is(err, unix.ELOOP) && flag&NoFollow != 0:
			return nil, ErrNotRegular
		default:
			return nil, &fs.PathError{Op: "open", Path: path, Err: err}
		}
	}
}

// readSmall reads a whole file that is shorter than buf, or reports false.
func readSmall(dir int, name string, buf []byte) (n int, ok bool) {
	fd, err := unix.Openat(dir, name, unix.O_RDONLY|unix.O_CLOEXEC|NoFollow|nonBlock, 0)
	if err != nil {
		return 0, false
	}
	n, err = unix.Read(fd, buf)
	_ = unix.Close(fd)
	return n, err == nil && n < len(buf)
}

func unlink(path string) error {
	if err := unix.Unlink(path); err != nil {
		return &fs.PathError{Op: "remove", Path: path, Err: err}
	}
	return nil
}

func rename(from, to string) error {
	if err := unix.Rename(from, to); err != nil {
		return &fs.PathError{Op: "rename", Path: to, Err: err}
	}
	return nil
}

// exchangeError reports errors.ErrUnsupported for a file system that cannot exchange names.
func exchangeError(path string, err error) error {
	switch {
	case err == nil:
		return nil
	case errors.Is(err, unix.EINVAL):
		return errors.ErrUnsupported
	}
	return &fs.PathError{Op: "rename", Path: path, Err: err}
}

func writable(path string, info fs.FileInfo) bool {
	return info.Mode()&0o222 != 0 && unix.Access(path, unix.W_OK) == nil
}

// copyOwnerAndMode ignores failures: only root may give a file away, and some file
// systems have no modes.
func copyOwnerAndMode(file *os.File, like fs.FileInfo) {
	if stat, ok := like.Sys().(*syscall.Stat_t); ok {
		_ = file.Chown(int(stat.Uid), int(stat.Gid))
	}
	_ = file.Chmod(like.Mode().Perm())
}

// editLockTarget is the file's directory, which outlasts a save by rename.
func editLockTarget(path string) (target string, flag int) {
	return filepath.Dir(path), os.O_RDONLY
}

// flockUnsupported is true where a directory cannot be locked, as on NFS.
func flockUnsupported(err error) bool {
	return errors.Is(err, unix.EBADF) || errors.Is(err, unix.EISDIR) ||
		errors.Is(err, unix.ENOLCK) || errors.Is(err, errors.ErrUnsupported)
}

func statusAt(dir *Dir, name string) Status {
	fd := unix.AT_FDCWD
	if dir != nil {
		fd = dir.fd
	}
	var stat unix.Stat_t
	if err := unix.Fstatat(fd, name, &stat, unix.AT_SYMLINK_NOFOLLOW); err != nil {
		return Status{IsMissing: errors.Is(err, unix.ENOENT)}
	}
	return Status{
		IsRegular: stat.Mode&unix.S_IFMT == unix.S_IFREG, IsDir: stat.Mode&unix.S_IFMT == unix.S_IFDIR,
		Stamp:   Mix(stat.Ino, uint64(stat.Size), uint64(stat.Mtim.Nano()), uint64(stat.Ctim.Nano())),
		changed: time.Unix(stat.Ctim.Unix()),
	}
}
