package channel

import (
	"io/fs"
	"os"
)

// Windows gives each user a temp directory of their own. Its access lists are not read.

func isMine(fs.FileInfo) bool         { return true }
func isSystems(fs.FileInfo) bool      { return false }
func othersCanWrite(fs.FileInfo) bool { return false }

func isRunning(pid int) bool {
	process, err := os.FindProcess(pid)
	if err == nil {
		_ = process.Release()
	}
	return err == nil
}
