package app

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"maps"
	"os"
	"path"
	"slices"

	"github.com/todosync/todosync/internal/agent"
	"github.com/todosync/todosync/internal/agent/codex"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/state"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/internal/view"
)

// longTranscript is the size from which a first read would keep others from the guard.
const longTranscript = 4 << 20

// A checkpoint's record is the transcript's path, a NUL, and the checkpoint.
// Any call may replace it, since a stale one only costs time.
const checkpointFolder = "transcripts-1"

// A lag holds the calls that a session's hooks have reported, and that its transcript does not hold yet.
type lag struct {
	Calls []byte `json:"calls,omitempty"`
	// ListAt is the place in the transcript at which a payload last gave a newer list.
	ListAt string `json:"listAt,omitempty"`
	// Scripted outlives a rewind to another file, so its record has the session's id alone for a key.
	Scripted []transcript.ScriptedList `json:"scripted,omitempty"`
}

var (
	lags = state.Kind[lag]{Name: "lags", Version: 1}
	// The paths of sessions' transcripts stay out of the todos, which may be committed.
	sessionPaths = state.Kind[string]{Name: "session-paths", Version: 1}
	// executingIn maps a plan to the transcript in which plannotator was last seen executing it.
	executingIn = state.Kind[map[string]string]{Name: "executing", Version: 1}
)

// ReadSession reads a transcript from where the last read stopped, and saves the
// place. It takes no guard, so a provider that is busy or broken hides no session.
func (a *App) ReadSession(ctx context.Context, path string, opts transcript.Options) (*transcript.Session, error) {
	r := a.newRun(ctx, showing)
	r.state.DryRun = a.config.DryRun
	return r.readSession(path, opts)
}

// IsLong reports whether a transcript may take long to read.
func IsLong(path string) bool {
	info, err := os.Stat(path)
	return err == nil && (info.Size() >= longTranscript || codex.MayHaveBase(path))
}

// readLongTranscripts reads before the guard is taken, so that the read under it is instant.
func (a *App) readLongTranscripts(ctx context.Context, sel Selection) {
	names, _ := a.namesOf(sel) // any failure shows again under the guard
	for _, name := range names {
		if path := a.Abs(name); LooksLikeTranscript(name) && a.checkpoints[path] == nil && IsLong(path) {
			_, _ = a.newRun(ctx, showing).readSession(path, transcript.Options{Leaf: sel.Leaf})
		}
	}
}

func (r *run) readSession(file string, opts transcript.Options) (*transcript.Session, error) {
	name := path.Join(checkpointFolder, memory.Digest(file))
	_, saved, _ := bytes.Cut(r.state.Read(name), []byte{0})
	opts.Formats, opts.Checkpoint = agent.Formats(), r.checkpoints[file]
	if opts.Checkpoint == nil {
		opts.Checkpoint = saved
	}
	if opts.SessionID != "" {
		behind, _ := lags.Load(r.state, memory.Digest(opts.SessionID, file))
		opts.Ahead = behind.Calls
	}
	opts.ScriptedLists = r.scriptedLists
	session, err := transcript.Read(r.ctx, file, opts)
	if err != nil {
		noteIfLate(r.ctx, file, opts.Leaf)
		return nil, err
	}
	r.checkpoints[file] = session.Checkpoint
	if len(session.Checkpoint) > 0 && !bytes.Equal(session.Checkpoint, saved) {
		_ = r.state.Write(name, append([]byte(file+"\x00"), session.Checkpoint...)) // without it the next read is only slower
	}
	if session.ScriptedLists != nil && opts.SessionID != "" && !slices.Equal(session.ScriptedLists, r.scriptedLists(session.ID)) {
		_ = lags.Save(r.state, sessionKey(session.ID), lag{Scripted: session.ScriptedLists}) // without it the list is only mirrored, and not checked
	}
	return session, nil
}

func (r *run) scriptedLists(sessionID string) []transcript.ScriptedList {
	stored, _ := lags.Load(r.state, sessionKey(sessionID))
	return stored.Scripted
}

// catchUp reads a hook's session again under the guard, or a slow call could
// mirror an old list over a newer one. isBehind is set if the transcript has not
// grown since a payload gave a newer list, which mirroring it would undo.
func (r *run) catchUp(ev SessionEvent) (session *transcript.Session, isBehind bool, err error) {
	session = ev.Read
	if ev.List == "" && (session.HasList || ev.Options.Pending != nil) {
		if session, err = r.readSession(ev.Path, ev.Options); err != nil {
			return nil, false, err
		}
	}
	if ev.Options.SessionID == "" {
		return session, false, nil
	}
	key, place := memory.Digest(ev.Options.SessionID, ev.Path), memory.Digest(string(session.Checkpoint))
	before, _ := lags.Load(r.state, key)
	after := lag{Calls: session.Ahead, ListAt: before.ListAt}
	if ev.Options.Pending != nil && session.HasList {
		after.ListAt = place
	}
	if after.ListAt != before.ListAt || !bytes.Equal(after.Calls, before.Calls) {
		_ = lags.Save(r.state, key, after) // without it the list is only late
	}
	return session, ev.Options.Pending == nil && before.ListAt == place, nil
}

