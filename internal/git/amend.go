package git

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/disk"
)

// An Edit changes a regular file, which is named by its path from the top.
type Edit struct {
	Path string
	// Apply takes the id of a blob, and returns the id of the edited blob. It is called for the
	// commit's version of the file, and for the staged version if that differs.
	Apply func(blob string) (string, error)
}

const (
	// amendMessage is the reflog's message. It begins like git's own, which tools look for.
	amendMessage = "commit (amend): todosync's tick"
	// indexWait outlasts the "git status" with which an editor follows each commit.
	indexWait = 500 * time.Millisecond
)

// Amend replaces HEAD, which must be the commit head, by one that differs only in
// the edited files, and makes the same edits in the index. It leaves the work tree
// alone, and runs none of a commit's hooks. It returns head if no file changes.
//
// Amend calls record just before HEAD moves. An error says why HEAD stays.
func (r *Repo) Amend(ctx context.Context, head *Tree, edits []Edit, record func(amended string) error) (string, error) {
	root, index := head.root, ""
	for _, edit := range edits {
		before, err := head.BlobID(edit.Path)
		if err != nil {
			return "", err
		}
		after, err := edit.Apply(before)
		if err != nil {
			return "", err
		}
		if after == before {
			continue
		}
		if root, err = r.withEntry(ctx, head, root, edit.Path, after); err != nil {
			return "", err
		}
		line, err := r.indexLine(ctx, edit, before, after)
		if err != nil {
			return "", err
		}
		index += line
	}
	if root == head.root {
		return head.Commit, nil
	}
	amended, err := r.withTree(ctx, head, root)
	if err != nil {
		return "", err
	}
	// The index goes first. A kill in between then leaves the edits staged, whereas
	// the other order would make the next commit take them back.
	err = r.moveHead(ctx, head.Commit, amended, func() error {
		if err := r.checkUnshared(ctx, head.Commit); err != nil {
			return err
		}
		if err := r.updateIndex(ctx, index); err != nil {
			return err
		}
		return record(amended)
	})
	if err != nil {
		return "", err
	}
	refresh := []string{"add", "--refresh", "--"}
	for _, edit := range edits {
		refresh = append(refresh, ":(literal)"+edit.Path)
	}
	_, _ = r.write(ctx, nil, refresh...) // only plumbing such as "git diff-index" minds a stale index
	return amended, nil
}

// BlobOf returns the id that content would get at a path, after the path's filters.
func (r *Repo) BlobOf(ctx context.Context, path string, content []byte) (string, error) {
	return r.write(ctx, content, "hash-object", "--stdin", "--path="+path)
}

// WriteBlob stores content as "git add" would at a path, or as it is if the path is empty.
func (r *Repo) WriteBlob(ctx context.Context, path string, content []byte) (string, error) {
	filters := "--no-filters"
	if path != "" {
		filters = "--path=" + path
	}
	return r.write(ctx, content, "hash-object", "-w", "--stdin", filters)
}

// write runs git with an input. A deadline lets a running git finish, since a killed one leaves its locks behind.
func (r *Repo) write(ctx context.Context, input []byte, args ...string) (string, error) {
	if ctx.Err() != nil {
		return "", context.Cause(ctx)
	}
	cmd := r.command(context.WithoutCancel(ctx), args...)
	cmd.Stdin = bytes.NewReader(input)
	out, err := output(ctx, cmd)
	return strings.TrimSpace(out), err
}

// withEntry writes a copy of one of t's directories, in which the file at a path has another blob.
func (r *Repo) withEntry(ctx context.Context, t *Tree, dir, path, id string) (string, error) {
	entries, err := t.entries(dir)
	if err != nil {
		return "", err
	}
	name, below, isDir := strings.Cut(path, "/")
	old := entryNamed(entries, name).id
	if isDir {
		if id, err = r.withEntry(ctx, t, old, below, id); err != nil {
			return "", err
		}
	}
	_, data, err := r.object(ctx, dir, "tree")
	if err != nil {
		return "", err
	}
	// Walk entry by entry: a search for the name could match inside another name or an id.
	raw, _ := hex.DecodeString(id)
	for rest := data; len(rest) > 0; {
		head, tail, _ := bytes.Cut(rest, []byte{0})
		if _, entry, _ := bytes.Cut(head, []byte(" ")); string(entry) == name {
			copy(tail, raw)
		}
		rest = tail[min(len(raw), len(tail)):]
	}
	return r.write(ctx, data, "hash-object", "-w", "--stdin", "-t", "tree")
}

