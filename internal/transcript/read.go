package transcript

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/plan"
)

// Read reads the transcript in a regular file.
func Read(ctx context.Context, path string, opts Options) (*Session, error) {
	s, saved, err := readFile(ctx, path, opts)
	if err == nil && s.ID == "" && opts.SessionID == "" {
		s.ID = digest(s.Origin, resolve(path))
	}
	session, err := conclude(s, err, path, opts)
	if err == nil {
		session.Checkpoint = saved
		session.setClock(ctx, path)
	}
	return session, err
}

// ReadStream reads a transcript to its end, and calls it name in messages. It
// takes and gives no checkpoint. If ctx ends first, a read of r may stay pending.
func ReadStream(ctx context.Context, r io.Reader, name string, opts Options) (*Session, error) {
	s, err := readStream(ctx, r, opts.Leaf)
	return conclude(s, err, name, opts)
}

func readFile(ctx context.Context, path string, opts Options) (*state, []byte, error) {
	if path == "" {
		return nil, nil, fs.ErrNotExist
	}
	file, info, err := disk.From(ctx).Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	in, now := &jsonLines{ctx: ctx, data: file, size: info.Size()}, stampOf(info)

	var saved *state
	old, usable := loadCheckpoint(opts.Checkpoint, in, now, opts.Leaf)
	if usable && old.Converted {
		return old.State, opts.Checkpoint, nil
	} else if usable {
		saved = old.State
	}
	// The fingerprint comes first, so that a rewrite during the replay spoils it.
	next := checkpoint{File: now, Fingerprint: old.Fingerprint}
	if !usable || old.File != now {
		if next.Fingerprint, err = in.fingerprint(in.size); err != nil {
			return nil, nil, err
		}
	}
	if next.State, next.Converted, err = convertAndReplay(in, saved, opts.Leaf); err != nil {
		return nil, nil, err
	}
	if next.Converted {
		next.Leaf = opts.Leaf
	}
	return next.State, next.encode(), nil
}

func readStream(ctx context.Context, r io.Reader, leaf string) (*state, error) {
	// The pipe lets the context end a read that r itself would block in.
	piped, pipe := io.Pipe()
	defer func() { _ = piped.Close() }()
	defer context.AfterFunc(ctx, func() { pipe.CloseWithError(ctx.Err()) })()
	go func() {
		_, err := io.Copy(pipe, r)
		pipe.CloseWithError(err)
	}()

	buffered := bufio.NewReaderSize(piped, bufferSize)
	var copied spool
	defer copied.close()
	head, err := buffered.Peek(headSize)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case decodeHead(head) != "" && !Sniff(head):
		return nil, unknownFormat()
	}
	if _, err := io.Copy(&copied, buffered); err != nil {
		return nil, err
	}
	s, _, err := convertAndReplay(copied.contents(ctx), nil, leaf)
	return s, err
}

// conclude lays what a hook reports over the outcome of a replay.
func conclude(s *state, err error, name string, opts Options) (*Session, error) {
	earlier := decodeAhead(opts.Ahead)
	fromHook := opts.Pending != nil || opts.PendingText != "" || opts.SessionID != ""
	absent := errors.Is(err, fs.ErrNotExist) && problem.HintOf(err) == "" || errors.Is(err, errEmpty)
	switch {
	case absent && fromHook && opts.SessionID == "":
		return nil, problem.New("the hook's payload has neither a transcript nor a session id").Hint("check for a newer todosync")
	case absent && fromHook:
		s = &state{}
		if opts.Pending != nil {
			s.Format = opts.Pending.Format
		} else if len(earlier.Calls) > 0 {
			s.Format = earlier.Calls[0].Format
		}
	case err != nil:
		return nil, problem.File("read", name, err)
	}
	s.ID = cmp.Or(s.ID, opts.SessionID, s.Origin)
	f, _ := formatNamed(s.Format)
	if f.finish != nil {
		f.finish(s)
	}
	stillAhead, err := s.replayAhead(f, earlier, opts.Pending)
	if err != nil {
		return nil, err
	}
	switch {
	case name == "":
		// No transcript will ever count this session's markers, so the text must tell them apart.
		s.markNamed(plan.Markers(opts.PendingText), time.Time{}, opts.PendingText)
	case absent || f.pending != nil:
		s.markPending(opts.PendingText)
	}
	session := s.session(f, name)
	session.Ahead = stillAhead
	return session, nil
}

// resolve returns one spelling of a path, as far as it exists.
func resolve(path string) string {
	if absolute, err := filepath.Abs(path); err == nil {
		path = absolute
	}
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		return resolved
	}
	return path
}