// sparePathPrefix begins the name of a copy of a session's path, which outlives a loss of the state.
const sparePathPrefix = "path-"

// rememberPath lets status find a session's transcript again.
func (r *run) rememberPath(s *view.Source) error {
	if r.store == nil {
		return nil
	}
	return r.rememberTranscript(s.List.ID, s.Path)
}

// rememberTranscript notes the transcript of the session that uses a source.
func (r *run) rememberTranscript(id, file string) error {
	if saved, _ := sessionPaths.Load(r.state, sessionKey(id)); file == "" || saved == file {
		return nil
	}
	if r.store != nil {
		r.state.KeepSpare(sparePathPrefix+sessionKey(id), []byte(file))
	}
	return sessionPaths.Save(r.state, sessionKey(id), file)
}

func (r *run) pathOfSession(id string) string {
	if saved, found := sessionPaths.Load(r.state, sessionKey(id)); found {
		return saved
	}
	return string(r.state.Version1Record(sparePathPrefix + sessionKey(id)))
}

// sessionIDOf returns the id of the session in a file, or "".
func (r *run) sessionIDOf(name string) string {
	if !isTranscript(r.ctx, r.Abs(name)) {
		return ""
	}
	session, err := r.readSession(r.Abs(name), transcript.Options{})
	if err != nil {
		return ""
	}
	return session.ID
}

// plannotatorExecutes reports whether the session that was last seen executing a
// plan still is, or the session that this command runs in.
func (r *run) plannotatorExecutes(id string) bool {
	if r.executing == nil {
		r.executing = map[string]bool{}
		r.checkExecuting(r.config.Getenv("PI_SESSION_FILE"))
	}
	if _, known := r.executing[id]; !known {
		r.executing[id] = false
		if file := r.executingFiles()[id]; file != "" {
			r.checkExecuting(file)
			r.setExecuting(id, file, r.executing[id])
		}
	}
	return r.executing[id]
}

func (r *run) checkExecuting(file string) {
	if file == "" {
		return
	}
	if session, err := r.readSession(file, transcript.Options{}); err == nil {
		r.noteExecuting(session, file)
	}
}

// noteExecuting records whether plannotator is executing a plan in a session.
func (r *run) noteExecuting(session *transcript.Session, file string) {
	id := r.ApprovedPlanID(session)
	if id == "" {
		return
	}
	isExecuting := session.Plan.Executing && !session.Plan.External
	if !session.Plan.External {
		r.plannotatorsPlan = id
	}
	if r.executing == nil {
		r.executing = map[string]bool{}
	}
	if isExecuting && !r.executing[id] {
		r.executing[id] = true
		delete(r.loaded, id)
	}
	r.setExecuting(id, file, isExecuting)
}

func (r *run) setExecuting(id, file string, isExecuting bool) {
	files := r.executingFiles()
	if file == "" || (files[id] == file) == isExecuting || r.mode != writing {
		return
	}
	files[id] = file
	if !isExecuting {
		delete(files, id)
	}
	_ = executingIn.Save(r.state, "", files) // without it, commands count the steps todosync's way
}

func (r *run) executingFiles() map[string]string {
	if r.executingIn == nil {
		r.executingIn = map[string]string{}
		files, found := executingIn.Load(r.state, "")
		if !found {
			files = r.version1Plans().Executing
		}
		maps.Copy(r.executingIn, files)
	}
	return r.executingIn
}

// version1Plans is what format version 1 remembered of sessions' plans.
func (r *run) version1Plans() (stored struct{ Executing, Approved map[string]string }) {
	_ = json.Unmarshal(r.state.Version1Record("plans"), &stored)
	return stored
}

type lateReadKey struct{}

// OnLateRead returns a context under which note is told of each long transcript
// that a run had no time to read, such as the parent of a fork.
func OnLateRead(ctx context.Context, note func(path, leaf string)) context.Context {
	return context.WithValue(ctx, lateReadKey{}, note)
}

func noteIfLate(ctx context.Context, path, leaf string) {
	note, ok := ctx.Value(lateReadKey{}).(func(path, leaf string))
	if ok && errors.Is(ctx.Err(), context.DeadlineExceeded) && IsLong(path) {
		note(path, leaf)
	}
}
