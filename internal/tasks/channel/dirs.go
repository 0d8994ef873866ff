package channel

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
)

const channelsDir = "supervisor-channels"

// Roots returns the directories whose subdirectories are channels. A child uses
// the first, and a parent looks in all.
func Roots(getenv func(string) string) []string {
	temp := os.TempDir()
	if runtime.GOOS != "windows" {
		temp = cmp.Or(getenv("TMPDIR"), getenv("TMP"), getenv("TEMP"), "/tmp") // as Node chooses
	}
	roots := []string{filepath.Join(temp, "pi-subagents-uid-"+strconv.Itoa(max(os.Getuid(), 0)), channelsDir)}
	if moved := text.Trim(getenv("PI_SUBAGENTS_TEMP_ROOT")); moved != "" {
		roots = slices.Insert(roots, 0, filepath.Join(moved, channelsDir))
	}
	return slices.Compact(roots)
}

// checkRoot checks a root and the directory that holds it, through which the
// root could be swapped. With create, it makes those that are missing.
func checkRoot(root string, create bool) error {
	holder := filepath.Dir(root)
	if create {
		if err := os.MkdirAll(holder, 0o700); err != nil {
			return problem.File("create", holder, err)
		}
	}
	// The user may have chosen the holder, so it may be a link, or /tmp itself.
	link, err := os.Lstat(holder)
	if err != nil {
		return problem.File("use", holder, err)
	}
	info, err := os.Stat(holder)
	switch {
	case err != nil:
		return problem.File("use", holder, err)
	case !isMine(link) && !isSystems(link):
		return errOtherOwner(holder)
	case info.Mode()&fs.ModeSticky == 0 || !isMine(info) && !isSystems(info):
		if err := checkPrivate(holder, info); err != nil {
			return err
		}
	}
	return checkDirs(create, root)
}

// checkDirs checks each directory before it looks at the next, so that nothing
// is made inside one that is refused.
func checkDirs(create bool, dirs ...string) error {
	for _, dir := range dirs {
		if create {
			if err := os.Mkdir(dir, 0o700); err != nil && !errors.Is(err, fs.ErrExist) {
				return problem.File("create", dir, err)
			}
		}
		info, err := os.Lstat(dir)
		if err != nil {
			return problem.File("use", dir, err)
		}
		if err := checkPrivate(dir, info); err != nil {
			return err
		}
	}
	return nil
}

const moveHint = "set PI_SUBAGENTS_TEMP_ROOT to a directory of your own, for both parent and child"

func checkPrivate(dir string, info fs.FileInfo) error {
	switch {
	case !info.IsDir():
		return problem.New("not using the channel directory %s: it is a link or a file", dir).Hint("remove it, or %s", moveHint)
	case !isMine(info):
		return errOtherOwner(dir)
	case othersCanWrite(info):
		return problem.New("not using the channel directory %s: other users can write to it", dir).
			Hint("run \"chmod 700 %s\", or %s", text.ShellWord(dir), moveHint)
	}
	return nil
}

func errOtherOwner(dir string) error {
	return problem.New("not using the channel directory %s: another user owns it", dir).Hint(moveHint)
}
