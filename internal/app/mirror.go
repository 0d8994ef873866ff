package app

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/agent/pi"
	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

// A Selection names sources. If it is empty, it stands for the plans in use.
type Selection struct {
	// Names are plans and transcripts, told apart by content, and task lists; "-" is Stdin.
	Names []string
	Stdin *Input
	// Session adds the project's current pi session.
	Session bool
	Leaf    string
	// WillFold lets [App.Status] leave out the details of finished and stale sources.
	WillFold bool
}

// A MirrorRequest says what to mirror, and how. If one of the named sources
// cannot be read, none is mirrored.
type MirrorRequest struct {
	Selection
	Assign      string
	RenamedFrom string
	AddBoxes    bool
	// SaveAs is the name for a plan that comes on standard input.
	SaveAs string

	// isRepeat keeps naming a source from counting as the user's choice of it.
	isRepeat bool
	// except holds the ids of plans in use that are to be left out.
	except map[string]bool
}

// A namedSource is a source that has been read, and the request that mirrors it.
type namedSource struct {
	*view.Source
	req provider.Request
}

func (r *run) mirror(req MirrorRequest) error {
	names, err := r.namesOf(req.Selection)
	if err != nil {
		return err
	}
	if len(names) == 0 && r.config.Plan != "" {
		names = []string{r.config.Plan}
	}
	if len(names) == 0 && req.RenamedFrom == "" {
		return r.mirrorInUse(req)
	}
	if len(names) != 1 && req.RenamedFrom != "" {
		return problem.Usage(problem.New("--renamed-from needs exactly one source").Hint("run \"todosync mirror NEW --renamed-from OLD\""))
	}
	if (req.AddBoxes || req.Stdin != nil) && r.mode == writing {
		// Loading writes plans in these cases, so first see that all of it can succeed.
		if _, err := r.rehearse(r.ctx, func(trial *run) error { return trial.mirror(req) }); err != nil {
			return err
		}
	}

	var sources []namedSource
	for _, name := range names {
		loaded, err := r.loadNamed(name, req)
		if err != nil {
			return err
		}
		for _, s := range loaded {
			if !slices.ContainsFunc(sources, func(other namedSource) bool { return s.IsSame(other.Source) }) {
				sources = append(sources, s)
			}
		}
	}
	var plans []string
	for i, s := range sources {
		s.req.Assign, s.req.Revive = req.Assign, s.req.Revive && !req.isRepeat
		if req.RenamedFrom != "" && i == 0 {
			if s.req.RenamedFrom, err = r.formerID(req.RenamedFrom, s.Source); err != nil {
				return err
			}
		}
		if s.Plan == nil {
			err = r.sync(s.Source, s.req)
		} else {
			r.warnIfUnreachable(s.List.ID)
			err = r.syncPlan(s.Source, s.req)
		}
		if err != nil {
			return err
		}
		if s.Plan != nil && len(s.List.Items) > 0 && !s.Forgotten && !req.isRepeat && r.mirrors() && r.mode == writing {
			plans = append(plans, s.List.ID)
		}
	}
	return r.catalog.NoteNamed(plans...)
}

func (a *App) namesOf(sel Selection) ([]string, error) {
	if !sel.Session {
		return sel.Names, nil
	}
	path, err := pi.FindSession(a.Root, a.Cwd, a.config.Getenv)
	if err != nil {
		return nil, err
	}
	return append(slices.Clone(sel.Names), path), nil
}

