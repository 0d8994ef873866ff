package live_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/testkit"
)

func init() {
	starters["Codex"] = func(t *testing.T, flags ...string) (*rig, agent) {
		c := startCodex(t, "", flags...)
		return c.rig, c
	}
}

// codexWithoutScripts is the one model that calls tools directly. The others write a script.
const codexWithoutScripts = "gpt-5.5"

// fillsCodexsContext is a reply after which Codex compacts by itself.
const fillsCodexsContext = "That was a lot to read."

// codexAtWork is in the status that Codex reports to its terminal. The spinner's word will not
// do: Codex draws only the cells that change, as from "Booting" to "Working".
const codexAtWork = "state=working"

// codexDialect is OpenAI's Responses API.
type codexDialect struct{}

func (codexDialect) laneOf(req request) lane {
	switch {
	case strings.Contains(req.body.Get("input|@reverse|0").Raw, "CONTEXT CHECKPOINT"):
		return summaryLane
	case req.header.Get("x-openai-subagent") != "":
		return childLane
	case req.body.Get("text.format").Exists(), !req.body.Get("tools.0").Exists() && !req.body.Get(`input.#(type=="additional_tools")`).Exists():
		return sideLane
	}
	return mainLane
}

func (codexDialect) answer(w http.ResponseWriter, _ request, r reply) {
	send := func(kind, key string, value object) { sendEvent(w, kind, object{"type": kind, key: value}) }
	id := newID("resp_")
	send("response.created", "response", object{"id": id})
	if r.text != "" {
		send("response.output_item.done", "item", object{"type": "message", "id": newID("msg_"), "role": "assistant", "content": []object{{"type": "output_text", "text": r.text}}})
	}
	for _, c := range r.calls {
		item := object{"type": "function_call", "call_id": newID("call_"), "name": c.tool, "arguments": toJSON(c.args)}
		if script, isScript := c.args.(string); isScript {
			item = object{"type": "custom_tool_call", "call_id": newID("call_"), "name": c.tool, "input": script}
		}
		if c.namespace != "" {
			item["namespace"] = c.namespace
		}
		send("response.output_item.done", "item", item)
	}
	tokens := 100
	if r.text == fillsCodexsContext {
		tokens = 250_000
	}
	send("response.completed", "response", object{"id": id, "usage": object{"input_tokens": tokens, "output_tokens": 0, "total_tokens": tokens}})
}

// A codex drives the app server, which Codex's terminal and its editor extension are clients of.
type codex struct {
	*rig
	program, modelName string

	toServer   io.Writer
	fromServer *json.Decoder
	stopServer func()
	thread     string
	// turns are the ids of the thread's turns, and notices what hooks have told the user in this one.
	turns   []string
	notices string
}

// startCodex takes "" for the default model.
func startCodex(t *testing.T, modelName string, flags ...string) *codex {
	c := &codex{rig: newRig(t, codexDialect{}), program: testkit.AgentModule(t, "@openai/codex/bin/codex.js"), modelName: modelName}
	c.Env = append(c.Env, "MADE_UP_KEY="+madeUpKey)
	if modelName != "" {
		c.configure("model = %q", modelName)
	}
	// The scratch home is in the temp directory, which the sandbox would leave writable.
	c.configure(`model_provider = "scripted"
check_for_update_on_startup = false
web_search = "disabled"
approval_policy = "never"
sandbox_mode = "workspace-write"
sandbox_workspace_write = {exclude_slash_tmp = true}
tools.update_plan.enabled = true
analytics.enabled = false
feedback.enabled = false
otel.metrics_exporter = "none"
[features]
plugins = false
remote_plugin = false
apps = false
daemon_auto_start = false
daemon_updates = false
in_app_updates = false
api_key_model_discovery = false
[model_providers.scripted]
name = "scripted"
base_url = "%s/v1"
env_key = "MADE_UP_KEY"
wire_api = "responses"
request_max_retries = 0
stream_max_retries = 0
[projects.%q]
trust_level = "trusted"`, c.model.url, c.Dir)
	c.Run("todosync", append([]string{"hook", "install", "codex"}, flags...)...)
	return c
}

// configure adds to the user's settings.
func (c *codex) configure(format string, args ...any) {
	const name = ".codex/config.toml"
	before, _ := os.ReadFile(filepath.Join(c.Home, name))
	c.writeHome(name, string(before)+fmt.Sprintf(format, args...)+"\n")
}

// serve starts the server, and trusts the project's hooks as the user does in /hooks.
func (c *codex) serve() {
	cmd := c.command(c.program, "app-server")
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		c.t.Fatal(err)
	}
	c.toServer, c.fromServer, c.stopServer = in, json.NewDecoder(out), func() { endWith(cmd, in) }
	c.t.Cleanup(c.stopServer)
	c.ask("initialize", object{"clientInfo": object{"name": "test", "version": "1"}, "capabilities": object{"experimentalApi": true}})
	trusted := object{}
	for _, hook := range c.ask("hooks/list", object{"cwds": []string{c.Dir}}).Get("data.0.hooks").Array() {
		trusted[hook.Get("key").Str] = object{"trusted_hash": hook.Get("currentHash").Str}
	}
	c.ask("config/value/write", object{"keyPath": "hooks.state", "value": trusted, "mergeStrategy": "upsert"})
}

