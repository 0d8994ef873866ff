package git

import (
	"context"
	"slices"
	"strconv"
	"strings"
)

// A Commit holds what is needed to read a commit's markers and to recognise its copies.
type Commit struct {
	ID      string
	Parents []string
	// Authored is the author and the author's date, which rewriting keeps.
	Authored string
	// Committed is in Unix seconds.
	Committed int64
	Message   string
}

// Subject returns the first line of the message.
func (c Commit) Subject() string {
	subject, _, _ := strings.Cut(c.Message, "\n")
	return subject
}

// Commits returns the named commits, without their history.
func (r *Repo) Commits(ctx context.Context, revs ...string) ([]Commit, error) {
	if len(revs) == 0 {
		return nil, nil
	}
	return r.log(ctx, []string{"--no-walk=unsorted"}, revs...)
}

// mayHoldMarker is the flag that makes "git log" skip the commits that cannot hold a marker.
const mayHoldMarker = `--grep=\[[^]a-z]{0,8}done`

// Range returns, newest first, the commits of a range that may hold a marker or
// revert one. A single revision stands for that commit alone.
func (r *Repo) Range(ctx context.Context, revs ...string) ([]Commit, error) {
	flags := []string{"--topo-order", "--extended-regexp", "--regexp-ignore-case", mayHoldMarker, "--grep=" + revertPhrase}
	if !slices.ContainsFunc(revs, isRange) {
		flags = append(flags, "--no-walk")
	}
	return r.log(ctx, flags, revs...)
}

func isRange(rev string) bool { return strings.Contains(rev, "..") || strings.HasPrefix(rev, "^") }

// log passes the revisions on standard input, which has room for any number.
func (r *Repo) log(ctx context.Context, flags []string, revs ...string) ([]Commit, error) {
	args := []string{"log", "-z", "--no-show-signature", "--no-notes", "--encoding=UTF-8", "--format=%ct %H %P%n%ae %at%n%B"}
	// --stdin comes last, because git reads it at once and heeds no later flag in doing so.
	cmd := r.command(ctx, slices.Concat(args, flags, []string{"--stdin"})...)
	cmd.Stdin = strings.NewReader(strings.Join(revs, "\n") + "\n")
	out, err := output(ctx, cmd)
	var commits []Commit
	for record := range strings.SplitSeq(out, "\x00") {
		if parts := strings.SplitN(record, "\n", 3); len(parts) == 3 && parts[0] != "" {
			fields := strings.Fields(parts[0])
			committed, _ := strconv.ParseInt(fields[0], 10, 64)
			commits = append(commits, Commit{ID: fields[1], Parents: fields[2:], Committed: committed, Authored: parts[1], Message: strings.TrimSpace(parts[2])})
		}
	}
	return commits, err
}

const (
	revertPhrase = "This reverts commit "
	squashPhrase = "Squashed commit of the following:"
)

// Reverts returns the ids, perhaps abbreviated, of the commits that c undoes.
func (c Commit) Reverts() (ids []string) {
	for line := range strings.Lines(c.Message) {
		if rest, ok := strings.CutPrefix(line, revertPhrase); ok {
			if id := rest[:len(rest)-len(strings.TrimLeft(rest, "0123456789abcdef"))]; len(id) >= 7 {
				ids = append(ids, id)
			}
		}
	}
	return ids
}

// SplitSquash splits the message into its author's own words and the commits that
// "merge --squash" quoted in it. A quoted commit has only an ID and a Message.
func (c Commit) SplitSquash() (own string, quoted []Commit) {
	own, rest, found := strings.Cut(c.Message, squashPhrase)
	if !found {
		return own, nil
	}
	for line := range strings.Lines(rest) {
		id, isHead := strings.CutPrefix(strings.TrimSpace(line), "commit ")
		inner, isQuoted := strings.CutPrefix(line, "    ")
		switch {
		case isQuoted && len(quoted) > 0:
			quoted[len(quoted)-1].Message += inner
		case isHead && IsID(id):
			quoted = append(quoted, Commit{ID: id})
		default:
			own += line
		}
	}
	return own, quoted
}

// IsID reports whether s is a whole object id.
func IsID(s string) bool {
	return (len(s) == 40 || len(s) == 64) && strings.Trim(s, "0123456789abcdef") == ""
}

// Short abbreviates an id for messages.
func Short(id string) string { return id[:min(len(id), 7)] }