// loadNamed returns a plan, a list, or a session's list and the plan that it approved.
func (r *run) loadNamed(name string, req MirrorRequest) ([]namedSource, error) {
	s := namedSource{req: provider.Request{Revive: true}}
	var err error
	switch {
	case name == "-" && req.Stdin.session != nil:
		return r.sessionSources(req.Stdin.session, "", "standard input"), nil
	case name == "-" && len(bytes.TrimSpace(req.Stdin.data)) == 0:
		return nil, problem.New("standard input is empty").Hint("pipe a plan or a transcript to it")
	case name == "-":
		in := planToSave{data: req.Stdin.data, name: strings.TrimSuffix(req.SaveAs, ".md"), replace: req.SaveAs != "", addBoxes: req.AddBoxes}
		if in.replace {
			err = checkPlanName(in.name)
		}
		if err == nil {
			s.Source, s.req, err = r.savePlan(in)
			s.req.Revive = true
		}
	case r.listNamed(name) != "":
		s.Source, err = r.requireList(r.listNamed(name))
	case !disk.Exists(r.Abs(name)) && disk.Exists(r.pathOfSession(name)) && !r.isPlanName(name):
		return r.loadNamed(r.pathOfSession(name), req)
	case isTranscript(r.ctx, r.Abs(name)):
		session, err := r.readSession(r.Abs(name), transcript.Options{Leaf: req.Leaf})
		if err != nil {
			return nil, err
		}
		return r.sessionSources(session, r.Abs(name), name), nil
	default:
		var p catalog.Plan
		if p, err = r.find(name); req.RenamedFrom != "" && p.Path == r.Abs(name) {
			p.ID = r.PlanID(name) // the old name may be a link to the new
		}
		if err == nil {
			s.Source, err = r.loadForMirror(p, req)
		}
	}
	return []namedSource{s}, err
}

func (r *run) isPlanName(name string) bool {
	_, err := r.catalog.FindExactly(name)
	return err == nil
}

func (r *run) loadForMirror(p catalog.Plan, req MirrorRequest) (*view.Source, error) {
	if req.AddBoxes {
		return r.editPlan(p, func(v *marker.Version) ([]byte, error) { return v.AddBoxes(), nil })
	}
	return r.loadSource(p)
}

// sessionSources returns the session's list and the file that it approved, where
// it has them, and warns if it has neither.
func (r *run) sessionSources(session *transcript.Session, path, name string) (sources []namedSource) {
	if s := r.listOf(session, path, nil, false); s != nil {
		sources = append(sources, namedSource{s, provider.Request{Revive: true}})
	}
	r.noteExecuting(session, path)
	var err error
	if id := r.ApprovedPlanID(session); id != "" {
		var s *view.Source
		if s, err = r.loadSource(r.planByID(id)); err == nil {
			sources = append(sources, namedSource{Source: s})
		}
	}
	hint := "only a list that the agent set with its todo tool, on the active branch, is mirrored"
	if session.Plan != nil && session.Plan.Kind == transcript.ApprovedText {
		hint = `it holds an approved plan: mirror that file, or run "todosync hook install claude" to have approved plans mirrored`
	}
	switch {
	case err != nil:
		r.snapshot.Warn(name, err)
	case len(sources) == 0 && session.OwnList != nil:
		r.snapshot.Warn(name, problem.New("this session's tasks are in a list that todosync keeps").Hint(`run "todosync status" to see it`))
	case len(sources) == 0:
		r.snapshot.Warn(name, problem.New("this transcript holds no task list, so nothing was changed").Hint("%s", hint))
	}
	return sources
}

// warnIfUnreachable speaks at the first mirror of a plan that no tag may lead to.
func (r *run) warnIfUnreachable(id string) {
	if _, err := r.PlanPath(id); err == nil || !r.mirrors() || r.mode == rehearsing {
		return
	}
	if known, _ := r.findMirrored(provider.Plan, id); known == nil {
		r.snapshot.Warn(id, problem.New("hooks and commands that name no plan will not find this one: it is not a Markdown file inside the project").
			Hint("name it with --plan or TODOSYNC_PLAN"))
	}
}

