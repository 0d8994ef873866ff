package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/todosync/todosync/internal/disk"
)

// objects is one "git cat-file" that serves every read, since a pull may need
// the plan as it was in hundreds of commits.
type objects struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

// File returns a file of the work tree as it is in a commit, or fs.ErrNotExist.
func (r *Repo) File(ctx context.Context, commit, path string, limit int64) ([]byte, error) {
	rel, err := filepath.Rel(r.Top, path)
	if err != nil || !filepath.IsLocal(rel) || strings.ContainsAny(rel, "\r\n") {
		return nil, fs.ErrNotExist
	}
	if r.objects == nil {
		if r.objects, err = startObjects(r.command(ctx, "cat-file", "--batch")); err != nil {
			return nil, err
		}
	}
	data, err := r.objects.read(commit+":"+filepath.ToSlash(rel), limit)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		r.Close()
	}
	return data, err
}

func startObjects(cmd *exec.Cmd) (*objects, error) {
	in, err := cmd.StdinPipe()
	if err != nil {
		return nil, err
	}
	out, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		return nil, err
	}
	return &objects{cmd, in, bufio.NewReader(out)}, nil
}

func (o *objects) read(name string, limit int64) ([]byte, error) {
	if _, err := io.WriteString(o.in, name+"\n"); err != nil {
		return nil, err
	}
	header, err := o.out.ReadString('\n')
	if err != nil {
		return nil, err
	}
	var id, kind string
	var size int64
	if _, err := fmt.Sscan(header, &id, &kind, &size); err != nil || !IsID(id) {
		return nil, fs.ErrNotExist
	}
	if size > limit {
		return nil, disk.ErrTooLarge
	}
	data := make([]byte, size+1)
	if _, err := io.ReadFull(o.out, data); err != nil {
		return nil, err
	}
	if kind != "blob" {
		return nil, fs.ErrNotExist
	}
	return data[:size], nil
}

// Close ends the process that File started.
func (r *Repo) Close() {
	if r.objects != nil {
		_ = r.objects.cmd.Process.Kill()
		_ = r.objects.cmd.Wait()
		r.objects = nil
	}
}
