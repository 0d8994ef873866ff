package bridge

import (
	"path/filepath"
	"slices"

	"github.com/todosync/todosync/internal/catalog"
	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/ui/panel"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

const (
	// pi cuts a widget after 10 lines, and wraps one that does not fit between its margins.
	widgetLines  = 10
	widgetMargin = 2
	// remoteWidth bounds the lines for a client that does not say how wide it is.
	remoteWidth = 200
)

func (h *handler) draw(sources []*view.Source) {
	st, shows := h.out.State, h.showsPlan()
	var shown []*view.Source
	var plans []string
	for _, s := range sources {
		_, total := s.List.Progress()
		isPlan := s.List.Kind == provider.Plan
		if total == 0 || s.Forgotten || isPlan && !shows(s.List.ID, progress.IsFinished(s.List.Items)) {
			continue
		}
		if isPlan {
			plans = append(plans, s.List.ID)
		}
		if !st.IsHidden && !h.isDrawnByAnother(s) {
			shown = append(shown, h.forWidget(s))
		}
	}
	st.Shown = plans
	h.out.Widget = panel.Render(shown, h.panelOptions(widgetLines))
}

// showsPlan returns a function that reports whether a plan belongs in the widget. A finished plan
// stays only if this session approved it, or has already shown it.
func (h *handler) showsPlan() func(id string, isFinished bool) bool {
	approved, shown := h.app.ApprovedPlanID(h.session), h.out.State.Shown
	return func(id string, isFinished bool) bool {
		return !isFinished || id == approved || slices.Contains(shown, id)
	}
}

// isDrawnByAnother reports whether the extension that a source comes from has it in a widget of its own.
func (h *handler) isDrawnByAnother(s *view.Source) bool {
	approval := h.session.Plan
	isExecuting := approval != nil && approval.Executing && !approval.External
	switch {
	case s.List.Kind == provider.Plan:
		return isExecuting && h.hasPlannotator() && s.List.ID == h.app.ApprovedPlanID(h.session)
	case s.List.Kind == provider.TaskList:
		return false
	case h.session.ListTool == rpivTool:
		return h.hasRpivTodo() && h.in.Columns > 0 // it draws only on a terminal
	}
	return isExecuting && (h.in.isFirstExtension() || h.hasPlanMode())
}

func (h *handler) panelOptions(height int) panel.Options {
	opts := panel.Options{Width: remoteWidth, Height: height, Session: h.in.Session.ID, InPi: true}
	if h.in.Columns > 0 {
		opts.Width, opts.Bars, opts.Color = max(h.in.Columns-widgetMargin, 1), true, h.call.Config.Getenv("NO_COLOR") == ""
	}
	return opts
}

// forWidget leaves out the session's id, which tells its own user nothing.
func (h *handler) forWidget(s *view.Source) *view.Source {
	out := *s
	out.Todos = slices.Clone(s.Todos)
	for i := range out.Todos {
		if out.Todos[i].Assignee == h.in.Session.ID {
			out.Todos[i].Assignee = ""
		}
	}
	// The panel heads a plan with its id alone.
	switch {
	case s.List.Kind == provider.Plan:
	case s.List.Kind == provider.TaskList:
		out.List.Kind, out.List.ID = provider.Plan, tasksTool
	case h.session.ListTool == rpivTool:
		out.List.Kind, out.List.ID = provider.Plan, rpivTool
	default:
		out.List.Kind, out.List.ID = provider.Plan, "plan-mode"
	}
	return &out
}

func (h *handler) watch(snapshot *view.Snapshot) {
	a := h.app
	files := []string{
		a.Lists().Path(h.in.Session.ID), a.Dir,
		filepath.Join(a.Cwd, project.DefaultDir), // pi-todos makes one wherever pi starts
		filepath.Join(a.Root, project.SettingsFile),
	}
	files = append(files, snapshot.Unchanged...)
	for _, s := range snapshot.Sources {
		if s.Plan != nil {
			files = append(files, s.Path)
		}
	}
	// A plan that could not be read this time is still watched, or it would not come back.
	if id := a.ApprovedPlanID(h.session); id != "" {
		files = append(files, filepath.Join(a.Root, id))
	}
	files = append(files, filepath.Join(a.Root, catalog.DefaultPlan))
	slices.Sort(files)
	h.out.Watch = &watch{Files: slices.Compact(files), Channels: h.channels()}
}
