package engine

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io/fs"
	"slices"

	"github.com/todosync/todosync/internal/agent/pi"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/plan"
	"github.com/todosync/todosync/provider"
)

// A Selection names sources. If it is empty, the command chooses.
type Selection struct {
	// Names are plans and transcripts, told apart by content, and task lists; "-" is Stdin.
	Names []string
	Stdin *Input
	// Session adds the project's current pi session.
	Session bool
	Leaf    string
}

// A MirrorRequest says what to mirror, and how.
type MirrorRequest struct {
	Selection
	Assign      string
	RenamedFrom string
	AddBoxes    bool
	// SaveAs is the name for a plan that comes on standard input.
	SaveAs string

	// unattended keeps naming a source from counting as the user's choice of it.
	unattended bool
}

// Mirror mirrors the named sources, or every plan that is mirrored here. If one
// of the named cannot be read, none is mirrored.
func (e *Engine) Mirror(ctx context.Context, req MirrorRequest) (*Report, error) {
	names, _ := e.namesOf(req.Selection) // a failure shows again under the guard
	for _, name := range names {
		if LooksLikeTranscript(name) {
			_ = e.ReadAhead(ctx, TurnRequest{Path: name, Options: transcript.Options{Leaf: req.Leaf}})
		}
	}
	return e.write(ctx, func(r *run) error { return r.mirror(req) })
}

// Check reports what Mirror would do, and writes nothing.
func (e *Engine) Check(ctx context.Context, sel Selection) (*Report, error) {
	return e.read(ctx, func(r *run) error { return r.mirror(MirrorRequest{Selection: sel}) })
}

func (r *run) mirror(req MirrorRequest) error {
	names, err := r.namesOf(req.Selection)
	if err != nil {
		return err
	}
	if len(names) == 0 && r.config.Plan != "" {
		names = []string{r.pathOrID(r.config.Plan)}
	}
	if len(names) == 0 && req.RenamedFrom == "" {
		return r.mirrorKnownPlans(req, nil)
	}
	if len(names) != 1 && req.RenamedFrom != "" {
		return problem.Usage(problem.New("--renamed-from needs exactly one source").Hint("run \"todosync mirror NEW --renamed-from OLD\""))
	}
	if (req.AddBoxes || req.Stdin != nil) && !r.dry {
		// Loading writes plans in these cases, so first see that all of it can succeed.
		if _, err := r.do(&run{ctx: r.ctx, dry: true, rehearsal: true}, func(trial *run) error { return trial.mirror(req) }); err != nil {
			return err
		}
	}

	var sources []*Source
	for _, name := range names {
		loaded, err := r.loadNamed(name, req)
		if err != nil {
			return err
		}
		for _, s := range loaded {
			if !slices.ContainsFunc(sources, s.isSame) {
				sources = append(sources, s)
			}
		}
	}
	named := map[string]bool{}
	for i, s := range sources {
		mirror := provider.Request{Assign: req.Assign, Revive: !s.implied && !req.unattended}
		if req.RenamedFrom != "" && i == 0 {
			if mirror.RenamedFrom, err = r.formerID(req.RenamedFrom, s); err != nil {
				return err
			}
		}
		if s.Plan != nil && req.RenamedFrom == "" {
			r.adviseOnNewPlan(s)
		}
		if err := r.sync(s, mirror); err != nil {
			return err
		}
		if s.Plan != nil && len(s.List.Items) > 0 && !s.Forgotten && !req.unattended {
			named[s.List.ID] = true
		}
	}
	return r.retireFinished(named)
}

func (s *Source) isSame(other *Source) bool {
	return s.List.Kind == other.List.Kind && s.List.ID == other.List.ID
}

func (e *Engine) namesOf(sel Selection) ([]string, error) {
	if !sel.Session {
		return sel.Names, nil
	}
	path, err := pi.FindSession(e.Root, e.Cwd, e.config.Getenv)
	if err != nil {
		return nil, err
	}
	return append(slices.Clone(sel.Names), path), nil
}

// loadNamed returns a plan, or a session's list and the plan that it approved.
func (r *run) loadNamed(name string, req MirrorRequest) ([]*Source, error) {
	var s *Source
	switch {
	case name == "-" && req.Stdin.session != nil:
		return r.sessionSources(req.Stdin.session, "", "standard input"), nil
	case name == "-" && len(bytes.TrimSpace(req.Stdin.data)) == 0:
		return nil, problem.New("standard input is empty").Hint("pipe a plan or a transcript to it")
	case name == "-":
		file, err := r.savedPlanFile(req.SaveAs, req.Stdin.data)
		if err == nil {
			s, err = r.savePlan(file, req.Stdin.data, req.AddBoxes)
		}
		return []*Source{s}, err
	case r.listNamed(name) != "":
		s, err := r.requireList(r.listNamed(name))
		return []*Source{s}, err
	case isTranscript(r.ctx, r.Abs(name)):
		session, err := r.readSession(r.Abs(name), transcript.Options{Leaf: req.Leaf})
		if err != nil {
			return nil, err
		}
		return r.sessionSources(session, r.Abs(name), name), nil
	}
	file, err := r.namedPlan(name)
	if req.RenamedFrom != "" {
		file.id = r.PlanID(name) // the old name may be a link to the new
	}
	if err == nil {
		s, err = r.loadPlanFor(file, req)
	}
	return []*Source{s}, err
}

func (r *run) loadPlanFor(file planFile, req MirrorRequest) (*Source, error) {
	if req.AddBoxes {
		return r.editPlan(file, func(p *plan.Plan) ([]byte, error) { return p.AddBoxes(), nil })
	}
	return r.loadPlan(file)
}

// formerID returns the id under which a source was mirrored before.
func (r *run) formerID(name string, s *Source) (string, error) {
	if r.store == nil {
		return "", nil
	}
	known, err := r.identify(name)
	if err != nil {
		// Repeating a rename that is complete is no error.
		if current, _ := r.findMirrored(s.List.Kind, s.List.ID); current != nil {
			r.warn(s.List.ID, problem.New("nothing to carry over: %w", err).Hint("%s", problem.HintOf(err)))
			return "", nil
		}
		return "", err
	}
	if known.List.Kind != s.List.Kind {
		return "", problem.New("%s is a %s, and %s is a %s", name, known.List.Kind, s.List.ID, s.List.Kind).
			Hint("--renamed-from carries todos from a plan to a plan, or from a session to a session")
	}
	return known.List.ID, nil
}

// mirrorKnownPlans mirrors every known plan that skip does not hold. One that
// cannot be read stops no other, and fails the command at the end.
func (r *run) mirrorKnownPlans(req MirrorRequest, skip func(id string) bool) error {
	found, lost, err := r.knownPlans()
	if err != nil {
		return err
	}
	if len(found) == 0 {
		return lost[0].err
	}
	for _, plan := range lost {
		r.warn("", plan.err)
	}
	var failure error
	for _, file := range found {
		if skip != nil && skip(file.id) {
			continue
		}
		s, err := r.loadPlanFor(file, req)
		switch {
		case err == nil:
			if err := r.sync(s, provider.Request{Assign: req.Assign}); err != nil {
				return err
			}
		case failure != nil, errors.Is(err, fs.ErrNotExist):
			r.warn("", err)
		default:
			failure = err
		}
	}
	return cmp.Or(failure, context.Cause(r.ctx))
}
