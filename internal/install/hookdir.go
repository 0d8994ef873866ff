package install

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/project"
)

// A hookDir is the directory whose scripts git runs.
type hookDir struct {
	site Site
	path string
	// tracked is set if the directory is in the work tree. Its scripts may then come from
	// other people, and run on other machines.
	tracked bool
	// husky is set if the scripts are husky's, which runs them with sh whatever their mode.
	husky bool
}

func openHookDir(ctx context.Context, site Site) (hookDir, error) {
	repo, err := git.Open(ctx, site.WorkTree)
	if err != nil {
		return hookDir{}, err
	}
	dir := hookDir{site: site, path: repo.Hooks}
	// husky generates the directory that git uses, and runs the scripts above it.
	dir.husky = strings.HasSuffix(filepath.ToSlash(dir.path), "/.husky/_")
	if dir.husky {
		dir.path = filepath.Dir(dir.path)
	}
	if exists(dir.path) && !disk.IsDir(dir.path) {
		return dir, problem.New("git looks for hooks in %s, which is not a directory", site.Show(dir.path)).Hint(`see "git config core.hooksPath"`)
	}
	dir.tracked = dir.isInWorkTree(dir.path)
	if dir.tracked {
		for _, path := range []string{dir.path, filepath.Join(dir.path, keptName)} {
			if resolved := project.Resolve(path); !dir.isInWorkTree(resolved) {
				return dir, problem.New("not writing to %s: a link leads it out of the project, to %s", site.Show(path), resolved).
					Hint("replace the link, or set core.hooksPath to the path that it leads to")
			}
		}
	}
	return dir, nil
}

func (d hookDir) isInWorkTree(path string) bool {
	rel, err := filepath.Rel(d.site.WorkTree, path)
	return err == nil && filepath.IsLocal(rel) && !slices.Contains(strings.Split(filepath.ToSlash(rel), "/"), ".git")
}

// A script is one hook as it is now.
type script struct {
	path string
	data []byte // nil if there is none
	// isLink is set for a link, whose target others may share, and isOff for a script that git
	// would not run. Neither gets lines added: it is moved aside.
	isLink, isOff bool
	// kept is where an earlier hook was moved to, from the hooks' directory.
	kept string
}

// withBlock returns the one of an event's scripts that holds todosync's lines, or should get them.
func withBlock(scripts []script) script {
	return scripts[max(0, slices.IndexFunc(scripts, script.hasBlock))]
}

// loadAll returns an event's script. "pre-commit install" renames the script that it finds
// to NAME.legacy, and runs it from its own. If that one has todosync's lines, it comes second.
func (d hookDir) loadAll(ctx context.Context, event string) ([]script, error) {
	s, err := d.loadFile(ctx, event, event)
	if err != nil || !bytes.Contains(s.data, []byte(preCommitMark)) {
		return []script{s}, err
	}
	legacy, err := d.loadFile(ctx, event, event+".legacy")
	if legacy.hasBlock() {
		s.kept = "" // the earlier hook is run by the renamed script
		return []script{s, legacy}, err
	}
	return []script{s}, nil
}

// mayReadOwnName looks for the usual ways in which a script finds its file's name.
func (s script) mayReadOwnName() bool {
	source := strings.ToLower(string(s.data))
	return strings.Contains(source, "basename") || strings.Contains(source, "]).name") || strings.Contains(source, "${0##*/}")
}

func (s script) hasBlock() bool {
	_, _, _, found := cutBlock(string(s.data))
	return found
}

func (d hookDir) loadFile(ctx context.Context, event, name string) (s script, err error) {
	s.path = filepath.Join(d.path, name)
	for _, kept := range []string{event + "." + keptName, keptName + "/" + event} {
		if exists(filepath.Join(d.path, kept)) {
			s.kept = kept
		}
	}
	if !exists(s.path) {
		return s, nil
	}
	_, notLink := os.Readlink(s.path)
	info, err := os.Stat(s.path)
	s.isLink = notLink == nil
	s.isOff = err != nil || info.Mode()&0o111 == 0 && runtime.GOOS != "windows" && !d.husky
	if err != nil || info.Size() > maxFileSize {
		s.data = []byte{0} // a link to nowhere, or a large program, counts as a binary
		return s, nil      //nolint:nilerr // either is kept as it is
	}
	s.data, err = d.site.readTrusted(ctx, s.path)
	return s, err
}

// firstBlock returns todosync's lines in the first hook that has them.
func (d hookDir) firstBlock(ctx context.Context) string {
	for _, event := range GitEvents() {
		scripts, _ := d.loadAll(ctx, event)
		if _, block, _, found := cutBlock(string(withBlock(scripts).data)); found {
			return block
		}
	}
	return ""
}

// isShared reports whether core.hooksPath leads outside the repository.
func (d hookDir) isShared() bool {
	return !d.tracked && !strings.Contains(filepath.ToSlash(d.path), ".git/")
}

func (d hookDir) install(s script, lines string) ([]Edit, error) {
	own := blockOwn + lines
	if s.kept != "" {
		own += chainLine(s.kept)
	}
	write := func(old []byte, content string) Edit {
		edit := rewrite(s.path, old, []byte(content))
		edit.Path = s.path // a link is replaced, and not written through
		edit.Executable = old == nil || s.isOff
		if edit.Action == Unchanged && s.isOff {
			edit.Action = Updated
		}
		return edit
	}
	before, block, after, found := cutBlock(string(s.data))
	start, isShell := shellStart(string(s.data))
	switch {
	case s.data == nil:
		return []Edit{write(nil, shebang+own+blockEnd)}, nil
	case found && !s.isLink && strings.HasPrefix(block, blockOwn):
		return []Edit{write(s.data, before+own+blockEnd+after)}, nil
	case found && !s.isLink:
		return []Edit{write(s.data, before+blockAdded+lines+blockEnd+after)}, nil
	case isShell && !s.isLink && !s.isOff:
		return []Edit{write(s.data, before[:start]+blockAdded+lines+blockEnd+before[start:])}, nil
	case s.kept != "":
		return nil, problem.New("cannot move %s aside: %s is in the way", d.site.Show(s.path), s.kept).Hint("delete the one that you no longer need")
	}
	// A hook that is renamed in its directory still finds the files beside it. But one that serves
	// several events tells them apart by its own name, so it keeps that and moves to a subdirectory.
	name := filepath.Base(s.path)
	kept := name + "." + keptName
	if s.mayReadOwnName() {
		kept = keptName + "/" + name
	}
	return []Edit{
		{Action: Moved, Path: s.path, To: filepath.Join(d.path, kept)},
		write(nil, shebang+own+chainLine(kept)+blockEnd),
	}, nil
}

func (d hookDir) uninstall(s script) []Edit {
	before, block, after, found := cutBlock(string(s.data))
	onlyOurs := found && !s.isLink && strings.HasPrefix(block, blockOwn) && before+after == shebang
	switch {
	case s.kept != "" && (onlyOurs || s.data == nil):
		return []Edit{{Action: Moved, Path: filepath.Join(d.path, s.kept), To: s.path}}
	case onlyOurs:
		return []Edit{{Action: Removed, Path: s.path, Prune: d.tracked && !d.husky}}
	case found && !s.isLink:
		if s.kept != "" && strings.HasPrefix(block, blockOwn) {
			before += chainLine(s.kept) // someone has added to the script, so it stays
		}
		return []Edit{{Action: Updated, Path: s.path, Data: []byte(before + after)}}
	}
	return nil
}
