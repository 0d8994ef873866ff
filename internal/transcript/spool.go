package transcript

import (
	"bytes"
	"context"
	"os"

	"github.com/todosync/todosync/internal/problem"
)

// A spool holds a copy of a transcript, in a temporary file once it is large.
type spool struct {
	memory []byte
	file   *os.File
	size   int64

	lines, lineLength int
}

const spoolInMemory = 2 << 20

// Write refuses a line over the limit, so that an endless one fills no disk.
func (s *spool) Write(p []byte) (int, error) {
	if i := bytes.LastIndexByte(p, '\n'); i >= 0 {
		s.lines += bytes.Count(p, []byte("\n"))
		s.lineLength = len(p) - i - 1
	} else {
		s.lineLength += len(p)
		if s.lineLength > maxLine+len("\r") {
			return 0, lineTooLong(s.lines + 1)
		}
	}
	s.size += int64(len(p))
	if s.size <= spoolInMemory {
		s.memory = append(s.memory, p...)
		return len(p), nil
	}
	var err error
	if s.file == nil {
		if s.file, err = os.CreateTemp("", "todosync-"); err == nil {
			// Where an open file can be removed, not even a kill leaves it behind.
			_ = os.Remove(s.file.Name())
			_, err = s.file.Write(s.memory)
		}
	}
	if err == nil {
		_, err = s.file.Write(p)
	}
	if err != nil {
		return 0, problem.New("cannot copy it to a temporary file: %w", err).Hint("set TMPDIR to a writable directory with free space")
	}
	return len(p), nil
}

func (s *spool) contents(ctx context.Context) *Lines {
	if s.file != nil {
		return &Lines{ctx: ctx, data: s.file, size: s.size}
	}
	return &Lines{ctx: ctx, data: bytes.NewReader(s.memory), size: s.size}
}

func (s *spool) close() {
	if s.file != nil {
		_ = s.file.Close()
		_ = os.Remove(s.file.Name())
	}
}
