package hook_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/agent/agenttest"
	"github.com/todosync/todosync/internal/hook"
	"github.com/todosync/todosync/internal/testkit"
)

type object = map[string]any

func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

// send calls a hook, which must exit 0 and print one JSON object.
func (p project) send(payload string, args ...string) (reply hook.Reply) {
	p.t.Helper()
	cmd := p.Command("todosync", append([]string{"hook"}, args...)...)
	cmd.Dir, cmd.Stdin = p.Home, strings.NewReader(payload)
	out, err := cmd.Output()
	if err != nil || !bytes.HasPrefix(out, []byte("{")) || json.Unmarshal(out, &reply) != nil {
		p.t.Fatalf("%v: %s", err, out)
	}
	return reply
}

func (p project) event(name string, fields object) string {
	payload := object{"hook_event_name": name, "session_id": "s1", "transcript_path": "~/s1.jsonl", "cwd": p.Dir}
	maps.Copy(payload, fields)
	return encode(payload)
}

func (p project) called(id, tool string, input, response any) string {
	return p.event("PostToolUse", object{"tool_use_id": id, "tool_name": tool, "tool_input": input, "tool_response": response})
}

func (p project) stop(message string) string {
	return p.event("Stop", object{"last_assistant_message": message})
}

// record appends lines to the transcript.
func (p project) record(lines ...string) {
	file, err := os.OpenFile(filepath.Join(p.Home, "s1.jsonl"), os.O_APPEND|os.O_CREATE|os.O_WRONLY, 0o666)
	if err == nil {
		_, err = file.WriteString(strings.Join(lines, "\n") + "\n")
	}
	if file.Close(); err != nil {
		p.t.Fatal(err)
	}
}

func claudeLine(role, id string, content, result any) string {
	return encode(object{"type": role, "sessionId": "s1", "message": object{"id": id, "content": content}, "toolUseResult": result})
}

func prompt(text string) string { return claudeLine("user", "", text, nil) }

func said(text string) string {
	return claudeLine("assistant", text, []object{{"type": "text", "text": text}}, nil)
}

func round(id, tool string, input, result any) string {
	return claudeLine("assistant", id, []object{{"type": "tool_use", "id": id, "name": tool, "input": input}}, nil) + "\n" +
		claudeLine("user", "", []object{{"type": "tool_result", "tool_use_id": id, "content": "ok"}}, result)
}

func list(array, title string, statuses ...string) object {
	var items []object
	for i, status := range statuses {
		items = append(items, object{title: []string{"Read", "Fix", "Test"}[i], "status": status})
	}
	return object{array: items}
}

func todoWrite(statuses ...string) object { return list("todos", "content", statuses...) }

func wantEmpty(t *testing.T, reply hook.Reply) {
	t.Helper()
	if reply != (hook.Reply{}) {
		t.Fatalf("want {}, got %+v", reply)
	}
}

func TestListIsMirroredWhileTheTranscriptLags(t *testing.T) {
	p := newProject(t)
	p.record(prompt("Go"), round("t1", "TodoWrite", todoWrite("pending", "pending"), object{}))
	wantEmpty(t, p.send(p.called("t2", "TodoWrite", todoWrite("completed", "in_progress"), object{}), "claude"))
	p.wantTodos("1. Read: done", "2. Fix: in_progress")
	wantEmpty(t, p.send(p.stop("Bye"), "claude"))
	p.wantTodos("1. Read: done", "2. Fix: in_progress")

	p.record(round("t3", "TodoWrite", todoWrite("completed", "completed"), object{}))
	wantEmpty(t, p.send(p.event("PostToolUse", object{"agent_id": "a", "tool_name": "TodoWrite", "tool_input": todoWrite("pending")}), "claude"))
	p.wantTodos("1. Read: done", "2. Fix: in_progress")
	p.send(p.stop("Bye"), "claude")
	p.wantTodos("1. Read: done", "2. Fix: done")
}

func TestTaskCallCountsOnce(t *testing.T) {
	p := newProject(t)
	input, result := object{"subject": "Read"}, object{"task": object{"id": "1", "subject": "Read"}}
	p.record(prompt("Go"))
	p.send(p.called("t1", "TaskCreate", input, result), "claude")
	p.wantTodos("1. Read: open")
	p.record(round("t1", "TaskCreate", input, result))
	p.send(p.called("t1", "TaskCreate", input, result), "claude")
	p.send(p.called("t2", "TaskUpdate", object{"taskId": "1", "status": "completed"}, object{"success": true, "taskId": "1"}), "claude")
	p.wantTodos("1. Read: done")
}

