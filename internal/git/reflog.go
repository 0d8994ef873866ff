package git

import (
	"context"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
)

// A reflogEntry is one move of a ref.
type reflogEntry struct{ commit, time, message string }

// checkout returns the branches or commits that HEAD moved between, if the entry is a checkout.
func (m reflogEntry) checkout() (from, to string, ok bool) {
	names, ok := strings.CutPrefix(m.message, "checkout: moving from ")
	from, to, _ = strings.Cut(names, " to ")
	return from, to, ok
}

// stamp identifies an entry across reflogs: creating a branch and checking it out share one.
func (m reflogEntry) stamp() string { return m.commit + " " + m.time }

func (m reflogEntry) seconds() int64 {
	seconds, _ := strconv.ParseInt(m.time, 10, 64)
	return seconds
}

// reflog returns the moves of a ref, oldest first.
func (r *Repo) reflog(ctx context.Context, ref string) (moves []reflogEntry) {
	if r.keepsRefsInFiles() {
		dir := r.Common
		if ref == "HEAD" {
			dir = r.Dir
		}
		for line := range strings.Lines(readSmall(filepath.Join(dir, "logs", ref))) {
			head, message, _ := strings.Cut(strings.TrimSpace(line), "\t")
			if fields := strings.Fields(head); len(fields) > 3 {
				moves = append(moves, reflogEntry{fields[1], fields[len(fields)-2], message})
			}
		}
		return moves
	}
	out, _ := r.run(ctx, "log", "--walk-reflogs", "--no-show-signature", "--date=unix", "--format=%H%x09%gd%x09%gs", ref, "--")
	for line := range strings.Lines(out) {
		if fields := strings.SplitN(strings.TrimSuffix(line, "\n"), "\t", 3); len(fields) == 3 {
			selector := fields[1] // REF@{SECONDS}
			seconds := strings.TrimSuffix(selector[strings.LastIndexByte(selector, '{')+1:], "}")
			moves = append(moves, reflogEntry{fields[0], seconds, fields[2]})
		}
	}
	slices.Reverse(moves)
	return moves
}

// LastMove returns the reflog's words for how HEAD last moved, such as
// "commit (amend): Add the cache", or "" if no reflog is kept.
func (r *Repo) LastMove(ctx context.Context) string {
	out, _ := r.run(ctx, "log", "--walk-reflogs", "-1", "--no-show-signature", "--format=%gs", "HEAD", "--")
	return strings.TrimSpace(out)
}