// withTree writes a copy of a commit that has another tree, and every other byte the same.
func (r *Repo) withTree(ctx context.Context, commit *Tree, root string) (string, error) {
	_, data, err := r.object(ctx, commit.Commit, "commit")
	if err != nil {
		return "", err
	}
	if header, _, _ := bytes.Cut(data, []byte("\n\n")); bytes.Contains(header, []byte("\ngpgsig")) {
		return "", errors.New("the commit is signed")
	}
	return r.write(ctx, bytes.Replace(data, []byte(commit.root), []byte(root), 1), "hash-object", "-w", "--stdin", "-t", "commit")
}

// indexLine returns the input for update-index that makes an edit in the staged file.
func (r *Repo) indexLine(ctx context.Context, edit Edit, committed, edited string) (string, error) {
	out, err := r.run(ctx, "ls-files", "-z", "--stage", "-v", "--", ":(literal)"+edit.Path)
	if err != nil {
		return "", err
	}
	var tag, mode, staged string
	_, _ = fmt.Sscan(out, &tag, &mode, &staged)
	if tag != "H" || !strings.HasPrefix(mode, "100") {
		return "", fmt.Errorf("the index has %s as removed, unmerged or to be skipped", edit.Path)
	}
	if staged != committed {
		edited, err = edit.Apply(staged)
	}
	return mode + " " + edited + "\t" + edit.Path + "\x00", err
}

func (r *Repo) updateIndex(ctx context.Context, lines string) error {
	if named := os.Getenv("GIT_INDEX_FILE"); named != "" && disk.Resolve(r.abs(named)) != disk.Resolve(filepath.Join(r.Dir, "index")) {
		return errors.New("the commit was made from another index (GIT_INDEX_FILE)")
	}
	var failure error
	err := disk.Retry(ctx, time.Now().Add(indexWait), func() (bool, error) {
		_, failure = r.write(ctx, []byte(lines), "update-index", "-z", "--index-info")
		return failure == nil, nil
	})
	if err != nil && r.has("index.lock") {
		return errors.New("another git is using the index")
	}
	return cmp.Or(failure, err)
}

// checkUnshared fails if anything but this work tree's branch refers to a commit, which is HEAD.
func (r *Repo) checkUnshared(ctx context.Context, id string) error {
	refs, err := r.run(ctx, "for-each-ref", "--contains", id, "--format=%(if)%(HEAD)%(then)%(else)%(refname:short)%(end)")
	if others := strings.Fields(refs); err != nil || len(others) > 0 {
		return cmp.Or(err, fmt.Errorf("%s already has the commit", strings.Join(others, ", ")))
	}
	if slices.ContainsFunc(r.OtherWorkTrees(), func(other *Repo) bool { return other.Resolve(ctx, "HEAD") == id }) {
		return errors.New("another work tree has the commit checked out")
	}
	// After the hook, "commit --amend" copies the replaced commit's notes to the commit as git made it.
	noted := []string{id}
	if strings.HasPrefix(r.LastMove(ctx), "commit (amend)") {
		noted = append(noted, "HEAD@{1}")
	}
	notes, err := r.run(ctx, slices.Concat([]string{"log", "--no-walk", "--no-show-signature", "--notes=refs/notes/*", "--format=%N"}, noted, []string{"--"})...)
	if strings.TrimSpace(notes) != "" {
		return errors.New("the commit has a note")
	}
	return err
}

// moveHead moves HEAD if it is still at from and whileLocked succeeds. No other git
// can move it meanwhile. If this process dies, git sees its input end and gives up.
func (r *Repo) moveHead(ctx context.Context, from, to string, whileLocked func() error) error {
	cmd := r.command(context.WithoutCancel(ctx), "update-ref", "-m", amendMessage, "--stdin")
	var stderr bytes.Buffer
	cmd.Stderr = &stderr
	git, err := startProcess(cmd)
	if err != nil {
		return err
	}
	stop := context.AfterFunc(ctx, func() { _ = git.in.Close() })
	defer stop()
	ask := func(commands, last string) error {
		_, _ = io.WriteString(git.in, commands+last+"\n") // if this fails, no answer comes
		for lines := bufio.NewScanner(git.out); lines.Scan(); {
			if lines.Text() == last+": ok" {
				return nil
			}
		}
		return errNoAnswer
	}
	if err = ask(fmt.Sprintf("start\nupdate HEAD %s %s\n", to, from), "prepare"); err == nil {
		err = whileLocked()
	}
	if err == nil {
		err = ask("", "commit")
	}
	_ = git.in.Close()
	_ = cmd.Wait()
	if !errors.Is(err, errNoAnswer) {
		return err
	}
	return cmp.Or(context.Cause(ctx), fmt.Errorf("git would not move HEAD (%s)", reasonIn(stderr.String())))
}

var errNoAnswer = errors.New("git did not answer")
