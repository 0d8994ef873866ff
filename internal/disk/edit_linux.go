package disk

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

// takeLease makes other programs' calls to open wait until the lease is released:
// writers if the file was opened for reading, and all if for writing. It returns
// the file to go on with, also when it fails.
func takeLease(file *os.File, flag int) (*os.File, error) {
	if !isLocal(file) {
		return file, errors.ErrUnsupported
	}
	kind := unix.F_RDLCK
	if flag == os.O_RDWR {
		kind = unix.F_WRLCK
	}
	// The holder is sent a signal when someone waits. Every Go program expects SIGURG.
	_, _ = unix.FcntlInt(file.Fd(), unix.F_SETSIG, int(unix.SIGURG))
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, kind)
	switch {
	case errors.Is(err, unix.EAGAIN):
		return file, errLeaseRefused
	case err != nil: // the file is another user's, or leases are turned off
		return file, errors.ErrUnsupported
	}
	return file, nil
}

// isLocal reports whether every writer of the file goes through this kernel. On a
// network share or a virtual machine's mount, a lease is refused or keeps nobody out.
func isLocal(file *os.File) bool {
	const zfsMagic = 0x2FC12FC1
	var system unix.Statfs_t
	if unix.Fstatfs(int(file.Fd()), &system) != nil {
		return false
	}
	switch uint32(system.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC,
		unix.BCACHEFS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC, zfsMagic:
		return true
	}
	return false
}

// leaseBrokenByWriter is also true once the kernel has taken the lease away, which
// it does after a program has waited for 45 seconds.
func leaseBrokenByWriter(file *os.File) bool {
	kind, err := unix.FcntlInt(file.Fd(), unix.F_GETLEASE, 0)
	return err != nil || kind == unix.F_UNLCK
}

// releaseLease is needed before Close, since a child that is being started shares the file.
func releaseLease(file *os.File) { _, _ = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_UNLCK) }

func exchange(a, b string) error {
	return exchangeError(a, unix.Renameat2(unix.AT_FDCWD, a, unix.AT_FDCWD, b, unix.RENAME_EXCHANGE))
}