func TestCodexAndGemini(t *testing.T) {
	for kind, test := range map[string]struct {
		afterTool, afterTurn, reply string
		call                        object
	}{
		"codex": {"PostToolUse", "Stop", "last_assistant_message",
			object{"transcript_path": nil, "tool_name": "update_plan", "tool_input": list("plan", "step", "completed", "pending"), "tool_response": "Plan updated"}},
		"gemini": {"AfterTool", "AfterAgent", "prompt_response",
			object{"tool_name": "write_todos", "tool_input": list("todos", "description", "completed", "pending"), "tool_response": object{"llmContent": "ok"}}},
	} {
		t.Run(kind, func(t *testing.T) {
			p := newProject(t)
			wantEmpty(t, p.send(p.event(test.afterTool, test.call), kind))
			p.wantTodos("1. Read: done", "2. Fix: open")
			p.write("PLAN.md", threeSteps)
			wantEmpty(t, p.send(p.event(test.afterTurn, object{test.reply: "Tested. [DONE:2]"}), kind))
			p.wantTicked("PLAN.md", "Write tests")
		})
	}
}

func TestCodexNotifyPassesAnArgument(t *testing.T) {
	p := newProject(t)
	p.write("PLAN.md", threeSteps)
	p.send("", "codex", encode(object{"type": "agent-turn-complete", "thread-id": "t", "cwd": p.Dir, "last-assistant-message": "[DONE:3]"}))
	p.wantTicked("PLAN.md", "Document it")
}

func TestMarkerIsAppliedOnce(t *testing.T) {
	p := newProject(t)
	p.write("PLAN.md", threeSteps)
	p.record(prompt("Go, and say [DONE:3]"))
	p.send(p.stop("Tested. [DONE:2]"), "claude")
	p.wantTicked("PLAN.md", "Write tests")
	p.Run("todosync", "reopen", "2")
	p.record(said("Tested. [DONE:2]"), prompt("More"))
	p.send(p.stop("Cached. [DONE:1]"), "claude")
	p.wantTicked("PLAN.md", "Add the cache")
}

func TestAgentsDirectoryDoesNotChangeTheProject(t *testing.T) {
	p := newProject(t)
	p.write("PLAN.md", threeSteps)
	p.write("../other/PLAN.md", threeSteps)
	p.Env = append(p.Env, "CLAUDE_PROJECT_DIR="+p.Dir)
	p.send(p.event("Stop", object{"cwd": p.Path("../other"), "last_assistant_message": "[DONE:1]"}), "claude")
	p.wantTicked("PLAN.md", "Add the cache")
	p.wantTicked("../other/PLAN.md")
}

func TestApprovedPlanIsKeptAndNumbered(t *testing.T) {
	p := newProject(t)
	p.record(prompt("Plan it"), said("Earlier work: [DONE:1]"))
	result := object{"plan": "# Cache\n\n1. Add the cache\n2. Write tests\n", "filePath": "/elsewhere/plans/calm-otter.md"}
	reply := p.send(p.called("t1", "ExitPlanMode", object{"plan": "# Draft\n\n1. Guess\n"}, result), "claude")
	wantText(t, reply.Context.Event+reply.Context.Text, "PostToolUse", ".pi/plans/calm-otter.md", "[DONE:n]", "\n1. Add the cache\n2. Write tests")
	p.wantTodos("1. Add the cache: open", "2. Write tests: open")

	p.record(round("t1", "ExitPlanMode", object{}, result))
	p.write(".pi/plans/calm-otter.md", "# Cache\n\n1. [ ] First\n1. [ ] Add the cache\n2. [ ] Write tests\n")
	wantEmpty(t, p.send(p.stop("Tests written [DONE:2]"), "claude"))
	p.wantTicked(".pi/plans/calm-otter.md", "Write tests")

	result["plan"] = "- [ ] Paint the shed\n"
	wantText(t, p.send(p.called("t2", "ExitPlanMode", object{}, result), "claude").Context.Text, "calm-otter-2.md")
	p.wantTicked(".pi/plans/calm-otter.md", "Write tests")
}

func TestAnApprovedOutlineIsNumberedByItsWork(t *testing.T) {
	const changes = "## Changes\n### 1. Add the store\n### 2. Wire it in\n## Verification\n"
	for closing, more := range map[string]string{"1. Run the tests\n": "", "- [ ] The tests pass\n": "\n3. The tests pass"} {
		t.Run(closing, func(t *testing.T) {
			p := newProject(t)
			result := object{"plan": changes + closing, "filePath": "store.md"}
			told := p.send(p.called("t1", "ExitPlanMode", object{}, result), "claude").Context.Text
			if !strings.HasSuffix(told, ".\n1. Add the store\n2. Wire it in"+more) {
				t.Errorf("the agent is told %q", told)
			}
			p.record(round("t1", "ExitPlanMode", object{}, result))
			p.send(p.stop("[DONE:2]"), "claude")
			p.wantTicked(".pi/plans/store.md", "2. Wire it in")
		})
	}
}

