package transcript

import (
	"math"

	"github.com/tidwall/gjson"
)

func readPlannotator(s *state, e entry, kind string, data gjson.Result) {
	approval := Approval{By: ByPlannotator, Key: piName(e), Path: firstStr(data, "lastSubmittedPath", "planFilePath")}
	if data.Get("approvedPlan").Str == "" {
		approval.Numbered = timeOf(e.Result)
	}
	ours, phase := s.Plan != nil && s.Plan.By == ByPlannotator, data.Get("phase").Str
	switch {
	case kind == "plannotator-handoff":
		approval.External = true
		s.approve(approval)
	case kind == "plannotator-execute":
		approval.Text, approval.Executing = str(data, "approvedPlan"), true
		s.approve(approval)
	case phase == "executing":
		// Early releases record an automatic approval by this phase alone.
		if approval.Path != "" && (!ours || !s.Plan.Executing) {
			approval.Executing = true
			s.approve(approval)
		}
	case !ours, phase == "":
	case phase == "idle" && s.Plan.External:
		// plannotator rests while another carries the plan out.
	default:
		s.endPlan()
	}
}

func readMarkDone(s *state, e entry, details gjson.Result) {
	step := details.Get("step").Num
	if details.Get("completed").Type == gjson.True && step >= 1 && step == math.Trunc(step) {
		s.markNamed([]int{int(min(step, math.MaxInt32))}, timeOf(e.Result), piName(e))
	}
}

// readPlanMode reads the state of pi's plan-mode example. Steps that are only
// proposed are no list yet.
func readPlanMode(s *state, e entry, data gjson.Result) {
	steps := data.Get("todos")
	if !steps.IsArray() {
		return
	}
	empty := !steps.Get("0").Exists()
	wasExecuting := s.Plan != nil && s.Plan.By == ByPlanMode && s.Plan.Executing
	switch {
	case data.Get("executing").Bool() && !empty:
		s.Pi.PlanMode = snapshot{Shape: shapeTodos, Title: "text", JSON: steps.Raw}
		if !wasExecuting {
			s.approve(Approval{By: ByPlanMode, Key: piName(e), Executing: true})
		}
	case wasExecuting:
		// It forgets its steps when they are all done, but also when the user
		// breaks off by going back to planning.
		s.Pi.PlanMode.AllDone = empty && !data.Get("enabled").Bool()
		s.endPlan()
	}
}
