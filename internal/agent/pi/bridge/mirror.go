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
func (v *visit) mirror(ctx context.Context, list tasklist.Snapshot, before state) *view.Snapshot {
	st, ev := v.out.State, v.appEvent()
	st.Plan, st.Provider = v.approval(), v.app.Gate.Name
	if before.Off {
		st.Plan = v.planIdentity(ctx)
		st.Off = st.Plan == before.Plan
	}
	// A plan that changes on disk may be half saved, or part of a rebase, so that alone is only shown.
	onlyShow := v.event == eventPoll && st.Arrival == "" && st.Plan == before.Plan && st.Provider == before.Provider && list.Revision == before.Revision
	if onlyShow {
		return v.show(ctx, ev)
	}

	if !st.Off {
		var snapshot *view.Snapshot
		err := v.gateErr
		if err == nil {
			snapshot, err = v.handle(ctx, v.app, ev)
		}
		switch {
		case err == nil:
			return snapshot
		case errors.Is(err, disk.ErrBusy), errors.Is(err, context.DeadlineExceeded), ctx.Err() != nil:
			return v.show(ctx, ev) // the next call carries on
		}
		st.Off, st.Plan = true, v.planIdentity(ctx)
		v.out.tell(err.Error()+"; nothing is mirrored until the next plan or /reload", problem.HintOf(err))
	}
	// The plan's progress keeps moving while the mirror is off.
	if !ev.NoTick {
		_, _ = v.handle(ctx, v.app.WithoutProvider(ctx), ev) // the user has had the one notice
	}
	return v.show(ctx, ev)
}

func (v *visit) appEvent() app.Event {
	st := v.out.State
	session := &app.SessionEvent{
		Read: v.session, Path: v.in.Session.File, Moment: app.AtTurnEnd, List: v.in.Session.ID, Assign: true, Heard: st.Markers,
		IsSubagent: v.isChild(),
		IsDrafting: gjson.GetBytes(v.in.Plannotator, "phase").Str == "planning",
		CarryFork:  st.Arrival == eventStart && !v.isForkedChild(),
		CanTell:    v.canTell(), Briefing: v.briefingRule(),
	}
	if v.event == eventPrompt {
		session.Moment, session.Prompt = app.AtPrompt, pi.UserWords(gjson.GetBytes(v.in.Params, "prompt").Str)
	}
	if st.Arrival != "" || v.event == eventPoll {
		session.Moment = app.AtStart
	}
	if former := gjson.GetBytes(v.session.OwnList, "list").Str; former != session.List {
		session.FormerList = former
	}
	ev := app.Event{Unattended: true, NoTick: v.opts.NoTick, Session: session, Plans: app.PlansInUseOrDefault, IsDrawn: true, Shows: v.showsPlan()}
	switch {
	case session.IsDrafting:
		ev.Plans = app.NoPlans
	case v.hasPlannotator(), v.app.ApprovedPlanID(v.session) != "":
		ev.Plans = app.PlansInUse // PLAN.md may await approval
	}
	return ev
}

func (v *visit) approval() string {
	if v.session.Plan == nil {
		return ""
	}
	return v.session.Plan.Key
}

// planIdentity tells a plan from the next: by its approval, else by its steps.
func (v *visit) planIdentity(ctx context.Context) string {
	if v.session.Plan != nil || v.hasPlannotator() {
		return v.approval()
	}
	return v.app.PlanIdentity(ctx)
}

func (v *visit) handle(ctx context.Context, a *app.App, ev app.Event) (*view.Snapshot, error) {
	ctx, cancel := context.WithTimeout(ctx, mirrorTime)
	defer cancel()
	snapshot, err := a.Handle(ctx, ev)
	v.forModel = cmp.Or(snapshot.ForAgent, v.forModel)
	if err == nil && !ev.Session.IsDrafting {
		v.out.State.Markers = app.MarkerKeys(v.session)
		v.out.State.IsBriefed = v.out.State.IsBriefed || ev.Session.CanTell && ev.Session.Briefing != app.BriefNever && !snapshot.IsDelayed
	}
	return snapshot, err
}

// show writes nothing. It has the todos' claims and notes, if they can be had.
func (v *visit) show(ctx context.Context, ev app.Event) (snapshot *view.Snapshot) {
	var err error
	if !v.out.State.Off {
		snapshot, err = v.app.ShowSession(ctx, ev)
	}
	if snapshot == nil || err != nil {
		snapshot, _ = v.app.WithoutProvider(ctx).ShowSession(ctx, ev)
	}
	snapshot.Warnings = nil // they are given when it is mirrored
	return snapshot
}

func (v *visit) hasPlannotator() bool {
	_, found := v.in.Tools["plannotator_submit_plan"]
	return found
}
