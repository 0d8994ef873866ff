package git

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os/exec"
	"strings"

	"github.com/todosync/todosync/internal/disk"
)

// maxObject is above the size of any plan that todosync reads.
const maxObject = 32 << 20

// A process is a running git that answers one request after another.
type process struct {
	cmd *exec.Cmd
	in  io.WriteCloser
	out *bufio.Reader
}

// object reads an object of one kind. It fails with fs.ErrNotExist if the clone has none.
// One "git cat-file" serves every read, since a pull may need the plans of hundreds of commits.
func (r *Repo) object(ctx context.Context, name, kind string) (id string, data []byte, err error) {
	if strings.ContainsAny(name, "\r\n") {
		return "", nil, fs.ErrNotExist
	}
	if r.objects == nil {
		if r.objects, err = startProcess(r.command(ctx, "cat-file", "--batch")); err != nil {
			return "", nil, err
		}
	}
	id, data, err = r.objects.readObject(name, kind)
	if err == nil || errors.Is(err, fs.ErrNotExist) {
		return id, data, err
	}
	r.Close()
	switch {
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case errors.Is(err, io.EOF): // some versions of git exit when they may not fetch an object
		err = fs.ErrNotExist
	}
	return "", nil, err
}

func startProcess(cmd *exec.Cmd) (*process, error) {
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
	return &process{cmd, in, bufio.NewReader(out)}, nil
}

func (p *process) readObject(name, wanted string) (id string, data []byte, err error) {
	if _, err := io.WriteString(p.in, name+"\n"); err != nil {
		return "", nil, err
	}
	header, err := p.out.ReadString('\n')
	if err != nil {
		return "", nil, err
	}
	var kind string
	var size int64
	if _, err := fmt.Sscan(header, &id, &kind, &size); err != nil || !IsID(id) {
		return "", nil, fs.ErrNotExist
	}
	if size > maxObject {
		return "", nil, disk.ErrTooLarge
	}
	data = make([]byte, size+1)
	if _, err := io.ReadFull(p.out, data); err != nil {
		return "", nil, err
	}
	if kind != wanted {
		return "", nil, fs.ErrNotExist
	}
	return id, data[:size], nil
}

// Close ends the process that reads objects. The Repo may be nil, and stays usable.
func (r *Repo) Close() {
	if r != nil && r.objects != nil {
		_ = r.objects.cmd.Process.Kill()
		_ = r.objects.cmd.Wait()
		r.objects = nil
	}
}
