package live_test

import (
	"bufio"
	"fmt"
	"net/http"
	"os/exec"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/testkit"
)

func init() {
	starters["Claude Code"] = func(t *testing.T, flags ...string) (*rig, agent) {
		c := newClaude(t)
		c.Run("todosync", append([]string{"hook", "install", "claude"}, flags...)...)
		return c.rig, c
	}
}

// anthropic is the Messages API.
type anthropic struct{}

func (anthropic) laneOf(req request) lane {
	switch last := req.body.Get(`messages.#(role=="user")#|@reverse|0`).Raw; {
	case strings.Contains(last, "<summary>") && strings.Contains(last, "Do NOT call any tools"):
		return summaryLane
	case len(req.body.Get("tools").Array()) == 0 || strings.HasSuffix(req.path, "count_tokens"):
		return sideLane
	case req.header.Get("x-claude-code-agent-id") != "":
		return childLane
	}
	return mainLane
}

func (anthropic) answer(w http.ResponseWriter, req request, r reply) {
	send := func(name string, data object) {
		data["type"] = name
		sendEvent(w, name, data)
	}
	usage, index, reason := object{"input_tokens": 100, "output_tokens": 10}, 0, "end_turn"
	block := func(start, delta object) {
		send("content_block_start", object{"index": index, "content_block": start})
		send("content_block_delta", object{"index": index, "delta": delta})
		send("content_block_stop", object{"index": index})
		index++
	}
	send("message_start", object{"message": object{
		"id": newID("msg_"), "type": "message", "role": "assistant", "model": req.body.Get("model").Str, "content": []any{}, "usage": usage,
	}})
	if r.text != "" {
		block(object{"type": "text", "text": ""}, object{"type": "text_delta", "text": r.text})
	}
	for _, c := range r.calls {
		reason = "tool_use"
		block(object{"type": "tool_use", "id": newID("toolu_"), "name": c.tool, "input": object{}}, object{"type": "input_json_delta", "partial_json": toJSON(c.args)})
	}
	send("message_delta", object{"delta": object{"stop_reason": reason}, "usage": usage})
	send("message_stop", object{})
}

// A claude is the real Claude Code, with its task tools on and no hook yet.
type claude struct {
	*rig
	program string
	// args are further flags, and dir is where it starts.
	args []string
	dir  string
	// hasSession makes the next prompt continue the last session.
	hasSession bool
}

func newClaude(t *testing.T) *claude {
	t.Helper()
	arch := strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	c := &claude{program: testkit.AgentModule(t, "@anthropic-ai/claude-code-linux-"+arch+"/claude"), rig: newRig(t, anthropic{})}
	c.dir = c.Dir
	c.Env = append(c.Env, "ANTHROPIC_BASE_URL="+c.model.url, "ANTHROPIC_API_KEY="+madeUpKey, "CLAUDE_CODE_ENABLE_TODO_TOOLS=1",
		"CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1", "DISABLE_TELEMETRY=1", "DISABLE_AUTOUPDATER=1", "DISABLE_ERROR_REPORTING=1",
		"CLAUDE_CODE_DISABLE_OFFICIAL_MARKETPLACE_AUTOINSTALL=1")
	c.writeHome(".claude.json", toJSON(object{
		"hasCompletedOnboarding": true, "theme": "dark", "customApiKeyResponses": object{"approved": []string{madeUpKey[len(madeUpKey)-20:]}},
		"projects": object{c.Dir: object{"hasTrustDialogAccepted": true}},
	}))
	return c
}

func (c *claude) headless(mode string, args ...string) *exec.Cmd {
	all := append([]string{"--allowedTools", "Bash,Write,Agent,EnterWorktree,ExitWorktree,mcp__todosync__todo,mcp__plugin_todosync_todosync__todo"}, c.args...)
	if c.hasSession {
		all = append(all, "-c")
	}
	c.hasSession = true
	cmd := c.command(c.program, append(append(all, "--permission-mode", mode, "-p"), args...)...)
	cmd.Dir = c.dir
	return cmd
}

func (c *claude) prompt(text string, script ...step) turn {
	c.t.Helper()
	return c.play(c.headless("manual", text), script...)
}

func (c *claude) compact(summary, text string, script ...step) turn {
	c.t.Helper()
	c.model.expect(summaryLane, say("<summary>"+summary+"</summary>"))
	c.prompt("/compact")
	return c.prompt(text, script...)
}

// loadTools is needed before the first call of a tool that Claude Code defers.
func loadTools(names string) step {
	return use("ToolSearch", object{"query": "select:" + names, "max_results": 5})
}

func (c *claude) writeList(tasks ...string) []step {
	script := []step{loadTools("TaskCreate,TaskUpdate")}
	for _, task := range tasks {
		script = append(script, use("TaskCreate", object{"subject": task, "description": "To do."}))
	}
	return script
}

func completeTask(id int) step {
	return use("TaskUpdate", object{"taskId": fmt.Sprint(id), "status": "completed"})
}

func (c *claude) completeFirst(...string) []step { return []step{completeTask(1)} }

func (c *claude) shell(command string) step { return use("Bash", object{"command": command}) }

func (c *claude) callMCP(args object) []step {
	c.write(".mcp.json", `{"mcpServers": {"todosync": {"command": "todosync", "args": ["mcp"]}}}`)
	c.write(".claude/settings.local.json", `{"enableAllProjectMcpServers": true}`)
	return []step{loadTools("mcp__todosync__todo"), use("mcp__todosync__todo", args)}
}

// approve answers the permission request of ExitPlanMode, which plain -p does not offer.
func (c *claude) approve(plan string, script ...step) turn {
	c.t.Helper()
	writePlan := func(req request) reply {
		path := regexp.MustCompile(`/\S+/plans/[\w-]+\.md`).FindString(req.text())
		return use("Write", object{"file_path": path, "content": plan})(req)
	}
	c.model.expect(mainLane, append([]step{writePlan, loadTools("ExitPlanMode"), use("ExitPlanMode", object{})}, script...)...)
	cmd := c.headless("plan", "--input-format", "stream-json", "--output-format", "stream-json", "--verbose", "--permission-prompt-tool", "stdio")
	var stdout, stderr strings.Builder
	cmd.Stderr = &stderr
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		c.t.Fatal(err)
	}
	fmt.Fprintln(in, toJSON(object{"type": "user", "message": object{"role": "user", "content": "Plan a cache"}}))
	lines := bufio.NewScanner(out)
	for lines.Buffer(nil, 1<<24); lines.Scan(); {
		fmt.Fprintln(&stdout, lines.Text())
		switch line := gjson.Parse(lines.Text()); line.Get("type").Str {
		case "control_request":
			fmt.Fprintln(in, toJSON(object{"type": "control_response", "response": object{
				"subtype": "success", "request_id": line.Get("request_id").Str,
				"response": object{"behavior": "allow", "updatedInput": line.Get("request.input").Value()},
			}}))
		case "result":
			_ = in.Close()
		}
	}
	if err := cmd.Wait(); err != nil {
		c.t.Fatalf("%v\n%s%s", err, &stdout, &stderr)
	}
	return turn{c.model.finish(), stdout.String(), stderr.String()}
}
