package install

import (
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

// GitEvents lists the git hooks that todosync uses. None of them can stop git.
func GitEvents() []string {
	return []string{"post-commit", "post-merge", "post-checkout", "post-rewrite", "post-applypatch"}
}

// Git installs a script for each of [GitEvents]. A shell script that is there
// gets a few lines at its top; any other hook is moved aside and run afterwards.
type Git struct{}

const keptName = "before-todosync"

// A hookDir is the directory whose scripts git runs.
type hookDir struct {
	site Site
	path string
	// tracked is set if it is in the work tree, where its content may be another's.
	tracked bool
	// husky runs the scripts with sh, whatever their mode.
	husky bool
}

func openHookDir(ctx context.Context, site Site) (hookDir, error) {
	repo, err := git.Open(ctx, site.WorkTree)
	if err != nil {
		return hookDir{}, err
	}
	dir := hookDir{site: site, path: repo.Hooks}
	// husky generates the directory that git uses, and runs the scripts above it.
	if dir.husky = strings.HasSuffix(filepath.ToSlash(dir.path), "/.husky/_"); dir.husky {
		dir.path = filepath.Dir(dir.path)
	}
	if exists(dir.path) && !disk.IsDir(dir.path) {
		return dir, problem.New("git looks for hooks in %s, which is not a directory", site.Show(dir.path)).Hint(`see "git config core.hooksPath"`)
	}
	if dir.tracked = dir.isInWorkTree(dir.path); dir.tracked {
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
	// isLink and isOff each keep it from being edited: it is shared, or disabled.
	isLink, isOff bool
	// kept is where an earlier hook was moved to, from the hooks' directory.
	kept string
}

func (d hookDir) load(ctx context.Context, event string) (s script, err error) {
	s.path = filepath.Join(d.path, event)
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
	s.isLink, s.isOff = notLink == nil, err != nil || info.Mode()&0o111 == 0 && runtime.GOOS != "windows" && !d.husky
	if err != nil || info.Size() > maxFileSize {
		s.data = []byte{0} // a link to nowhere, or a large program
		return s, nil      //nolint:nilerr // either is kept as it is
	}
	s.data, err = d.site.readTrusted(ctx, s.path)
	return s, err
}

// Install adds todosync to each hook.
func (Git) Install(ctx context.Context, site Site, opts Options) (change Change, err error) {
	dir, err := openHookDir(ctx, site)
	if err != nil {
		return change, err
	}
	if sub, err := filepath.Rel(site.WorkTree, site.Root); err == nil && sub != "." {
		opts.Common = append(slices.Clone(opts.Common), "--directory="+filepath.ToSlash(sub))
	}
	// A graphical git client has no useful PATH, but a tracked script is for other machines too.
	program := site.Binary
	if dir.tracked {
		program = site.Program
	}
	for _, event := range GitEvents() {
		s, err := dir.load(ctx, event)
		if err != nil {
			return change, err
		}
		edits, err := dir.install(s, scriptBlock(event, program, opts.words()))
		if err != nil {
			return change, err
		}
		change.Edits = append(change.Edits, edits...)
	}
	if !opts.NoTick {
		change.Notes = append(change.Notes, "a marker ticks the plan after the commit, which leaves the plan modified in the work tree; to close only the todo, install with --no-tick")
	}
	if !dir.tracked && !strings.Contains(filepath.ToSlash(dir.path), ".git/") {
		change.Notes = append(change.Notes, "core.hooksPath leads outside this repository, so the hook runs in every repository that uses that directory")
	}
	return change, nil
}

func (d hookDir) install(s script, lines string) ([]Edit, error) {
	own := blockOwn + lines
	if s.kept != "" {
		own += chainLine(s.kept)
	}
	write := func(old []byte, content string) Edit {
		edit := rewrite(s.path, old, []byte(content))
		edit.Path, edit.Executable = s.path, old == nil || s.isOff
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
	// Beside its old place a hook still finds its neighbours. One that serves
	// several events tells them by its own name, so it must keep that instead.
	name := filepath.Base(s.path)
	kept := name + "." + keptName
	if source := strings.ToLower(string(s.data)); strings.Contains(source, "basename") || strings.Contains(source, "]).name") || strings.Contains(source, "${0##*/}") {
		kept = keptName + "/" + name
	}
	return []Edit{
		{Action: Moved, Path: s.path, To: filepath.Join(d.path, kept)},
		write(nil, shebang+own+chainLine(kept)+blockEnd),
	}, nil
}

// Uninstall takes todosync's lines out, and moves earlier hooks back.
func (Git) Uninstall(ctx context.Context, site Site) (change Change, err error) {
	dir, err := openHookDir(ctx, site)
	if err != nil {
		return change, err
	}
	for _, event := range GitEvents() {
		s, err := dir.load(ctx, event)
		if err != nil {
			return change, err
		}
		before, block, after, found := cutBlock(string(s.data))
		onlyOurs := found && !s.isLink && strings.HasPrefix(block, blockOwn) && before+after == shebang
		switch {
		case s.kept != "" && (onlyOurs || s.data == nil):
			change.Edits = append(change.Edits, Edit{Action: Moved, Path: filepath.Join(dir.path, s.kept), To: s.path})
		case onlyOurs:
			change.Edits = append(change.Edits, Edit{Action: Removed, Path: s.path, Prune: dir.tracked && !dir.husky})
		case found && !s.isLink:
			if s.kept != "" && strings.HasPrefix(block, blockOwn) {
				before += chainLine(s.kept) // someone has added to the script, so it stays
			}
			change.Edits = append(change.Edits, Edit{Action: Updated, Path: s.path, Data: []byte(before + after)})
		}
	}
	return change, nil
}

// Examine checks that git will run each script, and that it finds todosync.
func (Git) Examine(ctx context.Context, site Site) (state State) {
	if state.Fits = site.WorkTree != ""; !state.Fits {
		return state
	}
	dir, err := openHookDir(ctx, site)
	var missing []string
	program := ""
	for _, event := range GitEvents() {
		if err != nil {
			break
		}
		s, _ := dir.load(ctx, event)
		_, block, _, found := cutBlock(string(s.data))
		switch {
		case !found:
			missing = append(missing, event)
			continue
		case s.isOff:
			state.Findings = append(state.Findings, site.broken("git", s.path, "git skips this hook: it is not executable"))
		}
		state.Installed, program = true, programOf(block)
	}
	usual := filepath.Join(site.WorkTree, ".git", "hooks", GitEvents()[0])
	if !state.Installed {
		if data, _ := site.readTrusted(ctx, usual); strings.Contains(string(data), blockBegin) && dir.path != "" && dir.path != filepath.Dir(usual) {
			state.Findings = append(state.Findings, site.broken("git", usual, "git skips this hook: core.hooksPath leads to "+site.Show(dir.path)))
		}
		return state
	}
	if len(missing) > 0 {
		state.Findings = append(state.Findings, site.broken("git", dir.path, "todosync is missing from the hook "+strings.Join(missing, ", ")))
	}
	if !CanRun(program, "todosync") {
		state.Findings = append(state.Findings, site.broken("git", dir.path, "the hooks cannot find "+program))
	}
	return state
}
