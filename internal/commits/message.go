package commits

import (
	"context"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/git"
	"github.com/todosync/todosync/internal/marker"
)

// ownMarkers returns the markers in a commit's own words. Those that git copied from
// another commit's message, or that the message also reverts, are returned as echoes.
func ownMarkers(ctx context.Context, repo *git.Repo, c git.Commit, words string) []Marker {
	all := find(words)
	if len(all) == 0 {
		return nil
	}
	subject := strings.ToLower(c.Subject())
	for _, prefix := range []string{`revert "`, `reapply "`, "revert:", "revert(", "fixup! ", "amend! "} {
		if strings.HasPrefix(subject, prefix) {
			return asEchoes(all, "its commit only repeats another's subject")
		}
	}
	if strings.HasPrefix(subject, "squash! ") {
		_, words, _ = strings.Cut(words, "\n")
	}

	// A squashed message can list a piece of work, its revert, and other work.
	undone := map[string]bool{}
	words = withoutLines(words, func(line string) bool {
		quoted, isRevert := strings.CutPrefix(line, `Revert "`)
		undone[strings.TrimSuffix(quoted, `"`)] = isRevert
		return isRevert
	})
	kept := find(withoutLines(words, func(line string) bool { return undone[line] }))
	reverted, _ := repo.Commits(ctx, git.Commit{Message: words}.Reverts()...) // a squash's commits are often gone
	for _, old := range reverted {
		kept = slices.DeleteFunc(kept, func(m Marker) bool { return hasSpelling(find(old.Message), m) })
	}
	dropped := slices.DeleteFunc(all, func(m Marker) bool { return hasSpelling(kept, m) })
	return append(kept, asEchoes(dropped, "it belongs to a commit that was reverted or squashed")...)
}

func find(words string) (markers []Marker) {
	for _, m := range marker.Find(words) {
		markers = append(markers, Marker{Marker: m})
	}
	return markers
}

func hasSpelling(markers []Marker, wanted Marker) bool {
	return slices.ContainsFunc(markers, func(m Marker) bool { return m.Spelling() == wanted.Spelling() })
}

// asEchoes marks markers as reporting no work, for a reason that the user is shown.
func asEchoes(markers []Marker, reason string) []Marker {
	for i := range markers {
		markers[i].NoReport, markers[i].IsEcho = reason, true
	}
	return markers
}

// withoutLines leaves out the lines for which drop is true. drop gets each without its bullet.
func withoutLines(message string, drop func(line string) bool) string {
	return strings.Join(slices.DeleteFunc(strings.Split(message, "\n"), func(line string) bool {
		return drop(strings.TrimLeft(strings.TrimSpace(line), "*- "))
	}), "\n")
}
