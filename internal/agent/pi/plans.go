package pi

import (
	"math"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/transcript"
)

func readPlannotator(s *transcript.State, e transcript.Entry, kind string, data gjson.Result) {
	approval := transcript.Approval{Kind: transcript.ApprovedFile, Key: entryName(e), Path: transcript.FirstStr(data, "lastSubmittedPath", "planFilePath")}
	hasApproval := s.Plan != nil && s.Plan.Kind == transcript.ApprovedFile
	phase := data.Get("phase").Str
	switch {
	case kind == "plannotator-handoff":
		approval.External = true
		s.Approve(approval)
	case kind == "plannotator-execute":
		approval.Text, approval.Executing = transcript.Str(data, "approvedPlan"), true
		s.Approve(approval)
	case phase == "executing":
		// Early releases record an automatic approval by this phase alone.
		if approval.Path != "" && (!hasApproval || !s.Plan.Executing) {
			approval.Executing = true
			s.Approve(approval)
		}
	case !hasApproval, phase == "":
	case phase == "idle" && s.Plan.External:
		// plannotator is idle while the program that it handed the plan to carries it out.
	default:
		s.EndPlan()
	}
}

func readMarkDone(s *transcript.State, e transcript.Entry, details gjson.Result) {
	step := details.Get("step").Num
	if details.Get("completed").Type == gjson.True && step >= 1 && step == math.Trunc(step) {
		address := strconv.Itoa(int(min(step, math.MaxInt32)))
		report := marker.Marker{Text: "[DONE:" + address + "]", Addresses: []string{address}}
		s.MarkNamed(transcript.Message{Markers: []marker.Marker{report}, At: e.Time()}, entryName(e))
	}
}

// readPlanMode reads the state of pi's plan-mode example. Steps that are only
// proposed are no list yet.
func (r *reader) readPlanMode(s *transcript.State, e transcript.Entry, data gjson.Result) {
	steps := data.Get("todos")
	if !steps.IsArray() {
		return
	}
	empty := !steps.Get("0").Exists()
	wasExecuting := s.Plan != nil && s.Plan.Kind == transcript.ApprovedList && s.Plan.Executing
	switch {
	case data.Get("executing").Bool() && !empty:
		r.PlanMode = transcript.RawList{Shape: transcript.ShapeTodos, Title: "text", JSON: steps.Raw}
		if !wasExecuting {
			s.Approve(transcript.Approval{Kind: transcript.ApprovedList, Key: entryName(e), Executing: true})
		}
	case wasExecuting:
		// plan-mode forgets its steps when they are all done, but also when the user
		// breaks off by going back to planning.
		r.PlanMode.AllDone = empty && !data.Get("enabled").Bool()
		s.EndPlan()
	}
}
