package transcript

import (
	"context"
	"io"
)

// These are for the tests that need real formats, and so cannot be in this package.
const BufferSize, Probes, ProbeSize, MaxLine, RoomyLimit = bufferSize, probes, probeSize, maxLine, roomyLimit

var ErrEmpty, ErrSyntax = errEmpty, errSyntax

// Replay brings saved up to date, or starts afresh if saved ends within a line.
func Replay(ctx context.Context, data io.ReaderAt, size int64, saved *State, formats []Format) (s *State, converted bool, err error) {
	in := &Lines{ctx: ctx, data: data, size: size}
	if saved != nil && !in.endsLine(saved.Offset) {
		saved = nil
	}
	return convertAndReplay(in, saved, Options{Formats: formats})
}

func Encode(s *State) []byte { return checkpoint{State: s}.encode() }

func Condense(r io.Reader) ([]byte, error) { return newCondenser().line(r) }
