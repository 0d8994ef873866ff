package transcript

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"
	"path/filepath"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/plan"
)

// maxPreamble is how many lines may come before one that shows the format.
const maxPreamble = 1000

// Read reads the transcript in a regular file.
func Read(ctx context.Context, path string, opts Options) (*Session, error) {
	s, saved, err := readFile(ctx, path, opts)
	if err == nil && s.ID == "" && opts.SessionID == "" {
		s.ID = digest(s.Origin, resolve(path))
	}
	session, err := conclude(s, err, path, opts)
	if err == nil {
		session.Checkpoint = saved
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
	src, now := &source{ctx: ctx, data: file, size: info.Size()}, stampOf(info)

	var saved *state
	old, usable := loadCheckpoint(opts.Checkpoint, src, now, opts.Leaf)
	if usable && old.Converted {
		return old.State, opts.Checkpoint, nil
	} else if usable {
		saved = old.State
	}
	// The fingerprint comes first, so that a rewrite during the replay spoils it.
	next := checkpoint{File: now, Fingerprint: old.Fingerprint}
	if !usable || old.File != now {
		if next.Fingerprint, err = src.fingerprint(src.size); err != nil {
			return nil, nil, err
		}
	}
	if next.State, next.Converted, err = readSource(src, saved, opts.Leaf); err != nil {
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

	in := bufio.NewReaderSize(piped, bufferSize)
	var copied spool
	defer copied.close()
	head, err := in.Peek(headSize)
	switch {
	case err != nil && !errors.Is(err, io.EOF):
		return nil, err
	case decodeHead(head) != "" && !Sniff(head):
		return nil, unknownFormat()
	}
	if _, err := io.Copy(&copied, in); err != nil {
		return nil, err
	}
	s, _, err := readSource(copied.source(ctx), nil, leaf)
	return s, err
}

func readSource(raw *source, saved *state, leaf string) (s *state, converted bool, err error) {
	var spools [2]spool
	defer spools[0].close()
	defer spools[1].close()
	src, err := convert(raw, &spools)
	if errors.Is(err, errSyntax) {
		err = problem.New("%w", err).Hint("export or copy the transcript again")
	}
	if err != nil {
		return nil, false, err
	}
	if converted = src != raw; converted {
		saved = nil
	}
	s, err = replay(src, saved, leaf)
	return s, converted, err
}

// replay brings saved up to date, or starts afresh if it is nil or on another
// branch.
func replay(src *source, saved *state, leaf string) (*state, error) {
	f, first, err := detect(src)
	if err != nil {
		return nil, err
	}
	if leaf != "" && f.name != Pi {
		return nil, problem.New("only a pi session has leaves, and this transcript is from %s", f.name).Hint("leave out --leaf")
	}
	b := branch{resumes: true}
	if f.branch != nil {
		if b, err = f.branch(src, position{first, saved, leaf}); err != nil {
			return nil, err
		}
	}
	s := saved
	if s == nil || !b.resumes {
		s = &state{Format: f.name, Origin: digest(first.Get("@ugly").Raw), Orphaned: b.orphaned}
	}
	return s, src.forward(s.Offset, func(l line) bool {
		e, ok := l.entry()
		switch {
		case ok && l.start >= first.start && !b.undone.contain(l.start):
			e.undone, s.Tip, s.TipIsLast = b.undone, l.start, true
			f.read(s, e)
		case ok:
			s.TipIsLast = false
		case !l.finished:
			return false // its writer is still at it
		case l.text != "" && !gjson.Valid(l.text):
			s.Damaged++
			s.FirstDamaged = cmp.Or(s.FirstDamaged, s.Lines+1)
		}
		if s.Offset = l.end; l.finished {
			s.Lines++
		}
		return true
	})
}

// detect returns the format of the first entry that one recognises.
func detect(src *source) (found format, first entry, err error) {
	lines := 0
	err = src.forward(0, func(l line) bool {
		e, ok := l.entry()
		for _, f := range formats() {
			if ok && f.recognise(e) {
				found, first = f, e
				return false
			}
		}
		if torn := !ok && !l.finished && Sniff([]byte(l.text)); l.text != "" && !torn {
			lines++
		}
		return lines < maxPreamble
	})
	switch {
	case err != nil, found.name != "":
	case lines == 0:
		err = problem.New("%w", ErrEmpty).Hint("run the command again once the agent has written to it")
	default:
		err = unknownFormat()
	}
	return found, first, err
}

func unknownFormat() error {
	return problem.New("%w", ErrUnknown).Hint("todosync reads the transcripts of pi, oh-my-pi, sigrun, Claude Code, Codex, Gemini CLI and OpenCode")
}

// conclude lays what a hook reports over the outcome of a replay.
func conclude(s *state, err error, name string, opts Options) (*Session, error) {
	fromHook := opts.Pending != nil || opts.PendingText != "" || opts.SessionID != ""
	absent := errors.Is(err, fs.ErrNotExist) && problem.HintOf(err) == "" || errors.Is(err, ErrEmpty)
	switch {
	case absent && fromHook && opts.SessionID == "":
		return nil, problem.New("the hook's payload has neither a transcript nor a session id").Hint("check for a newer todosync")
	case absent && fromHook:
		s = &state{}
		if opts.Pending != nil {
			s.Format = opts.Pending.Format
		}
	case err != nil:
		return nil, problem.File("read", name, err)
	}
	s.ID = cmp.Or(s.ID, opts.SessionID, s.Origin)
	f, _ := formatNamed(s.Format)
	if f.finish != nil {
		f.finish(s)
	}
	if opts.Pending != nil {
		if err := s.replayPending(f, opts.Pending); err != nil {
			return nil, err
		}
	}
	switch {
	case name == "":
		// No transcript will ever count this session's markers, so the text must tell them apart.
		s.markNamed(plan.Markers(opts.PendingText), opts.PendingText)
	case absent || f.pending != nil:
		s.markPending(opts.PendingText)
	}
	return s.session(f, name), nil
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
