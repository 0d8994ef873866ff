package live_test

import (
	"bufio"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/testkit"
)

func init() {
	starters["OpenCode"] = func(t *testing.T, flags ...string) (*rig, agent) {
		o := newOpenCode(t, flags...)
		return o.rig, o
	}
}

// chatCompletions is OpenAI's Chat Completions API, as OpenCode uses it.
type chatCompletions struct{}

// longContext in a reply's text makes the model claim a context that is full.
const longContext = "That was a lot to read."

func (chatCompletions) laneOf(req request) lane {
	hasTools := req.body.Get("tools.0").Exists()
	switch {
	case hasTools && req.header.Get("x-parent-session-id") != "":
		return childLane
	case hasTools:
		return mainLane
	case strings.Contains(req.body.Get("messages.0.content").Str, "title generator"):
		return sideLane
	}
	return summaryLane
}

func (chatCompletions) answer(w http.ResponseWriter, _ request, r reply) {
	delta, reason, tokens := object{"role": "assistant", "content": r.text}, "stop", 100
	var calls []object
	for i, c := range r.calls {
		calls = append(calls, object{"index": i, "id": newID("call_"), "type": "function", "function": object{"name": c.tool, "arguments": toJSON(c.args)}})
		delta["tool_calls"], reason = calls, "tool_calls"
	}
	if strings.Contains(r.text, longContext) {
		tokens = 99_000
	}
	sendEvent(w, "", object{"choices": []object{{"index": 0, "delta": delta}}})
	sendEvent(w, "", object{
		"choices": []object{{"index": 0, "delta": object{}, "finish_reason": reason}},
		"usage":   object{"prompt_tokens": tokens, "completion_tokens": 10, "total_tokens": tokens + 10},
	})
	fmt.Fprint(w, "data: [DONE]\n\n")
}

// An openCode is the real OpenCode with todosync's plugin. Most tests drive the
// server that its terminal UI also uses, since "opencode run" cannot approve or compact.
type openCode struct {
	*rig
	program  string
	settings object
	// url is empty until the server has started, and session until the first prompt.
	url, session string
}

func newOpenCode(t *testing.T, flags ...string) *openCode {
	t.Helper()
	arch := strings.Replace(runtime.GOARCH, "amd64", "x64", 1)
	o := &openCode{program: testkit.AgentModule(t, "opencode-linux-"+arch+"/bin/opencode"), rig: newRig(t, chatCompletions{})}
	for _, name := range []string{"AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "SHARE", "CLAUDE_CODE"} {
		o.Env = append(o.Env, "OPENCODE_DISABLE_"+name+"=1")
	}
	o.Env = append(o.Env, "OPENCODE_EXPERIMENTAL_PLAN_MODE=1", "npm_config_offline=true")
	o.settings = object{
		"enabled_providers": []string{"scripted"}, "model": "scripted/m", "small_model": "scripted/m",
		"provider": object{"scripted": object{
			"npm": "@ai-sdk/openai-compatible", "options": object{"baseURL": o.model.url + "/v1", "apiKey": madeUpKey},
			"models": object{"m": object{"tool_call": true, "limit": object{"context": 100_000, "output": 4000}}},
		}},
	}
	o.write("opencode.json", toJSON(o.settings))
	o.Run("todosync", append([]string{"hook", "install", "opencode"}, flags...)...)
	return o
}

func (o *openCode) serve() {
	o.t.Helper()
	cmd := o.command(o.program, "serve", "--hostname", "127.0.0.1", "--port", "0")
	cmd.Stderr = os.Stderr
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		o.t.Fatal(err)
	}
	o.t.Cleanup(func() {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
	})
	for lines := bufio.NewScanner(out); o.url == "" && lines.Scan(); {
		o.url = regexp.MustCompile(`http://127\.0\.0\.1:\d+`).FindString(lines.Text())
	}
	if o.url == "" {
		o.t.Fatal("OpenCode's server did not start")
	}
}