// formerID returns the id under which a source was mirrored before.
func (r *run) formerID(name string, s *view.Source) (string, error) {
	if !r.mirrors() {
		return "", nil
	}
	known, err := r.identify(name)
	if err != nil {
		// Repeating a rename that is complete is no error.
		if current, _ := r.findMirrored(s.List.Kind, s.List.ID); current != nil {
			r.snapshot.Warn(s.List.ID, problem.New("nothing to carry over: %w", err).Hint("%s", problem.HintOf(err)))
			return "", nil
		}
		return "", err
	}
	if known.List.Kind != s.List.Kind {
		return "", problem.New("%s is a %s, and %s is a %s", name, known.List.Kind, s.List.ID, s.List.Kind).
			Hint("--renamed-from carries todos from a plan to a plan, or from a session to a session")
	}
	if s.Plan != nil && known.List.ID != s.List.ID {
		r.catalog.NoteMoved(known.List.ID, s.List.ID)
	}
	return known.List.ID, nil
}

// mirrorInUse is a command's mirror of every plan in use, else of the current one.
// One that cannot be read stops no other, and fails the command at the end.
func (r *run) mirrorInUse(req MirrorRequest) (failure error) {
	plans, err := r.catalog.InUse()
	if len(plans) == 0 && err == nil {
		plans = make([]catalog.Plan, 1)
		plans[0], err = r.current()
	}
	if err != nil {
		return err
	}
	for _, p := range plans {
		if req.except[p.ID] {
			continue
		}
		s, err := r.loadForMirror(p, req)
		switch {
		case err == nil:
			if err := r.syncPlan(s, provider.Request{Assign: req.Assign}); err != nil {
				return err
			}
		case p.IsMissing() && r.catalog.IsOnlyElsewhere(p) && len(plans) > 1:
		case failure != nil, errors.Is(err, fs.ErrNotExist), p.Err != nil && len(plans) > 1:
			r.snapshot.Warn("", err)
		default:
			failure = err
		}
	}
	return cmp.Or(failure, context.Cause(r.ctx))
}

// mirrorPlans is an unattended mirror of the plans that the run has not mirrored yet.
func (r *run) mirrorPlans(ev Event) error {
	// An agent works from a secondary provider's todos, so they must follow each edit of a plan.
	if ev.Plans == NoPlans && len(r.secondaries) > 0 && ev.Unattended && ev.Session != nil && !ev.Session.IsDrafting {
		ev.Plans = PlansInUseOrDefault
	}
	if ev.Plans == NoPlans {
		return nil
	}
	plans, err := r.catalog.InUse()
	if r.config.Plan != "" {
		plans = make([]catalog.Plan, 1)
		plans[0], err = r.current()
	}
	if err != nil {
		return err
	}
	if p, found := r.catalog.Default(); found && ev.Plans == PlansInUseOrDefault && r.config.Plan == "" && !r.snapshot.HasPlan("") {
		r.used[p.Path] = true
		if v, err := r.load(p); err == nil && len(v.Items()) > 0 { // else it was only a guess, and is prose
			plans = append(plans, p)
		}
	}
	for _, p := range plans {
		if r.snapshot.HasPlan(p.ID) {
			continue
		}
		isUpToDate := r.isUpToDate(p)
		if isUpToDate && (ev.Shows == nil || !ev.Shows(p.ID, r.catalog.IsFinished(p))) {
			r.snapshot.Unchanged = append(r.snapshot.Unchanged, p.Path)
			continue
		}
		if err := r.mirrorPlan(p, provider.Request{}, false); err != nil {
			return err
		}
		if !isUpToDate {
			r.noteUpToDate(p)
		}
	}
	return context.Cause(r.ctx)
}

// mirrorPlan warns of a plan that cannot be read. A missing one may be on another
// branch, and gets a warning only if it is needed.
func (r *run) mirrorPlan(p catalog.Plan, req provider.Request, isNeeded bool) error {
	s, err := r.loadSource(p)
	if err == nil {
		return r.syncPlan(s, req)
	}
	if r.hold.operation == "" && (isNeeded || !errors.Is(err, fs.ErrNotExist)) {
		r.snapshot.Warn("", err)
	}
	return nil
}
