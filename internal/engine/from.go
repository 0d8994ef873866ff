package engine

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

// MarkFrom is Mark with the markers of a text or a transcript as further steps.
// The file may be a pipe; for standard input, name is "-".
func (e *Engine) MarkFrom(ctx context.Context, req MarkRequest, name string, stdin *Input, leaf string) (*Report, error) {
	in, path := stdin, ""
	if name != "-" {
		path = e.Abs(name)
		if !isTranscript(ctx, path) {
			var err error
			if in, err = readText(ctx, path, name, leaf); err != nil {
				return nil, err
			}
			path = ""
		}
	}
	if path == "" && in.session == nil {
		return e.markFromText(ctx, req, in.data, name)
	}
	return e.write(ctx, func(r *run) (err error) {
		var session *transcript.Session
		if path == "" {
			session = in.session
		} else if session, err = r.readSession(path, transcript.Options{Leaf: leaf}); err != nil {
			return err
		}
		if err := r.applyMarkers(session, path, req, provider.Request{}); err != nil || r.store == nil {
			return err
		}
		return r.useUpMarkers(session.Markers)
	})
}

func readText(ctx context.Context, path, name, leaf string) (*Input, error) {
	if disk.IsDir(path) {
		return nil, problem.New("cannot read %s: %w", name, disk.ErrDirectory).Hint("name a text or a transcript")
	}
	file, _, err := disk.From(ctx).Open(path)
	// A pipe from the shell, such as <(git log), has a writer; any other could hang.
	if errors.Is(err, disk.ErrNotRegular) && isDescriptor(path) {
		file, err = os.Open(path)
	}
	if err != nil {
		return nil, problem.File("read", name, err)
	}
	defer file.Close()
	return ReadInput(ctx, file, name, leaf)
}

func isDescriptor(path string) bool {
	return path == "/dev/stdin" || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/self/fd/")
}

func (e *Engine) markFromText(ctx context.Context, req MarkRequest, data []byte, name string) (*Report, error) {
	file, err := text.Decode(data)
	if err != nil {
		return nil, problem.New("cannot read %s: %w", name, err).Hint("give --from a text or a transcript")
	}
	for _, step := range plan.Markers(file.Text) {
		req.Markers = append(req.Markers, Marker{Step: step})
	}
	return e.Mark(ctx, req)
}

// applyMarkers ticks the steps that a session's markers mean. After an approval
// they are positions in the plan as it was approved, and earlier ones are void.
// Without its text, those that are applied unasked mean the plan of their time.
func (r *run) applyMarkers(session *transcript.Session, path string, req MarkRequest, mirror provider.Request) error {
	file, seen, err := r.planOfSession(session, path)
	if err != nil {
		return err
	}
	var numbered planFile
	var past timeline
	if req.Once {
		numbered, past = r.trackPlanOf(session, path, time.Time{})
	}
	approval := session.Plan
	for _, m := range session.Markers {
		switch {
		case stepOf(m) < 0:
			continue
		case approval == nil:
		case approval.Kind == transcript.ApprovedList && r.config.Plan == "":
			// Its markers count plan-mode's own steps, which are the session's list.
			if afterApproval(m) {
				continue
			}
		case !afterApproval(m):
			continue
		}
		marker := Marker{Step: stepOf(m), Key: m.Key, Seen: seen}
		if then := r.versionAt(numbered, past, m.At); then != nil {
			marker.Seen, then.plannotator = then, seen != nil && seen.plannotator
		}
		req.Markers = append(req.Markers, marker)
	}
	if file.id == "" || r.config.Plan != "" {
		if req.Once && len(req.Markers) == 0 {
			return nil
		}
		if file, err = r.currentPlan(); err != nil {
			return r.discardMarkers(req, err)
		}
	}
	return r.mark(file, req, nil, mirror)
}

// planOfSession returns the plan that was approved in a session, if it is known
// here, and the version of it that the session saw.
func (r *run) planOfSession(session *transcript.Session, path string) (file planFile, seen *Version, err error) {
	approval := session.Plan
	if approval == nil || approval.Kind == transcript.ApprovedList {
		return file, nil, nil
	}
	seen = &Version{Name: "the approved plan", plannotator: approval.Kind == transcript.ApprovedFile && !approval.External}
	seen.Read = func(path string) ([]byte, error) {
		if approval.Text == "" {
			// The approved plan's own file, should the user have named another.
			return disk.From(r.ctx).Read(cmp.Or(file.path, path), plan.MaxSize)
		}
		p, err := plan.Parse([]byte(approval.Text), plan.Options{})
		if err != nil {
			return nil, err
		}
		return p.AddBoxes(), nil
	}
	if approval.Kind == transcript.ApprovedFile {
		if file, _, err = r.approvedPlan(session, path); r.config.Plan != "" {
			err = nil
		}
		return file, seen, err
	}
	st, err := r.loadState()
	if err != nil {
		return file, nil, err
	}
	if id := st.Approved[approval.Key]; id != "" {
		file, err = r.follow(id)
	}
	return file, seen, err
}
