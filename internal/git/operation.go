package git

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/disk"
)

// state returns the content of one of the files that git keeps during an operation.
func (r *Repo) state(name string) string { return readSmall(filepath.Join(r.Dir, name)) }

// keepsRefsInFiles is false with reftable, where only git can read a ref.
func (r *Repo) keepsRefsInFiles() bool { return !disk.IsDir(filepath.Join(r.Common, "reftable")) }

// specialRef returns the commit of a ref such as CHERRY_PICK_HEAD, or "".
func (r *Repo) specialRef(ctx context.Context, name string) string {
	if r.keepsRefsInFiles() {
		return r.state(name)
	}
	id, _, _ := r.object(ctx, name, "commit")
	return id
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

// IsBetweenPicks reports whether a rebase has stopped at a "break" or runs an "exec".
func (r *Repo) IsBetweenPicks() bool {
	done := r.rebaseState("done")
	command, _, _ := strings.Cut(done[strings.LastIndex(done, "\n")+1:], " ")
	return slices.Contains([]string{"break", "b", "exec", "x"}, command)
}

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
	stash := r.rebaseState("autostash") + r.specialRef(ctx, "MERGE_AUTOSTASH")
	if stash == "" {
		return nil
	}
	return r.changedFiles(ctx, stash+"^", stash)
}

// Bisecting reports whether a bisect is under way.
func (r *Repo) Bisecting() bool { return r.has("BISECT_LOG") }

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

// Operation names what git has under way in the work tree, or returns "".
func (r *Repo) Operation(ctx context.Context) string {
	switch {
	case r.Rebasing():
		return "rebase"
	case r.has("rebase-apply"):
		return "am"
	case r.has("MERGE_HEAD"), r.specialRef(ctx, "MERGE_AUTOSTASH") != "":
		return "merge"
	case strings.HasPrefix(r.state("sequencer/todo"), "revert"), r.specialRef(ctx, "REVERT_HEAD") != "":
		return "revert"
	case r.has("sequencer/todo"), r.specialRef(ctx, "CHERRY_PICK_HEAD") != "":
		return "cherry-pick"
	case r.Bisecting():
		return "bisect"
	}
	return ""
}
