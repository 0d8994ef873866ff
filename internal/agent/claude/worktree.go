package claude

import (
	"path/filepath"
	"strings"
)

// workTrees is where Claude Code makes work trees, from the top of the main one.
const workTrees = "/.claude/worktrees/"

// WorkTreeOf returns the top of the work tree that holds dir if Claude Code made it, or else "".
// It goes by the path alone, since the work tree may have been removed.
func WorkTreeOf(dir string) string {
	main, rest, found := strings.Cut(filepath.ToSlash(dir), workTrees)
	if !found {
		return ""
	}
	name, _, _ := strings.Cut(rest, "/")
	return filepath.FromSlash(main + workTrees + name)
}

// Began returns the directory in which the user started a session, given the value of
// [ProjectVariable]. After "claude --worktree" that value names the new work tree instead.
func Began(variable string) string {
	if tree := WorkTreeOf(variable); tree != "" {
		main, _, _ := strings.Cut(filepath.ToSlash(variable), workTrees)
		return filepath.Join(filepath.FromSlash(main), strings.TrimPrefix(filepath.Clean(variable), tree))
	}
	return variable
}
