package transcript

import (
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/plan"
)

const (
	updatePlan    = "update_plan"
	codexRollback = "thread_rolled_back"
)

func isCodex(e entry) bool {
	switch e.Get("type").Str {
	case "session_meta", "response_item", "event_msg", "turn_context":
		return e.Get("payload").IsObject()
	case "function_call":
		return e.Get("call_id").Exists()
	case "":
		return isBareCodexHeader(e) || e.Get("record_type").Str == "state"
	}
	return false
}

func isBareCodexHeader(e entry) bool {
	return e.Get("id").Type == gjson.String && e.Get("timestamp").Exists() && e.Get("instructions").Exists()
}

// codexPayload allows for early rollouts, which have no wrapper.
func codexPayload(e entry) gjson.Result {
	if payload := e.Get("payload"); payload.IsObject() {
		return payload
	}
	return e.Result
}

func readCodex(s *state, e entry) {
	item := codexPayload(e)
	if s.ID == "" && (e.Get("type").Str == "session_meta" || isBareCodexHeader(e)) {
		s.ID, s.Cwd = str(item, "id"), str(item, "cwd")
	}
	if text, ok := codexPrompt(item); ok {
		s.prompt(text)
		return
	}
	switch item.Get("type").Str {
	case codexRollback:
		s.Rewound = e.start
	case "message":
		if item.Get("role").Str == "assistant" {
			s.markCounted(plan.Markers(textOf(item.Get("content"))), s.Rewound, "", timeOf(e.Result))
		}
	case "function_call", "custom_tool_call":
		c := call{ID: str(item, "call_id"), Tool: str(item, "name"), Start: e.start}
		// Calls are one round until an output comes between them.
		s.Run.call("calling", c.Tool)
		if c.Tool == updatePlan {
			c.Input = strings.Clone(item.Get("arguments").Raw)
			s.Calls.open(c)
		} else if c.Tool == "exec" && strings.Contains(item.Get("input").Str, "tools."+updatePlan) {
			s.Run.touch(updatePlan)
			s.setList(c, snapshot{Tool: updatePlan, Shape: shapeScript})
		}
	case "function_call_output", "custom_tool_call_output":
		s.Run.Message = ""
		if c, called := s.Calls.take(str(item, "call_id")); called {
			s.Calls.finish(c.ID)
			// A call may give an explanation and no plan.
			if list := codexList(c); list.JSON != "" && planUpdated(item.Get("output")) {
				s.setList(c, list)
			}
		}
	}
}

// codexPrompt leaves out the context that Codex sends in the user's name.
func codexPrompt(item gjson.Result) (text string, ok bool) {
	switch kind := item.Get("type").Str; {
	case kind == "user_message":
		return item.Get("message").Str, true
	case kind == "message" && item.Get("role").Str == "user":
		text = textOf(item.Get("content"))
		return text, !strings.HasPrefix(text, "<") && !strings.HasPrefix(text, "# AGENTS.md")
	}
	return "", false
}

func planUpdated(output gjson.Result) bool { return strings.Contains(output.Raw, "Plan updated") }

func codexList(c call) snapshot {
	arguments := c.input()
	if arguments.Type == gjson.String && isJSON(arguments.Str) {
		arguments = gjson.Parse(strings.ToValidUTF8(arguments.Str, "\uFFFD"))
	}
	return snapshot{Tool: updatePlan, Shape: shapeTodos, Title: "step", JSON: arguments.Get("plan").Raw}
}

// finishCodex counts a call that has no output yet: it has not failed.
func finishCodex(s *state) {
	for _, c := range s.Calls.Open {
		if list := codexList(c); list.readable() {
			s.setList(c, list)
		}
	}
}

func pendingCodex(s *state, c call, response gjson.Result) bool {
	list := codexList(c)
	if c.Tool != updatePlan || !list.readable() {
		return false
	}
	if response.Str == "" || planUpdated(response) {
		s.setList(c, list)
	}
	return true
}

// codexBranch finds the turns that were rolled back.
func codexBranch(in *jsonLines, at position) (branch, error) {
	isRollback := func(e entry) bool { return codexPayload(e).Get("type").Str == codexRollback }
	if found, err := rewound(in, at, codexRollback, isRollback); !found {
		return branch{resumes: true}, err
	}
	var undone spans
	var turns []int64
	var unpaired string // a prompt is recorded twice, as a message and as an event
	err := in.entries(func(e entry) {
		item := codexPayload(e)
		kind := item.Get("type").Str
		_, isPrompt := codexPrompt(item)
		switch {
		case isPrompt && (unpaired == "" || unpaired == kind):
			turns, unpaired = append(turns, e.start), kind
		case isPrompt, kind == "function_call", item.Get("role").Str == "assistant":
			unpaired = ""
		case kind == codexRollback:
			if n := int(min(item.Get("num_turns").Int(), int64(len(turns)))); n > 0 {
				undone = undone.add(turns[len(turns)-n], e.start)
				turns, unpaired = turns[:len(turns)-n], ""
			}
		}
	})
	return branch{undone: undone}, err
}

// isJSON is for text of any length, which may nest too deeply for gjson.
func isJSON(s string) bool { return json.Valid([]byte(s)) }
