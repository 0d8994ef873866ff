package install

import (
	"context"
	"path/filepath"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
)

const ignoreComment = `# "todosync init --ignore=false" removes these two lines` + "\n"

// Ignore keeps the todo directory out of git, or takes that back. The rule goes into
// info/exclude, which changes no tracked file and holds in every work tree. Before
// there is a repository, the directory gets a .gitignore of its own.
func Ignore(ctx context.Context, site Site, wanted bool) (change Change, err error) {
	repo, top := git.At(site.WorkTree), site.Root
	if repo != nil {
		top = repo.Top
	}
	rel, err := filepath.Rel(top, site.Dir)
	switch {
	case err != nil || !filepath.IsLocal(rel):
		return Change{Notes: []string{site.Show(site.Dir) + " is outside the project, so nothing is ignored"}}, nil //nolint:nilerr // another volume is outside too
	case rel == "." || strings.ContainsAny(rel, "\r\n"):
		return change, problem.New("cannot make git ignore %s", site.Dir).Hint("give --dir a directory that holds only todos")
	}
	type place struct{ path, pattern string }
	places := []place{{filepath.Join(site.Dir, ".gitignore"), "*"}}
	if repo != nil {
		escaped := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(filepath.ToSlash(rel))
		places = slices.Insert(places, 0, place{filepath.Join(repo.Common, "info", "exclude"), "/" + escaped + "/"})
	} else if err := site.CheckWrite(places[0].path); err != nil {
		return change, err
	}
	if wanted {
		places = places[:1]
	}
	if wanted && repo != nil {
		if repo.Tracks(ctx, site.Dir) {
			change.Findings = []Finding{site.Finding("", site.Dir, "git already tracks todos here, and ignores only new ones",
				`to stop tracking them and keep the files, run "git -C `+text.ShellWord(top)+" rm -r --cached -- "+text.ShellWord(":(literal)"+filepath.ToSlash(rel))+`", and commit`)}
		}
		if repo.Ignores(ctx, filepath.Join(site.Dir, "todo.md")) {
			return change, nil
		}
	}
	for _, p := range places {
		old, err := site.readTrusted(ctx, p.path)
		if err != nil {
			return change, err
		}
		rule := ignoreComment + p.pattern + "\n"
		switch has := strings.Contains(string(old), rule); {
		case wanted && !has && len(old) > 0 && old[len(old)-1] != '\n':
			change.Edits = append(change.Edits, rewrite(p.path, old, []byte(string(old)+"\n"+rule)))
		case wanted && !has:
			change.Edits = append(change.Edits, rewrite(p.path, old, []byte(string(old)+rule)))
		case !wanted && string(old) == rule:
			change.Edits = append(change.Edits, Edit{Action: Removed, Path: p.path})
		case !wanted && has:
			change.Edits = append(change.Edits, rewrite(p.path, old, []byte(strings.Replace(string(old), rule, "", 1))))
		}
	}
	return change, nil
}
