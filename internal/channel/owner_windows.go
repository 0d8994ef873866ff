package channel

import "io/fs"

// Windows gives each user a temp directory of their own. Its access lists are not read.

func isMine(fs.FileInfo) bool         { return true }
func isSystems(fs.FileInfo) bool      { return false }
func othersCanWrite(fs.FileInfo) bool { return false }
