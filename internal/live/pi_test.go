package live_test

import (
	"net/http"
	"os/exec"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
)

func init() {
	starters["pi"] = func(t *testing.T, flags ...string) (*rig, agent) {
		p := newPi(t)
		p.Run("todosync", append([]string{"hook", "install", "pi"}, flags...)...)
		if len(flags) > 0 { // --nudge is for rpiv-todo's list; our own has its check without it
			p.listTool, p.args = "todo", append(p.args, "-e", testkit.NodeModule(t, "@juicesharp/rpiv-todo/index.ts"))
		}
		return p.rig, p
	}
	const approval = "An approved plan is saved"
	inOthers := scenarios[approval]
	scenarios[approval] = func(t *testing.T, start starter) {
		if strings.Contains(t.Name(), "/pi/") {
			planModesStepsAreMirrored(t, start)
		} else {
			inOthers(t, start)
		}
	}
}

// planModesStepsAreMirrored is pi's approval. plan-mode keeps its steps in the session, and briefs the model itself.
func planModesStepsAreMirrored(t *testing.T, start starter) {
	r, a := start(t)
	r.mirrorPlan()
	working := after(func(request) { r.wantTodos("open", "Parse the header", "open", "Cache the result") }, say("Cache the result [DONE:2]"))
	run := a.approve("Plan:\n1. Parse the header\n2. Cache the result", working)
	r.wantNoText("the last request", run.last(), briefingOnPlan)
	r.wantTodos("open", "Parse the header", "done", "Cache the result")
	r.wantBoxes("PLAN.md", "---")
}

// piDialect is OpenAI's chat completions.
type piDialect struct{}

// piChildMark is put in a sub-agent's task, which tells its requests from its parent's.
const piChildMark = "(a task for a sub-agent)"

func (piDialect) laneOf(req request) lane {
	switch {
	case strings.Contains(req.body.Get(`messages.#(role=="user").content`).Raw, piChildMark):
		return childLane
	case !req.body.Get("tools.0").Exists():
		return summaryLane
	}
	return mainLane
}

func (piDialect) answer(w http.ResponseWriter, _ request, r reply) {
	delta, reason := object{"role": "assistant", "content": r.text}, "stop"
	var calls []object
	for i, c := range r.calls {
		calls = append(calls, object{"index": i, "id": newID("call_"), "type": "function", "function": object{"name": c.tool, "arguments": toJSON(c.args)}})
		delta["tool_calls"], reason = calls, "tool_calls"
	}
	sendEvent(w, "", object{"id": newID("chat_"), "choices": []object{{"index": 0, "delta": delta, "finish_reason": reason}}})
}

// A piAgent is pi in RPC mode, where it has a UI as on a terminal. It starts at the first prompt.
type piAgent struct {
	*rig
	args     []string
	listTool string
	rpc      *testkit.PiRPC
}

// newPi returns a pi that has no extension yet.
func newPi(t *testing.T) *piAgent {
	p := &piAgent{rig: newRig(t, piDialect{}), listTool: "tasks", args: []string{"-a"}}
	p.Env = append(p.Env, "PI_OFFLINE=1")
	p.writeHome(".pi/agent/models.json", toJSON(object{"providers": object{"scripted": object{
		"baseUrl": p.model.url + "/v1", "api": "openai-completions", "apiKey": madeUpKey, "models": []object{{"id": "model"}},
	}}}))
	p.writeHome(".pi/agent/settings.json", toJSON(object{"defaultProvider": "scripted", "defaultModel": "model", "compaction": object{"keepRecentTokens": 1}}))
	return p
}

func (p *piAgent) cli(args ...string) *exec.Cmd {
	return p.command(testkit.Node(p.t), append([]string{testkit.NodeModule(p.t, "@earendil-works/pi-coding-agent/dist/bundle/cli.js")}, args...)...)
}

// print runs "pi -p" in a new session.
func (p *piAgent) print(prompt string, script ...step) turn {
	p.t.Helper()
	return p.play(p.cli(append(p.args, "-p", prompt)...), script...)
}

func (p *piAgent) running() *testkit.PiRPC {
	if p.rpc == nil {
		p.rpc = testkit.StartPiRPC(p.t, p.cli(append(p.args, "--mode", "rpc")...))
	}
	return p.rpc
}

func (p *piAgent) prompt(text string, script ...step) turn {
	p.model.expect(mainLane, script...)
	p.running().Prompt(text)
	return turn{exchange: p.model.finish()}
}

func (p *piAgent) compact(summary, text string, script ...step) turn {
	p.model.expect(summaryLane, say(summary), say("The turn so far.")) // pi sums up a turn that it splits on its own
	p.running().Ask("compact")
	return p.prompt(text, script...)
}

func (p *piAgent) writeList(tasks ...string) (script []step) {
	for _, subject := range tasks {
		script = append(script, use(p.listTool, object{"action": "create", "subject": subject}))
	}
	return script
}

func (p *piAgent) completeFirst(...string) []step {
	return []step{use(p.listTool, object{"action": "update", "id": 1, "status": "completed"})}
}

func (p *piAgent) shell(command string) step { return use("bash", object{"command": command}) }

func (p *piAgent) approve(plan string, script ...step) turn {
	p.args = append(p.args, "--plan", "-e", testkit.NodeModule(p.t, "@earendil-works/pi-coding-agent/examples/extensions/plan-mode/index.ts"))
	p.model.expect(mainLane, append([]step{say(plan), say("Waiting.")}, script...)...) // plan-mode first sends the steps as a message
	rpc := p.running()
	rpc.Ask("prompt", "message", "Make a plan")
	dialog := rpc.Await("method", "select", 0)
	rpc.Send("extension_ui_response", "id", dialog.Get("id").Str, "value", dialog.Get("options.0").Str)
	rpc.Await("type", "agent_settled", 0)
	return turn{exchange: p.model.finish()}
}

func (p *piAgent) callMCP(args object) []step {
	p.write(".pi/mcp.json", toJSON(object{"mcpServers": object{"todosync": object{"command": "todosync", "args": []string{"mcp"}, "exposure": "direct"}}}))
	return []step{use("mcp__todosync__todo", args)}
}
