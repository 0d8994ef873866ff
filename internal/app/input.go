package app

import (
	"bufio"
	"context"
	"errors"
	"io"
	"os"
	"strings"

	"github.com/todosync/todosync/internal/agent"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/plan"
)

// sniffSize is how much of a source tells a transcript from a plan.
const sniffSize = 4096

// An Input is a stream that has been read to its end, before the guard is
// taken: whoever writes it may take as long as they like.
type Input struct {
	data    []byte
	session *transcript.Session // set instead of data for a transcript
}

// ReadInput reads a plan, text with markers, or a transcript.
func ReadInput(ctx context.Context, r io.Reader, name, leaf string) (*Input, error) {
	in := &Input{}
	finished := make(chan error, 1)
	go func() {
		buffered := bufio.NewReaderSize(r, sniffSize)
		var err error
		if head, _ := buffered.Peek(sniffSize); transcript.Sniff(head) {
			in.session, err = transcript.ReadStream(ctx, buffered, name, transcript.Options{Formats: agent.Formats(), Leaf: leaf})
		} else if in.data, err = disk.ReadAll(buffered, plan.MaxSize); err != nil {
			err = problem.New("cannot read %s: %w", name, err).Hint("give it less at a time")
		}
		finished <- err
	}()
	select {
	case err := <-finished:
		return in, err
	case <-ctx.Done():
		return nil, context.Cause(ctx)
	}
}

func isTranscript(ctx context.Context, path string) bool {
	file, _, err := disk.From(ctx).Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	var head [sniffSize]byte
	n, _ := io.ReadFull(file, head[:])
	return transcript.Sniff(head[:n])
}

// LooksLikeTranscript goes by the name, for a file that cannot be read yet.
func LooksLikeTranscript(name string) bool {
	return strings.HasSuffix(name, ".jsonl") || strings.HasSuffix(name, ".json")
}

// ReadMarkers adds the markers of a text or a transcript to an event. The file
// may be a pipe; for stdin, name is "-".
func (a *App) ReadMarkers(ctx context.Context, ev *Event, name, leaf string, stdin io.Reader) (err error) {
	in, path := &Input{}, ""
	switch {
	case name == "-":
		name = "standard input"
		in, err = ReadInput(ctx, stdin, name, leaf)
	case isTranscript(ctx, a.Abs(name)):
		path = a.Abs(name)
		in.session, err = a.newRun(ctx, showing).readSession(path, transcript.Options{Leaf: leaf})
	default:
		in, err = readFile(ctx, a.Abs(name), name, leaf)
	}
	if err != nil {
		return err
	}
	if in.session != nil {
		ev.Session = &SessionEvent{Read: in.session, Path: path, Moment: AtTurnEnd}
		return nil
	}
	file, err := text.Decode(in.data)
	if err != nil {
		return problem.New("cannot read %s: %w", name, err).Hint("give --from a text or a transcript")
	}
	ev.Text = marker.Find(file.Text)
	return nil
}

func readFile(ctx context.Context, path, name, leaf string) (*Input, error) {
	if disk.IsDir(path) {
		return nil, problem.New("cannot read %s: %w", name, disk.ErrDirectory).Hint("name a text or a transcript")
	}
	file, _, err := disk.From(ctx).Open(path)
	// A pipe from the shell, such as <(git log), has a writer; any other could hang.
	isDescriptor := path == "/dev/stdin" || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/")
	if errors.Is(err, disk.ErrNotRegular) && isDescriptor {
		file, err = os.Open(path)
	}
	if err != nil {
		return nil, problem.File("read", name, err)
	}
	defer file.Close()
	return ReadInput(ctx, file, name, leaf)
}
