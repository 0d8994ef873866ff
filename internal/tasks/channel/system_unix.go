//go:build unix

package channel

import (
	"io/fs"
	"os"
	"syscall"
)

func isMine(info fs.FileInfo) bool    { return isOwnedBy(info, os.Geteuid()) }
func isSystems(info fs.FileInfo) bool { return isOwnedBy(info, 0) }

func isOwnedBy(info fs.FileInfo, uid int) bool {
	stat, ok := info.Sys().(*syscall.Stat_t)
	return ok && int(stat.Uid) == uid
}

func othersCanWrite(info fs.FileInfo) bool { return info.Mode()&0o022 != 0 }

// isRunning is false for another user's process, which has only inherited the id.
func isRunning(pid int) bool { return syscall.Kill(pid, 0) == nil }
