package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/disk"
)

// state returns the content of one of the files that git keeps during an operation.
func (r *Repo) state(name string) string {
	data, _ := os.ReadFile(filepath.Join(r.Dir, name))
	return strings.TrimSpace(string(data))
}

func (r *Repo) has(name string) bool {
	_, err := os.Stat(filepath.Join(r.Dir, name))
	return err == nil
}

func (r *Repo) rebaseState(name string) string {
	return r.state("rebase-merge/"+name) + r.state("rebase-apply/"+name)
}

// Rebasing reports whether a rebase is under way. It still is when its
// post-rewrite hook runs.
func (r *Repo) Rebasing() bool { return r.has("rebase-merge") || r.has("rebase-apply/rebasing") }

// BeforeRebase names the commit at which the rebase began.
func (r *Repo) BeforeRebase() string {
	if id := r.rebaseState("orig-head"); id != "" {
		return id
	}
	return "ORIG_HEAD"
}

// InSeries reports whether cherry-pick, revert or am has more commits to make.
// If committed is set, the commit that it was working on has just been made.
func (r *Repo) InSeries(committed bool) bool {
	if r.has("rebase-apply/applying") {
		return !committed || r.state("rebase-apply/next") != r.state("rebase-apply/last")
	}
	todo := r.state("sequencer/todo")
	return todo != "" && (!committed || strings.Contains(todo, "\n"))
}

// StashedFiles lists the edited files that a rebase or a merge has set aside,
// and will put back after its last hook has run.
func (r *Repo) StashedFiles(ctx context.Context) []string {
	stash := r.rebaseState("autostash") + r.state("MERGE_AUTOSTASH")
	if stash == "" {
		return nil
	}
	return r.changedFiles(ctx, stash+"^", stash)
}

// HasStash reports whether edits are still set aside in that way.
func (r *Repo) HasStash() bool { return r.Rebasing() || r.has("MERGE_AUTOSTASH") }

// PatchSubject returns the whole subject of the patch that am is applying. The
// commit lacks what stood in brackets at its start.
func (r *Repo) PatchSubject(ctx context.Context) string {
	number, _ := strconv.Atoi(r.state("rebase-apply/next"))
	cmd := r.command(ctx, "mailinfo", "-k", os.DevNull, os.DevNull)
	cmd.Stdin = strings.NewReader(r.state(fmt.Sprintf("rebase-apply/%04d", number)) + "\n")
	out, _ := output(ctx, cmd)
	for line := range strings.Lines(out) {
		if subject, ok := strings.CutPrefix(line, "Subject: "); ok {
			return strings.TrimSpace(subject)
		}
	}
	return ""
}

// Operation names what git has under way in the work tree at top, or returns "".
// It runs no process.
func Operation(top string) string {
	if top == "" {
		return ""
	}
	r := &Repo{Top: top, Dir: filepath.Join(top, ".git")}
	if link, err := (disk.Files{}).Read(r.Dir, 1<<16); err == nil {
		r.Dir = r.abs(strings.TrimSpace(strings.TrimPrefix(string(link), "gitdir:")))
	}
	switch {
	case r.Rebasing():
		return "rebase"
	case r.has("rebase-apply"):
		return "am"
	case r.has("MERGE_HEAD"):
		return "merge"
	case r.has("REVERT_HEAD"), strings.HasPrefix(r.state("sequencer/todo"), "revert"):
		return "revert"
	case r.has("CHERRY_PICK_HEAD"), r.has("sequencer/todo"):
		return "cherry-pick"
	case r.has("BISECT_LOG"):
		return "bisect"
	}
	return ""
}
