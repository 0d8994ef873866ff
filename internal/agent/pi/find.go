package pi

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/transcript"
)

// ErrNoSession is wrapped by the error of a FindSession that finds nothing.
var ErrNoSession = errors.New("no pi session found")

// FindSession returns the session file that PI_SESSION_FILE names, else the
// last written of the sessions that pi or oh-my-pi began in the project at root.
func FindSession(root, cwd string, getenv func(string) string) (path string, err error) {
	home := disk.Home(getenv)
	if named := getenv("PI_SESSION_FILE"); named != "" {
		return expand(named, home, cwd), nil
	}
	type candidate struct {
		path     string
		modified int64
	}
	var candidates []candidate
	for _, dir := range sessionDirs(root, cwd, home, getenv) {
		entries, _ := disk.Files{}.List(dir)
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if info, err := os.Stat(path); err == nil && filepath.Ext(path) == ".jsonl" {
				candidates = append(candidates, candidate{path, info.ModTime().UnixNano()})
			}
		}
	}
	slices.SortFunc(candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(b.modified, a.modified), cmp.Compare(b.path, a.path))
	})
	// Only a session's header shows its project: two paths can give one folder name, and a
	// configured folder may serve every project.
	for _, c := range candidates {
		if began := sessionCwd(c.path); began != "" && inProject(disk.Resolve(began), disk.Resolve(root), disk.Resolve(cwd)) {
			return c.path, nil
		}
	}
	return "", problem.New("%w for %s", ErrNoSession, root).Hint("start pi in this project, or give the path of a session file")
}

// sessionDirs returns the directories that may hold the project's sessions.
func sessionDirs(root, cwd, home string, getenv func(string) string) []string {
	agent := agentDir(home, cwd, getenv)
	var dirs []string
	for _, start := range slices.Compact([]string{cwd, root}) {
		override := cmp.Or(getenv("PI_CODING_AGENT_SESSION_DIR"), sessionDirSetting(filepath.Join(start, ".pi")), sessionDirSetting(agent))
		if override != "" {
			dirs = append(dirs, expand(override, home, start))
		}
	}
	if len(dirs) > 0 {
		return slices.Compact(dirs)
	}
	// pi names a session folder after the directory in which it started, so the name contains the
	// project's, also after a start in a subdirectory.
	dashed := strings.NewReplacer("/", "-", `\`, "-", ":", "-")
	names := []string{dashed.Replace(filepath.Base(root)), dashed.Replace(filepath.Base(disk.Resolve(root)))}
	for _, sessions := range []string{filepath.Join(agent, "sessions"), filepath.Join(home, ".omp", "agent", "sessions")} {
		folders, _ := disk.Files{}.List(sessions)
		for _, folder := range folders {
			if strings.Contains(folder.Name(), names[0]) || strings.Contains(folder.Name(), names[1]) {
				dirs = append(dirs, filepath.Join(sessions, folder.Name()))
			}
		}
	}
	return dirs
}

// agentDir returns the directory of the user's settings and sessions.
func agentDir(home, cwd string, getenv func(string) string) string {
	return expand(cmp.Or(getenv("PI_CODING_AGENT_DIR"), "~/.pi/agent"), home, cwd)
}

func sessionDirSetting(dir string) string { return readSettings(dir).Get("sessionDir").Str }

func readSettings(dir string) gjson.Result { return readJSON(filepath.Join(dir, "settings.json")) }

func readJSON(path string) gjson.Result {
	data, _ := disk.Files{}.Read(path, 1<<20)
	settings, _ := text.Decode(data)
	return gjson.Parse(settings.Text)
}

func expand(path, home, cwd string) string {
	if path == "~" || strings.HasPrefix(filepath.ToSlash(path), "~/") {
		return filepath.Join(home, path[1:])
	}
	if filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(cwd, path)
}

// sessionCwd returns the directory in a pi session's header, or "".
func sessionCwd(path string) string {
	header, _ := transcript.Header(path, Format())
	return header.Get("cwd").Str
}

// inProject reports whether dir is in root, and not in a project within it.
func inProject(dir, root, cwd string) bool {
	for ; dir != root && dir != cwd; dir = filepath.Dir(dir) {
		_, err := os.Lstat(filepath.Join(dir, ".git"))
		if err == nil || disk.IsDir(filepath.Join(dir, ".pi", "todos")) || dir == filepath.Dir(dir) {
			return false
		}
	}
	return true
}