// send makes one request of the server, once that has started. It may be called from a step.
func (o *openCode) send(method, path string, body object) gjson.Result {
	o.t.Helper()
	req, _ := http.NewRequestWithContext(o.t.Context(), method, o.url+path, nil)
	if body != nil {
		req, _ = http.NewRequestWithContext(o.t.Context(), method, o.url+path, strings.NewReader(toJSON(body)))
		req.Header.Set("Content-Type", "application/json")
	}
	response, err := http.DefaultClient.Do(req)
	if err != nil {
		o.t.Errorf("%s: %v", path, err)
		return gjson.Result{}
	}
	defer func() { _ = response.Body.Close() }()
	data, _ := io.ReadAll(response.Body)
	if response.StatusCode >= 300 {
		o.t.Errorf("%s: %s: %s", path, response.Status, data)
	}
	return gjson.ParseBytes(data)
}

// post acts on the session, which it begins if need be.
func (o *openCode) post(action string, body object) gjson.Result {
	o.t.Helper()
	if o.url == "" {
		o.serve()
	}
	if o.session == "" {
		o.session = o.send(http.MethodPost, "/session", object{}).Get("id").Str
	}
	return o.send(http.MethodPost, "/session/"+o.session+"/"+action, body)
}

// message returns when the model has finished. The plugin may still be at work until the next message, or settle.
func (o *openCode) message(agent, text string, script ...step) turn {
	o.t.Helper()
	o.model.expect(mainLane, script...)
	last := o.post("message", object{"agent": agent, "parts": []object{{"type": "text", "text": text}}})
	return turn{exchange: o.model.finish(), stdout: last.Raw}
}

// settle closes the project as an exit does, which waits for the plugin.
func (o *openCode) settle() {
	o.t.Helper()
	o.send(http.MethodPost, "/global/dispose", object{})
}

func (o *openCode) prompt(text string, script ...step) turn {
	o.t.Helper()
	defer o.settle()
	return o.message("build", text, script...)
}

func (o *openCode) compact(summary, text string, script ...step) turn {
	o.t.Helper()
	o.model.expect(summaryLane, say(summary))
	o.post("summarize", object{"providerID": "scripted", "modelID": "m"})
	return o.prompt(text, script...)
}

func todoWrite(completed int, tasks ...string) step {
	todos := make([]object, len(tasks))
	for i, task := range tasks {
		todos[i] = object{"content": task, "status": "pending", "priority": "medium"}
		if i < completed {
			todos[i]["status"] = "completed"
		}
	}
	return use("todowrite", object{"todos": todos})
}

func (o *openCode) writeList(tasks ...string) []step     { return []step{todoWrite(0, tasks...)} }
func (o *openCode) completeFirst(tasks ...string) []step { return []step{todoWrite(1, tasks...)} }

func (o *openCode) shell(command string) step {
	return use("bash", object{"command": command, "description": "Run it"})
}

func (o *openCode) callMCP(args object) []step {
	o.settings["mcp"] = object{"todosync": object{"type": "local", "command": []string{"todosync", "mcp"}}}
	o.write("opencode.json", toJSON(o.settings))
	return []step{use("todosync_todo", args)}
}

func (o *openCode) approve(plan string, script ...step) turn {
	o.t.Helper()
	writePlan := func(req request) reply {
		path := regexp.MustCompile(`/\S+/\.opencode/plans/[\w-]+\.md`).FindString(req.text())
		return use("write", object{"filePath": path, "content": plan})(req)
	}
	leave := after(func(request) { go o.answerYes() }, use("plan_exit", object{}))
	defer o.settle()
	return o.message("plan", "Plan a cache", append([]step{writePlan, leave}, script...)...)
}

// answerYes answers the next question that OpenCode puts to the user.
func (o *openCode) answerYes() {
	for ; !o.t.Failed(); time.Sleep(20 * time.Millisecond) {
		if id := o.send(http.MethodGet, "/question", nil).Get("0.id").Str; id != "" {
			o.send(http.MethodPost, "/question/"+id+"/reply", object{"answers": [][]string{{"Yes"}}})
			return
		}
	}
}
