//go:build unix

package transcript

import (
	"io/fs"
	"syscall"
)

// identity changes when a file is replaced by another.
func identity(info fs.FileInfo) uint64 {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok {
		return stat.Ino
	}
	return 0
}
