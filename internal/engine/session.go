package engine

import (
	"bytes"
	"cmp"
	"context"
	"path/filepath"
	"strings"

	"github.com/todosync/todosync/internal/agent"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/memory"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/provider"
)

// readSession reads a transcript from where the last read of it stopped.
func (r *run) readSession(path string, opts transcript.Options) (*transcript.Session, error) {
	name := checkpointMemory(path)
	saved, err := r.recall(name)
	if err != nil {
		return nil, err
	}
	if opts.Checkpoint = r.checkpoints[path]; opts.Checkpoint == nil {
		opts.Checkpoint = saved
	}
	opts.Formats = agent.Formats()
	session, err := transcript.Read(r.ctx, path, opts)
	if err != nil {
		noteIfLate(r.ctx, path, opts.Leaf)
		return nil, err
	}
	r.checkpoints[path] = session.Checkpoint
	if len(session.Checkpoint) > 0 && !bytes.Equal(session.Checkpoint, saved) {
		_ = r.remember(name, session.Checkpoint) // without it the next read is only slower
	}
	return session, nil
}

func checkpointMemory(path string) string { return "transcript-" + memory.Digest(path) }

// resume adds the newest checkpoint of a transcript, for a read outside any run.
func (e *Engine) resume(ctx context.Context, path string, opts transcript.Options) transcript.Options {
	opts.Formats = agent.Formats()
	if opts.Checkpoint = e.checkpoints[path]; opts.Checkpoint != nil {
		return opts
	}
	r := e.bare(ctx)
	if e.Gate.Provider != nil {
		opts.Checkpoint, _ = memory.In(ctx, e.Dir).Read(r.memoryName(checkpointMemory(path)))
	}
	if opts.Checkpoint == nil {
		opts.Checkpoint, _ = r.recall(checkpointMemory(path))
	}
	return opts
}

// sessionSources returns the session's list and the plan that plannotator
// approved in it, where it has them, and warns if it has neither.
func (r *run) sessionSources(session *transcript.Session, path, name string) []*Source {
	var sources []*Source
	if s := r.listOf(session, path); s != nil {
		sources = append(sources, s)
	}
	file, approved, err := r.approvedPlan(session, path)
	if approved && err == nil {
		var s *Source
		if s, err = r.loadPlan(file); err == nil {
			s.implied, sources = true, append(sources, s)
		}
	}
	switch {
	case err != nil:
		r.warn(name, err)
	case len(sources) == 0 && session.OwnList != nil:
		r.warn(name, problem.New("this session's tasks are in a list that todosync keeps").Hint(`run "todosync status" to see it`))
	case len(sources) == 0:
		r.warn(name, problem.New("this transcript holds no task list, so nothing was changed").
			Hint("%s", noListHint(session)))
	}
	return sources
}

func noListHint(session *transcript.Session) string {
	if session.Plan != nil && session.Plan.Kind == transcript.ApprovedText {
		return `it holds an approved plan: mirror that file, or run "todosync hook install claude" to have approved plans mirrored`
	}
	return "only a list that the agent set with its todo tool, on the active branch, is mirrored"
}

// listOf returns nil for a session that holds no list, which is not an empty list.
func (r *run) listOf(session *transcript.Session, path string) *Source {
	r.report.Warnings = append(r.report.Warnings, session.Warnings...)
	if !session.HasList {
		return nil
	}
	return &Source{List: provider.List{Kind: provider.Session, ID: session.ID, Items: session.Items}, Path: path}
}

func sessionPathMemory(id string) string { return "path-" + memory.Digest(id) }

// rememberPath lets status find a session's transcript again. The path stays
// out of the todos, which may be committed.
func (r *run) rememberPath(s *Source) error {
	if s.Path == "" || r.store == nil || r.dry {
		return nil
	}
	saved, err := r.recall(sessionPathMemory(s.List.ID))
	if err != nil || string(saved) == s.Path {
		return err
	}
	return r.remember(sessionPathMemory(s.List.ID), []byte(s.Path))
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

// ApprovedPlanID returns the id of the plan that plannotator approved in a session, or "".
func (e *Engine) ApprovedPlanID(session *transcript.Session) string {
	approval := session.Plan
	if approval == nil || approval.Kind != transcript.ApprovedFile || strings.TrimSpace(approval.Path) == "" {
		return ""
	}
	path := strings.TrimSpace(approval.Path)
	if !filepath.IsAbs(path) {
		path = filepath.Join(cmp.Or(session.Cwd, e.Root), path)
	}
	if id := e.PlanID(path); filepath.IsLocal(id) {
		return id
	}
	// The project has moved since, or the transcript was copied into it.
	if rel, err := filepath.Rel(session.Cwd, path); err == nil && !disk.Exists(session.Cwd) {
		return filepath.ToSlash(rel)
	}
	return e.PlanID(path)
}

// approvedPlan finds that plan's file, and notes whether plannotator is executing it.
func (r *run) approvedPlan(session *transcript.Session, path string) (file planFile, approved bool, err error) {
	id := r.ApprovedPlanID(session)
	if id == "" {
		return file, false, nil
	}
	if file, err = r.follow(id); err != nil {
		return file, true, err
	}
	st, err := r.loadState()
	switch {
	case err != nil:
	case isExecuting(session):
		if r.executing[id] = true; path != "" {
			st.Executing[id] = path
		}
	case st.Executing[id] == path:
		delete(st.Executing, id)
	}
	return file, true, err
}

func isExecuting(session *transcript.Session) bool {
	return session.Plan != nil && session.Plan.Executing && !session.Plan.External
}

// plannotatorExecutes reports whether the session that was last seen executing
// the plan still is, or the session that this command runs in.
func (r *run) plannotatorExecutes(id string) (bool, error) {
	if known, ok := r.executing[id]; ok {
		return known, nil
	}
	st, err := r.loadState()
	if err != nil {
		return false, err
	}
	r.executing[id] = false
	for _, path := range []string{st.Executing[id], r.config.Getenv("PI_SESSION_FILE")} {
		if path == "" {
			continue
		}
		session, err := r.readSession(path, transcript.Options{})
		if err == nil && isExecuting(session) && r.ApprovedPlanID(session) == id {
			r.executing[id], st.Executing[id] = true, path
			return true, nil
		}
		delete(st.Executing, id)
	}
	return false, nil
}
