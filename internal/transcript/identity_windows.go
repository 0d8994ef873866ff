package transcript

import (
	"io/fs"
	"syscall"
)

// identity changes when a file is replaced by another.
func identity(info fs.FileInfo) uint64 {
	if data, ok := info.Sys().(*syscall.Win32FileAttributeData); ok {
		return uint64(data.CreationTime.Nanoseconds())
	}
	return 0
}