func TestAnAgentIsAskedForTheChecklistOfAPlanInDoubt(t *testing.T) {
	p := newProject(t)
	result := object{"plan": "# Fix\n## Root cause\n1. The key is stale\n## Success criteria\n- [ ] No 500s\n", "filePath": "key.md"}
	wantText(t, p.send(p.called("t1", "ExitPlanMode", object{}, result), "claude").Context.Text, ".pi/plans/key.md", "Write them into that file as a checklist")
	p.record(round("t1", "ExitPlanMode", object{}, result))
	p.send(p.stop("[DONE:1]"), "claude")
	p.wantTicked(".pi/plans/key.md")
	p.wantActions("ignored")
	// It was asked to write the checklist first, and counts only that.
	p.write(".pi/plans/key.md", "## Success criteria\n- [ ] No 500s\n## Checklist\n- [ ] Renew the key\n- [ ] Add a test\n")
	p.send(p.stop("Add a test [DONE:2]"), "claude")
	p.wantTicked(".pi/plans/key.md", "Add a test")
	p.wantTodos("1. No 500s: open", "2. Renew the key: open", "3. Add a test: done")
}

func TestLongPlanFitsTheContext(t *testing.T) {
	p := newProject(t)
	var plan strings.Builder
	for i := range 120 {
		fmt.Fprintf(&plan, "- [ ] Step %d %s\n", i, strings.Repeat("words ", 30))
	}
	told := p.send(p.called("t1", "ExitPlanMode", object{}, object{"plan": plan.String()}), "claude").Context.Text
	if wantText(t, told, " more; todosync status"); len(told) > 10_000 {
		t.Fatalf("%d bytes of context", len(told))
	}
}

func TestNoProviderMeansNoFileAndNoWord(t *testing.T) {
	p := newProject(t)
	p.sh("rm -r .pi")
	p.record(prompt("Go"))
	before := testkit.Snapshot(t, p.Dir)
	wantEmpty(t, p.send(p.called("t1", "TodoWrite", todoWrite("pending"), object{}), "claude"))
	wantEmpty(t, p.send(p.called("t2", "ExitPlanMode", object{}, object{"plan": threeSteps}), "claude", "--nudge"))
	wantEmpty(t, p.send(p.stop("[DONE:1]"), "claude"))
	if testkit.Snapshot(t, p.Dir) != before {
		t.Fatal("the project was written to")
	}
}

func TestPayloadOfUnknownShapeChangesNothingAndIsReportedOnce(t *testing.T) {
	for name, payload := range map[string]func(project) string{
		"another array": func(p project) string {
			return p.called("t2", "TodoWrite", object{"items": []string{"Read"}}, object{})
		},
		"no array":      func(p project) string { return p.called("t2", "TodoWrite", object{"todos": "Read"}, object{}) },
		"another event": func(p project) string { return p.event("ToolDone", nil) },
		"no tool":       func(p project) string { return p.event("PostToolUse", nil) },
		"other fields":  func(project) string { return `{"v":2,"tasks":[]}` },
		"other types":   func(project) string { return `{"hook_event_name":7}` },
		"no object":     func(project) string { return "[]" },
		"cut short":     func(project) string { return `{"hook_event_name":"St` },
		"nothing":       func(project) string { return "" },
	} {
		t.Run(name, func(t *testing.T) {
			p := newProject(t)
			p.send(p.called("t1", "TodoWrite", todoWrite("completed", "pending", "pending"), object{}), "claude")
			before := testkit.Snapshot(t, p.Path(".pi/todos"))
			wantText(t, p.send(payload(p), "claude").Notice, "todosync: ", "newer todosync")
			wantEmpty(t, p.send(payload(p), "claude"))
			if testkit.Snapshot(t, p.Path(".pi/todos")) != before {
				t.Fatal("todos were written")
			}
			p.wantTodos("1. Read: done", "2. Fix: open", "3. Test: open")
		})
	}
}

func TestAnotherEventsSuccessDoesNotRepeatAnUnknownShape(t *testing.T) {
	p := newProject(t)
	unknown := p.called("t1", "TodoWrite", object{"items": 1}, object{})
	wantText(t, p.send(unknown, "claude").Notice, "unknown shape")
	p.send(p.stop("Bye"), "claude")
	wantEmpty(t, p.send(unknown, "claude"))
}

