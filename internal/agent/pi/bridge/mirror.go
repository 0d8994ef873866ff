package bridge

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/agent/pi"
	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/view"
)

// mirrorTime leaves enough of a hook's time to draw the widget.
const mirrorTime = 3 * time.Second

// mirror brings the todos up to date, if it may, and returns what the widget is
// to show. After a failure it mirrors nothing until the next plan.
func (h *handler) mirror(ctx context.Context, list tasklist.Snapshot, before state) *view.Snapshot {
	st, ev := h.out.State, h.appEvent()
	st.Plan, st.Provider = h.approval(), h.app.Providers.PiState
	if before.Off {
		st.Plan = h.planIdentity(ctx)
		st.Off = st.Plan == before.Plan
	}
	// A plan that changes on disk may be half saved, or part of a rebase. So a poll that finds
	// no other change only redraws the widget.
	isUnchanged := st.Plan == before.Plan && st.Provider == before.Provider && list.Revision == before.Revision
	if h.event == eventPoll && st.Arrival == "" && isUnchanged {
		return h.show(ctx, ev)
	}

	if !st.Off {
		var snapshot *view.Snapshot
		err := h.gateErr
		if err == nil {
			snapshot, err = h.handle(ctx, h.app, ev)
		}
		switch {
		case err == nil:
			return snapshot
		case errors.Is(err, disk.ErrBusy), errors.Is(err, context.DeadlineExceeded), ctx.Err() != nil:
			return h.show(ctx, ev) // the next call carries on
		}
		st.Off, st.Plan = true, h.planIdentity(ctx)
		h.out.tell(err.Error()+"; nothing is mirrored until the next plan or /reload", problem.HintOf(err))
	}
	// The plan's progress keeps moving while the mirror is off.
	if !ev.NoTick {
		_, _ = h.handle(ctx, h.app.WithoutProvider(ctx), ev) // the user has been told of the failure once
	}
	return h.show(ctx, ev)
}

func (h *handler) appEvent() app.Event {
	st := h.out.State
	session := &app.SessionEvent{
		Read: h.session, Path: h.in.Session.File, Moment: app.AtTurnEnd, List: h.in.Session.ID, Assign: true, Heard: st.Markers,
		IsSubagent: h.isChild(),
		IsDrafting: gjson.GetBytes(h.in.Plannotator, "phase").Str == "planning",
		CarryFork:  st.Arrival == eventStart && !h.isForkedChild(),
		CanTell:    h.canTell(), Briefing: h.briefingRule(),
	}
	if h.event == eventPrompt {
		session.Moment, session.Prompt = app.AtPrompt, pi.UserWords(gjson.GetBytes(h.in.Params, "prompt").Str)
	}
	if st.Arrival != "" || h.event == eventPoll {
		session.Moment = app.AtStart
	}
	if former := gjson.GetBytes(h.session.OwnList, "list").Str; former != session.List {
		session.FormerList = former
	}
	ev := app.Event{Unattended: true, NoTick: h.opts.NoTick, Session: session, Plans: app.PlansInUseOrDefault, IsDrawn: true, Shows: h.showsPlan()}
	switch {
	case session.IsDrafting:
		ev.Plans = app.NoPlans
	case h.hasPlannotator(), h.app.ApprovedPlanID(h.session) != "":
		ev.Plans = app.PlansInUse // PLAN.md may await approval
	}
	return ev
}

func (h *handler) approval() string {
	if h.session.Plan == nil {
		return ""
	}
	return h.session.Plan.Key
}

// planIdentity changes when a new plan begins. It is the approval's key if plans are approved
// in this session, and else is made from the plan's steps.
func (h *handler) planIdentity(ctx context.Context) string {
	if h.session.Plan != nil || h.hasPlannotator() {
		return h.approval()
	}
	return h.app.PlanIdentity(ctx)
}

func (h *handler) handle(ctx context.Context, a *app.App, ev app.Event) (*view.Snapshot, error) {
	ctx, cancel := context.WithTimeout(ctx, mirrorTime)
	defer cancel()
	snapshot, err := a.Handle(ctx, ev)
	h.forModel = cmp.Or(snapshot.ForAgent, h.forModel)
	if err == nil && !ev.Session.IsDrafting {
		h.out.State.Markers = app.MarkerKeys(h.session)
		if ev.Session.CanTell && ev.Session.Briefing != app.BriefNever && !snapshot.IsDelayed {
			h.out.State.IsBriefed = true
		}
	}
	return snapshot, err
}

// show returns the widget's snapshot, and writes nothing. The snapshot has the todos' claims and
// notes if the provider can be read.
func (h *handler) show(ctx context.Context, ev app.Event) (snapshot *view.Snapshot) {
	var err error
	if !h.out.State.Off {
		snapshot, err = h.app.ShowSession(ctx, ev)
	}
	if snapshot == nil || err != nil {
		snapshot, _ = h.app.WithoutProvider(ctx).ShowSession(ctx, ev)
	}
	snapshot.Warnings = nil // they are given when it is mirrored
	return snapshot
}

func (h *handler) hasPlannotator() bool {
	_, found := h.in.Tools["plannotator_submit_plan"]
	return found
}
