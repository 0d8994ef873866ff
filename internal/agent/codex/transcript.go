package codex

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/transcript"
)

const (
	updatePlan = "update_plan"
	mcpTool    = "mcp__todosync__todo"
	rollback   = "thread_rolled_back"
	// summaryOpening begins a compaction summary that is sent in the user's name.
	summaryOpening = "Another language model started to solve this problem"
)

// A reader reads a rollout, which is the file that Codex keeps of a session.
type reader struct {
	// Codex records a prompt twice, as a message and as an event. Unpaired is the type of the
	// first record, until the second or an answer follows it.
	Unpaired string `json:",omitzero"`
	// Proposal is the plan that waits for the user's answer.
	Proposal string `json:",omitzero"`
	// IsPlanning is true in plan mode, and HasApproved if the turn's prompt approved a plan.
	IsPlanning, HasApproved bool `json:",omitzero"`
}

func recognise(e transcript.Entry) bool {
	switch e.Get("type").Str {
	case "session_meta", "response_item", "event_msg", "turn_context":
		return e.Get("payload").IsObject()
	case "function_call":
		return e.Get("call_id").Exists()
	case "":
		return isBareHeader(e) || e.Get("record_type").Str == "state"
	}
	return false
}

func isBareHeader(e transcript.Entry) bool {
	return e.Get("id").Type == gjson.String && e.Get("timestamp").Exists() && e.Get("instructions").Exists()
}

// payloadOf allows for early rollouts, which have no wrapper.
func payloadOf(e transcript.Entry) gjson.Result {
	if payload := e.Get("payload"); payload.IsObject() {
		return payload
	}
	return e.Result
}

func (r *reader) Read(s *transcript.State, e transcript.Entry) {
	item := payloadOf(e)
	if s.ID == "" && (e.Get("type").Str == "session_meta" || isBareHeader(e)) {
		s.ID, s.Cwd, s.ParentID = transcript.Str(item, "id"), transcript.Str(item, "cwd"), transcript.Str(item, "forked_from_id")
		s.IsSubagent = item.Get("source.subagent").Type != gjson.Null || item.Get("thread_source").Str == "subagent"
	}
	if e.Get("type").Str == "compacted" {
		s.Compactions++
	}
	if text, ok := promptOf(item); ok {
		r.readPrompt(s, e, item.Get("type").Str, text)
		return
	}
	switch item.Get("type").Str {
	case rollback:
		s.Rewound, r.Unpaired = e.Start, ""
	case "task_started":
		r.IsPlanning, r.HasApproved = item.Get("collaboration_mode_kind").Str == "plan", false
	case "message":
		switch content := item.Get("content"); item.Get("role").Str {
		case "assistant":
			r.Unpaired = ""
			r.readAnswer(s, e, content)
		case "user":
			// What a hook says to keep the turn going is wrapped, and is no prompt.
			if tag, said, _ := strings.Cut(transcript.TextOf(content), `">`); strings.HasPrefix(tag, "<hook_prompt ") {
				s.Run.Begin(transcript.IsCheck(said))
			}
		}
	case "function_call", "custom_tool_call":
		c := transcript.ToolCall{ID: transcript.Str(item, "call_id"), Tool: transcript.Str(item, "name"), Start: e.Start}
		if namespace := transcript.Str(item, "namespace"); strings.HasPrefix(namespace, "mcp__") {
			c.Tool = namespace + "__" + c.Tool
		}
		r.Unpaired = ""
		// Calls are one round until an output comes between them.
		s.Run.Call("calling", c.Tool)
		switch c.Tool {
		case updatePlan:
			c.Input = strings.Clone(item.Get("arguments").Raw)
			s.Calls.Begin(c)
		case "exec":
			readScript(s, c, item.Get("input").Str)
		}
	case "function_call_output", "custom_tool_call_output":
		s.Run.Message = ""
		// A new thread that gets no copy of its approved plan is given the text as a result.
		if item.Get("name").Str == proposedPlan && !item.Get("call_id").Exists() {
			r.Proposal = transcript.Str(item, "output")
		}
		if c, called := s.Calls.Take(transcript.Str(item, "call_id")); called {
			s.Calls.Finish(c.ID)
			// A call may give an explanation and no plan.
			if list := listOf(c); list.JSON != "" && planUpdated(item.Get("output")) {
				s.SetList(c, list)
			}
		}
	}
}

// readScript notes the lists that a script of code mode works on. What it does to them is known only to a hook.
func readScript(s *transcript.State, c transcript.ToolCall, source string) {
	calls := func(tool string) bool {
		return strings.Contains(source, tool+"(") || strings.Contains(source, tool+`"](`) || strings.Contains(source, tool+`'](`)
	}
	if calls(updatePlan) {
		s.Run.Touch(updatePlan)
		s.SetList(c, transcript.RawList{Tool: updatePlan, Shape: transcript.ShapeScript, Script: c.ID})
	}
	if calls(mcpTool) {
		s.Run.Touch(mcpTool)
	}
}