func TestAgentsFailureIsReportedOnceForAPlan(t *testing.T) {
	p := newProject(t)
	p.Env = append(p.Env, "XDG_CACHE_HOME=/dev/null") // which leaves the temp directory
	p.write(".pi/todos/.todosync", "in the way")
	first, second := object{"plan": threeSteps}, object{"plan": "- [ ] Paint\n"}
	wantText(t, p.send(p.called("t1", "ExitPlanMode", object{}, first), "claude").Notice, "cannot")
	p.record(prompt("Go"), round("t1", "ExitPlanMode", object{}, first))
	wantEmpty(t, p.send(p.stop("[DONE:1]"), "claude"))
	wantText(t, p.send(p.called("t2", "ExitPlanMode", object{}, second), "claude").Notice, "cannot")
}

func TestNudges(t *testing.T) {
	p := newProject(t)
	p.write(".pi/todosync.json", `{"reminderRounds": 2}`)
	p.record(prompt("Go"), round("t0", "TodoWrite", todoWrite("in_progress"), object{}))
	wantEmpty(t, p.send(p.stop("Bye"), "claude", "--nudge"))
	var reminded []int
	for n := 1; n <= 4; n++ {
		id := fmt.Sprint("t", n)
		p.record(round(id, "Bash", object{}, object{}))
		wantEmpty(t, p.send(p.called(id, "Bash", object{}, object{}), "claude"))
		for range 2 { // a round of two calls
			if strings.Contains(p.send(p.called(id, "Bash", object{}, object{}), "claude", "--nudge").Context.Text, "#1 Read") {
				reminded = append(reminded, n)
			}
		}
	}
	if fmt.Sprint(reminded) != "[2 4]" {
		t.Fatalf("reminded after rounds %v", reminded)
	}
	reply := p.send(p.stop("Bye"), "claude", "--nudge")
	if reply.Decision != "block" || !strings.HasPrefix(reply.Reason, "[todo check]") {
		t.Fatalf("no check: %+v", reply)
	}
	wantEmpty(t, p.send(p.event("Stop", object{"stop_hook_active": true}), "claude", "--nudge"))
	wantEmpty(t, p.send(p.stop("Bye"), "claude"))
}

func TestLongTranscriptIsReadInTheBackground(t *testing.T) {
	p := newProject(t)
	p.write("PLAN.md", threeSteps)
	p.record(prompt("Go"), strings.Repeat(said(strings.Repeat("word ", 200))+"\n", 2500)+round("t1", "TodoWrite", todoWrite("pending"), object{}), said("[DONE:2]"))
	p.Env = append(p.Env, "TODOSYNC_HOOK_READ_WAIT=0s")
	wantText(t, p.send(p.stop("[DONE:2]"), "claude").Notice, "being read in the background")
	p.await("the todos", func() bool { return len(p.todos()) == 4 })
	p.wantTicked("PLAN.md", "Write tests")
	if saved, _ := filepath.Glob(p.Path(".pi/todosync/state/transcripts-1/*")); len(saved) != 1 {
		t.Fatal("the next call would start from the beginning again")
	}
}

func TestNotifysMarkerOutlastsABusyGuard(t *testing.T) {
	p := newProject(t)
	p.write("PLAN.md", threeSteps)
	notify := func(message string) {
		p.send("", "codex", encode(object{"type": "agent-turn-complete", "thread-id": "t", "cwd": p.Dir, "last-assistant-message": message}))
	}
	release := p.holdGuard()
	notify("[DONE:2]")
	release()
	p.wantTicked("PLAN.md")
	p.write("PLAN.md", "- [ ] First\n"+threeSteps)
	notify("Bye")
	p.wantTicked("PLAN.md", "Write tests")
}

func TestCompactionTicksNothing(t *testing.T) {
	p := newProject(t)
	p.write("PLAN.md", threeSteps)
	p.record(agenttest.CodexHeader + agenttest.CodexMessage("user", "Go") + agenttest.CodexSummary("Docs written. [DONE:3]"))
	p.send(p.stop("Bye"), "codex")
	p.wantTicked("PLAN.md")

	p.sh(`rm "$HOME/s1.jsonl"`)
	p.record(agenttest.GeminiHeader + agenttest.GeminiSays("m1", "user", "Go") + agenttest.GeminiSays("m2", "gemini", "[DONE:2]"))
	p.send(p.event("AfterAgent", nil), "gemini")
	p.write("PLAN.md", "- [ ] First\n- [ ] Add the cache\n- [x] Write tests\n")
	p.record(agenttest.GeminiCopy("m3", "[DONE:2]"))
	wantEmpty(t, p.send(p.event("AfterAgent", nil), "gemini"))
	p.wantTicked("PLAN.md", "Write tests")
}
