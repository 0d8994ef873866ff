package piext

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/engine"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/tasks/tasklist"
	"github.com/todosync/todosync/internal/transcript"
)

// mirrorTime leaves enough of a hook's time to draw the widget.
const mirrorTime = 3 * time.Second

// mirror brings the todos up to date, if it may, and reports on what the widget
// is to show. After a failure it mirrors nothing until the next plan.
func (v *visit) mirror(ctx context.Context, list tasklist.Snapshot, before state) *engine.Report {
	st, req := v.out.State, v.liveRequest()
	st.Plan, st.Provider = v.approval(), v.engine.Gate.Name
	if before.Off {
		st.Plan = v.planIdentity(ctx, req)
		st.Off = st.Plan == before.Plan
	}
	// A plan that changes on disk may be half saved, or part of a rebase, so that alone is only shown.
	onlyShow := v.event == eventPoll && !v.arrives() && st.Plan == before.Plan && st.Provider == before.Provider && list.Revision == before.Revision
	if onlyShow {
		return v.show(ctx, req)
	}

	if !st.Off {
		report, err := v.write(ctx, req)
		switch {
		case err == nil:
			st.Markers = markerKeys(v.session.Markers)
			return report
		case errors.Is(err, disk.ErrBusy), errors.Is(err, context.DeadlineExceeded), ctx.Err() != nil:
			return v.show(ctx, req) // the next call carries on
		}
		st.Off, st.Plan = true, v.planIdentity(ctx, req)
		v.out.tell(err.Error()+"; nothing is mirrored until the next plan or /reload", problem.HintOf(err))
	}
	v.tickUnmirrored(ctx, req)
	return v.show(ctx, req)
}

func (v *visit) liveRequest() engine.LiveRequest {
	_, hasPlannotator := v.in.Tools["plannotator_submit_plan"]
	req := engine.LiveRequest{
		Session: v.session, Path: v.in.Session.File, Leaf: v.in.Session.Leaf, List: v.in.Session.ID, NoTick: v.opts.NoTick,
		Drafting:     gjson.GetBytes(v.in.Plannotator, "phase").Str == "planning",
		ApprovedOnly: hasPlannotator,
		CarryFork:    v.out.State.Arrival == eventStart && !v.isForkedChild(),
	}
	if v.arrives() {
		req.LastReply, _ = time.Parse(time.RFC3339, v.in.LastReply)
	}
	if former := gjson.GetBytes(v.session.OwnList, "list").Str; former != req.List {
		req.FormerList = former
	}
	return req
}

// arrives reports that the branch is one that pi has just come to, so nothing on it is new.
func (v *visit) arrives() bool { return v.out.State.Arrival != "" }

func (v *visit) approval() string {
	if v.session.Plan == nil {
		return ""
	}
	return v.session.Plan.Key
}

// planIdentity tells a plan from the next: by its approval, else by its steps.
func (v *visit) planIdentity(ctx context.Context, req engine.LiveRequest) string {
	if v.session.Plan != nil || req.ApprovedOnly {
		return v.approval()
	}
	return v.engine.PlanIdentity(ctx)
}

func (v *visit) write(ctx context.Context, req engine.LiveRequest) (*engine.Report, error) {
	if v.gateErr != nil {
		return nil, v.gateErr
	}
	ctx, cancel := context.WithTimeout(ctx, mirrorTime)
	defer cancel()
	return v.engine.MirrorLive(ctx, req)
}

// tickUnmirrored keeps the plan's progress moving while the mirror is off. The
// memory of applied markers is in the todo directory, so the state stands in for it.
func (v *visit) tickUnmirrored(ctx context.Context, req engine.LiveRequest) {
	st, session := v.out.State, *v.session
	session.Markers = slices.DeleteFunc(slices.Clone(session.Markers), func(m transcript.Marker) bool {
		return v.arrives() || slices.Contains(st.Markers, m.Key)
	})
	st.Markers = markerKeys(v.session.Markers)
	if req.Session = &session; len(session.Markers) > 0 && !req.NoTick {
		_, _ = v.engine.WithoutProvider(ctx).MirrorLive(ctx, req) // the user has had the one notice
	}
}

func markerKeys(markers []transcript.Marker) (keys []string) {
	for _, m := range markers {
		keys = append(keys, m.Key)
	}
	return keys
}

// show reports without writing: with the todos' claims and notes, if they can be had.
func (v *visit) show(ctx context.Context, req engine.LiveRequest) *engine.Report {
	var report *engine.Report
	var err error
	if !v.out.State.Off {
		report, err = v.engine.ShowLive(ctx, req)
	}
	if report == nil || err != nil {
		report, _ = v.engine.WithoutProvider(ctx).ShowLive(ctx, req)
	}
	report.Warnings = nil // they are given when it is mirrored
	return report
}
