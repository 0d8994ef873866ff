package engine

import (
	"bufio"
	"context"
	"io"
	"strings"

	"github.com/todosync/todosync/internal/agent"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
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
