package git

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
)

// Revisions returns the newest commits of HEAD's history that changed a file.
// The options are those of rev-list, such as a commit to stop at.
func (r *Repo) Revisions(ctx context.Context, path string, options ...string) []string {
	out, _ := r.run(ctx, slices.Concat([]string{"rev-list", "--max-count=200"}, options, []string{"HEAD", "--", ":(literal)" + path})...)
	return strings.Fields(out)
}

// IsShallow reports whether the clone lacks the history behind some commits.
func (r *Repo) IsShallow() bool { return readSmall(filepath.Join(r.Common, "shallow")) != "" }

// CutOff returns the commits of a range at which a shallow clone's history ends.
func (r *Repo) CutOff(ctx context.Context, revs ...string) (ids []string) {
	if !r.IsShallow() || !slices.ContainsFunc(revs, isRange) {
		return nil
	}
	ends, _ := r.log(ctx, []string{"--max-parents=0"}, revs...)
	for _, c := range ends {
		if strings.Contains(readSmall(filepath.Join(r.Common, "shallow")), c.ID) {
			ids = append(ids, c.ID)
		}
	}
	return ids
}
