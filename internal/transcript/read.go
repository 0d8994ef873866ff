package transcript

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"io/fs"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/problem"
)

// Read reads the transcript in a regular file.
func Read(ctx context.Context, path string, opts Options) (*Session, error) {
	opts.path = path
	s, saved, err := readFile(ctx, path, opts)
	if err == nil && s.ID == "" && opts.SessionID == "" {
		s.ID = Digest(s.Origin, disk.Resolve(path))
	}
	session, err := finishRead(s, err, path, opts)
	if err == nil {
		session.Checkpoint = saved
	}
	return session, err
}

// ReadStream reads a transcript to its end, and calls it name in messages. It
// takes and gives no checkpoint. If ctx ends first, a read of r may stay pending.
func ReadStream(ctx context.Context, r io.Reader, name string, opts Options) (*Session, error) {
	s, err := readStream(ctx, r, opts)
	return finishRead(s, err, name, opts)
}

// Header returns the entry that shows a file to be of format f. It reads only
// the beginning of the file.
func Header(path string, f Format) (Entry, bool) {
	file, info, err := disk.Files{}.Open(path)
	if err != nil {
		return Entry{}, false
	}
	defer file.Close()
	_, first, err := detect(&Lines{ctx: context.Background(), data: file, size: min(info.Size(), bufferSize)}, []Format{f})
	return first, err == nil
}

func readFile(ctx context.Context, path string, opts Options) (*State, []byte, error) {
	if path == "" {
		return nil, nil, fs.ErrNotExist
	}
	file, info, err := disk.From(ctx).Open(path)
	if err != nil {
		return nil, nil, err
	}
	defer file.Close()
	in, now := &Lines{ctx: ctx, data: file, size: info.Size()}, stampOf(info)

	var saved *State
	var savedOffset int64
	old, usable := loadCheckpoint(in, now, opts)
	if usable && old.Converted {
		return old.State, opts.Checkpoint, nil
	} else if usable {
		saved, savedOffset = old.State, old.State.Offset
	}
	// The fingerprint comes first, so that a rewrite during the replay spoils it.
	next := checkpoint{File: now, Fingerprint: old.Fingerprint}
	if !usable || old.File != now {
		if next.Fingerprint, err = in.fingerprint(in.size); err != nil {
			return nil, nil, err
		}
	}
	if next.State, next.Converted, err = convertAndReplay(in, saved, opts); err != nil {
		return nil, nil, err
	}
	if next.State == saved && next.File == old.File && saved.Offset == savedOffset {
		return saved, opts.Checkpoint, nil
	}
	if next.Converted {
		next.Leaf = opts.Leaf
	}
	return next.State, next.encode(), nil
}

func readStream(ctx context.Context, r io.Reader, opts Options) (*State, error) {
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
		return nil, unknownFormat(opts.Formats)
	}
	if _, err := io.Copy(&copied, buffered); err != nil {
		return nil, err
	}
	s, _, err := convertAndReplay(copied.contents(ctx), nil, opts)
	return s, err
}

// finishRead turns the outcome of a replay into a session. It first adds what hooks have
// reported and the transcript does not hold yet.
func finishRead(s *State, err error, name string, opts Options) (*Session, error) {
	earlier := decodeAhead(opts.Ahead)
	fromHook := opts.Pending != nil || opts.PendingText != "" || opts.SessionID != ""
	absent := errors.Is(err, fs.ErrNotExist) && problem.HintOf(err) == "" || errors.Is(err, errEmpty)
	switch {
	case absent && fromHook && opts.SessionID == "":
		return nil, problem.New("the hook's payload has neither a transcript nor a session id").Hint("check for a newer todosync")
	case absent && fromHook:
		s = &State{}
		if opts.Pending != nil {
			s.Format = opts.Pending.Format
		} else if len(earlier.Calls) > 0 {
			s.Format = earlier.Calls[0].Format
		}
	case err != nil:
		return nil, problem.File("read", name, err)
	}
	s.ID, s.Path = cmp.Or(s.ID, opts.SessionID, s.Origin), opts.path
	f, known := formatNamed(opts.Formats, s.Format)
	if known && s.Reader == nil {
		s.Reader = f.NewReader()
	}
	if reader, ok := s.Reader.(Finisher); ok {
		reader.Finish(s)
	}
	if err := earlier.replay(s, f, opts.Pending); err != nil {
		return nil, err
	}
	scripted := s.recallScripted(opts)
	if reader, ok := s.Reader.(PromptReader); ok && opts.PendingPrompt != "" {
		reader.ReadPrompt(s, opts.PendingPrompt)
	}
	holder, canTell := s.Reader.(TextHolder)
	_, hasHooks := s.Reader.(CallReader)
	switch found := marker.Find(opts.PendingText); {
	case len(found) == 0, canTell && holder.Holds(opts.PendingText):
	case name == "":
		// No transcript will ever count this session's markers, so the text must tell them apart.
		textName := earlier.nameText(opts.PendingText, opts.TurnID)
		s.record(Message{Markers: found}, func(string) string { return textName })
	case absent || hasHooks:
		s.markPending(found)
	}
	session := s.session(f, name)
	session.ScriptedLists = scripted
	isPendingApproval := session.Plan != nil && opts.Pending != nil && session.Plan.Key == Digest(session.ID, opts.Pending.ID)
	session.JustApproved = s.JustApproved || isPendingApproval
	session.Ahead, err = earlier.encode()
	return session, err
}