// endWith closes a process's input, and waits for its end.
func endWith(cmd *exec.Cmd, input io.Closer) {
	_ = input.Close()
	_ = cmd.Wait()
}

func (c *codex) ask(method string, params object) gjson.Result {
	c.t.Helper()
	id := newID("")
	fmt.Fprintln(c.toServer, toJSON(object{"id": id, "method": method, "params": params}))
	answer := c.await("id", id)
	if answer.Get("error").Exists() {
		c.t.Fatalf("%s: %s", method, answer.Get("error"))
	}
	return answer.Get("result")
}

// await returns the server's next message that has each value at its path.
func (c *codex) await(pathAndValue ...string) gjson.Result {
	c.t.Helper()
	for {
		var raw json.RawMessage
		if err := c.fromServer.Decode(&raw); err != nil {
			c.t.Fatalf("waiting for %q: %v", pathAndValue, err)
		}
		message, fits := gjson.ParseBytes(raw), true
		if message.Get("method").Str == "hook/completed" {
			c.notices += strings.Trim(message.Get(`params.run.entries.#(kind=="warning")#.text`).Raw, "[]")
		}
		for i := 0; i < len(pathAndValue); i += 2 {
			fits = fits && message.Get(pathAndValue[i]).Str == pathAndValue[i+1]
		}
		if fits {
			return message
		}
	}
}

// run gives the thread a request that begins a turn, and waits for the turn's end.
func (c *codex) run(method string, params object, script ...step) turn {
	c.t.Helper()
	if c.thread == "" {
		c.serve()
		c.thread = c.ask("thread/start", object{"cwd": c.Dir, "historyMode": "paginated"}).Get("thread.id").Str
	}
	c.model.expect(mainLane, script...)
	params["threadId"], c.notices = c.thread, ""
	c.ask(method, params)
	ended := c.await("method", "turn/completed", "params.threadId", c.thread).Get("params.turn")
	if ended.Get("status").Str != "completed" {
		c.t.Fatalf("the turn ended as %s", ended)
	}
	c.turns = append(c.turns, ended.Get("id").Str)
	if c.notices != "" {
		c.t.Errorf("a hook told the user %s", c.notices)
	}
	return turn{exchange: c.model.finish()}
}

func (c *codex) prompt(text string, script ...step) turn {
	c.t.Helper()
	return c.run("turn/start", object{"input": []object{{"type": "text", "text": text}}}, script...)
}

func (c *codex) compact(summary, text string, script ...step) turn {
	c.model.expect(summaryLane, say(summary))
	c.run("thread/compact/start", object{})
	return c.prompt(text, script...)
}

// use calls a tool in the way that the model is offered it.
func (c *codex) use(namespace, tool string, args object) step {
	if c.modelName == codexWithoutScripts {
		return func(request) reply { return reply{calls: []call{{tool: tool, namespace: namespace, args: args}}} }
	}
	if namespace != "" {
		tool = namespace + "__" + tool
	}
	return use("exec", fmt.Sprintf("text(await tools.%s(%s))", tool, toJSON(args)))
}

func (c *codex) setList(completed int, tasks []string) []step {
	var plan []object
	for i, task := range tasks {
		plan = append(plan, object{"step": task, "status": map[bool]string{true: "completed", false: "pending"}[i < completed]})
	}
	return []step{c.use("", "update_plan", object{"plan": plan})}
}

func (c *codex) writeList(tasks ...string) []step     { return c.setList(0, tasks) }
func (c *codex) completeFirst(tasks ...string) []step { return c.setList(1, tasks) }

func (c *codex) shell(command string) step {
	return c.use("", "exec_command", object{"cmd": command, "login": false})
}

func (c *codex) callMCP(args object) []step {
	c.configure("[mcp_servers.todosync]\ncommand = \"todosync\"\nargs = [\"mcp\"]\nrequired = true")
	return []step{c.use("mcp__todosync", "todo", args)}
}

func (c *codex) approve(plan string, script ...step) turn {
	return c.answerProposal(plan, "1", script...)
}

// answerProposal makes a numbered choice in the dialog that follows a proposed plan. It uses the
// terminal, because it is that client, and not the server, that words an approval.
func (c *codex) answerProposal(plan, choice string, script ...step) turn {
	c.serve()
	c.stopServer()
	screen := c.openConsole(c.command(c.program, "--no-daemon"))
	screen.await("default · " + c.Dir) // the model's line shows once the thread has started
	screen.submit("/plan", "Plan mode")
	c.model.expect(mainLane, say("Here it is.\n\n<proposed_plan>\n"+plan+"</proposed_plan>"))
	last := len(script) - 1
	c.model.expect(mainLane, script[:last]...)
	c.model.expect(mainLane, func(req request) reply { return reply{text: script[last](req).text + "\n\nThat is all."} })
	screen.beginTurn(screen.typeLine("Make a plan"), codexAtWork)
	screen.await("Implement this plan?")
	screen.beginTurn(choice, codexAtWork)
	screen.await("That is all.")
	screen.await("Worked for") // it is drawn after the turn's hook
	return turn{exchange: c.model.finish()}
}
