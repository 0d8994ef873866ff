package disk

import "path/filepath"

// Resolve returns path as an absolute path, without symbolic links if it exists.
func Resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