func isCompactionOutput(e transcript.Entry) bool {
	return strings.Contains(e.Raw, "compaction_output") && e.Get("metadata.compaction_output").Bool()
}

// readPrompt begins one turn for a prompt that is recorded twice, as a message and as an event.
func (r *reader) readPrompt(s *transcript.State, e transcript.Entry, kind, text string) {
	if isCompactionOutput(e) || strings.HasPrefix(text, summaryOpening) {
		return
	}
	s.Run.Begin(transcript.IsCheck(text))
	if r.Unpaired != "" && r.Unpaired != kind {
		r.Unpaired = ""
		return
	}
	r.Unpaired = strings.Clone(kind)
	if transcript.IsCheck(text) {
		return
	}
	r.HasApproved = r.answerProposal(s, withoutEditorContext(text))
	prompt, _ := userWords(text)
	s.BeginTurn(transcript.MentionedPaths(prompt), e.Time())
}

// withoutEditorContext leaves out the open files, which the editor's extension lists before the user's words.
func withoutEditorContext(prompt string) string {
	if _, request, found := strings.Cut(prompt, "## My request for Codex:"); found {
		return request
	}
	return prompt
}

// userWords leaves out the editor's context, and the path of an approved plan's copy, which is no plan of the project.
func userWords(sent string) (prompt string, isPrompt bool) {
	if prompt = withoutEditorContext(sent); attachedPlan(prompt) != "" {
		return "", true
	}
	return prompt, true
}

// promptOf leaves out the context that Codex sends in the user's name.
func promptOf(item gjson.Result) (text string, ok bool) {
	switch kind := item.Get("type").Str; {
	case kind == "user_message":
		return item.Get("message").Str, true
	case kind == "message" && item.Get("role").Str == "user":
		text = transcript.TextOf(item.Get("content"))
		return text, !strings.HasPrefix(text, "<") && !strings.HasPrefix(text, "# AGENTS.md")
	}
	return "", false
}

func planUpdated(output gjson.Result) bool { return strings.Contains(output.Raw, "Plan updated") }

func listOf(c transcript.ToolCall) transcript.RawList {
	arguments := c.Arguments()
	// Unlike gjson.Valid, json.Valid limits the depth of nesting, and the text may be of any length.
	if arguments.Type == gjson.String && json.Valid([]byte(arguments.Str)) {
		arguments = gjson.Parse(strings.ToValidUTF8(arguments.Str, "\uFFFD"))
	}
	return transcript.RawList{Tool: updatePlan, Shape: transcript.ShapeTodos, Title: "step", JSON: arguments.Get("plan").Raw}
}

// Finish counts a call that has no output yet: it has not failed.
func (r *reader) Finish(s *transcript.State) {
	if r.IsPlanning {
		delete(s.Run.Called, updatePlan) // plan mode refuses the tool, so no nudge may ask for it
	}
	for _, c := range s.Calls.Open {
		if list := listOf(c); list.Readable() {
			s.SetList(c, list)
		}
	}
}

// ReadCall replays a call that a hook reports.
func (r *reader) ReadCall(s *transcript.State, c transcript.ToolCall, response gjson.Result) bool {
	list := listOf(c)
	if c.Tool != updatePlan || !list.Readable() {
		return false
	}
	switch {
	case response.Str != "" && !planUpdated(response): // Codex refused the call
	case strings.HasPrefix(c.ID, "exec-"): // the id of a call from inside a script
		s.ReportScripted(list)
	default:
		s.SetList(c, list)
	}
	return true
}

// findBranch finds the turns that were rolled back.
func findBranch(in *transcript.Lines, at transcript.Position) (transcript.Branch, error) {
	isRollback := func(e transcript.Entry) bool { return payloadOf(e).Get("type").Str == rollback }
	if found, err := transcript.Rewound(in, at, rollback, isRollback); !found {
		return transcript.Branch{Resumes: true}, err
	}
	var undone transcript.Spans
	var turns []int64
	var unpaired string // a prompt is recorded twice, as a message and as an event
	err := in.Entries(func(e transcript.Entry) {
		item := payloadOf(e)
		kind := item.Get("type").Str
		_, isPrompt := promptOf(item)
		switch {
		case isPrompt && (unpaired == "" || unpaired == kind):
			turns, unpaired = append(turns, e.Start), kind
		case isPrompt, kind == "function_call", item.Get("role").Str == "assistant":
			unpaired = ""
		case kind == rollback:
			if n := int(min(item.Get("num_turns").Int(), int64(len(turns)))); n > 0 {
				undone = undone.Add(turns[len(turns)-n], e.Start)
				turns, unpaired = turns[:len(turns)-n], ""
			}
		}
	})
	return transcript.Branch{Undone: undone}, err
}
