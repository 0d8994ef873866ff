package gemini

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/transcript"
)

const (
	writeTodos   = "write_todos"
	exitPlanMode = "exit_plan_mode"
	invokeAgent  = "invoke_agent"
)

// calls is what the tool calls of one message amount to.
type calls struct {
	Tools []string           `json:",omitempty"`
	List  transcript.RawList `json:",omitzero"`
	// Shown holds the tracker's tasks as the calls showed them, and Created the titles that they asked for.
	Shown   []transcript.Task `json:",omitempty"`
	Created []string          `json:",omitempty"`
	// Approved is the path of a plan that was approved. Offered is the file name of a plan that
	// was shown to the user, whether or not it was approved.
	Approved, Offered string `json:",omitzero"`
	// AwaitsSubagent is true while a sub-agent runs. OwnLists then names the lists that the message itself is setting.
	AwaitsSubagent bool     `json:",omitzero"`
	OwnLists       []string `json:",omitempty"`
}

func readCalls(array gjson.Result) (all calls) {
	for c := range transcript.Elements(array) {
		tool, status := transcript.Str(c, "name"), c.Get("status").Str
		isRunning := status != "success" && status != "error" && status != "cancelled"
		switch {
		case tool == writeTodos && status == "success":
			all.List = listOf(c.Get("args"))
		case tool == writeTodos && isRunning:
			all.OwnLists = append(all.OwnLists, nameOfList(c.Get("args")))
		case tool == invokeAgent && isRunning:
			all.AwaitsSubagent = true
		case tool == exitPlanMode:
			all.Approved = approvedPath(c.Get("resultDisplay"))
			all.Offered = filepath.Base(transcript.Str(c, "args.plan_filename"))
		case isTrackerTool(tool):
			if tool == trackerCreate {
				all.Created = append(all.Created, transcript.Str(c, "args.title"))
			}
			all.Shown = append(all.Shown, shownTasks(c.Get("resultDisplay"))...)
			tool = trackerUpdate
		}
		all.Tools = append(all.Tools, tool)
	}
	return all
}

func listOf(args gjson.Result) transcript.RawList {
	return transcript.RawList{Tool: writeTodos, Shape: transcript.ShapeTodos, Title: "description", JSON: args.Get("todos").Raw}
}

func nameOfList(args gjson.Result) string {
	return transcript.Digest(args.Get("todos.#.[description,status]").Raw)
}

// approvedPath returns "" for a plan that was not approved. A rejection is a successful call too.
func approvedPath(display gjson.Result) string {
	path, isApproved := strings.CutPrefix(transcript.Str(display, "@this"), "Plan approved: ")
	if !isApproved || !filepath.IsAbs(path) {
		return ""
	}
	return path
}

// approve records an approval. Its key uses no call id, since a hook's payload has none.
func approve(s *transcript.State, path string, rewound int64) {
	key := transcript.Digest(rewound, s.Markers.Approvals, path)
	s.Approve(transcript.Approval{Kind: transcript.ApprovedText, Key: key, Path: path, File: path, Executing: true})
}

func (r *reader) replayCalls(s *transcript.State, m *message) {
	for _, tool := range m.Tools {
		s.Run.Call(m.ID, tool)
	}
	if len(m.Shown) > 0 {
		r.track(m.Shown, m.Created)
		s.List = transcript.RawList{Tool: trackerUpdate}
	}
	if m.List.Shape != transcript.ShapeNone {
		s.List = m.List
	}
	switch {
	case m.Approved != "":
		approve(s, m.Approved, m.Rewound)
	case s.Plan != nil && m.Offered == filepath.Base(s.Plan.File):
		s.Plan.File = "" // the file now holds a revision that nobody has approved
	}
}

// ReadCall replays a call that a hook reports. A sub-agent's payload looks like its parent's.
func (r *reader) ReadCall(s *transcript.State, c transcript.ToolCall, response gjson.Result) bool {
	display := response.Get("returnDisplay")
	switch {
	case response.Get("error").Type != gjson.Null:
		return true
	case c.Tool == writeTodos && r.newest.AwaitsSubagent && !slices.Contains(r.newest.OwnLists, nameOfList(c.Arguments())):
		// This list is a sub-agent's. Report none, since the chat may lag behind the parent's own.
		s.List = transcript.RawList{}
		return true
	case c.Tool == writeTodos:
		s.List = listOf(c.Arguments())
		return s.List.Readable()
	case c.Tool == exitPlanMode:
		if path := approvedPath(display); path != "" && path != r.newest.Approved {
			approve(s, path, s.Rewound)
			s.JustApproved = true
		}
		return display.Type == gjson.String
	case isTrackerTool(c.Tool):
		s.Run.Touch(trackerUpdate)
		r.track(shownTasks(display), r.newest.Created)
		r.listTracked(s)
		return s.List.Tool == trackerUpdate && s.List.Readable()
	}
	return false
}
