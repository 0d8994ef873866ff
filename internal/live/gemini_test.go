package live_test

import (
	"crypto/rand"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
)

func init() {
	starters["Gemini CLI"] = func(t *testing.T, flags ...string) (*rig, agent) {
		g := startGemini(t, flags...)
		return g.rig, g
	}
}

// geminiDialect is Google's generateContent API.
type geminiDialect struct{}

func (geminiDialect) laneOf(req request) lane {
	tools := req.body.Get("tools.#.functionDeclarations.#.name").Raw
	switch {
	case strings.Contains(tools, `"complete_task"`):
		return childLane
	case strings.Contains(tools, `"`):
		return mainLane
	case strings.Contains(req.body.Get("systemInstruction").Raw, "state_snapshot"):
		return summaryLane
	}
	return sideLane
}

func (geminiDialect) answer(w http.ResponseWriter, req request, r reply) {
	var parts []object
	if r.text != "" {
		parts = append(parts, object{"text": r.text})
	}
	for _, c := range r.calls {
		parts = append(parts, object{"functionCall": object{"name": c.tool, "args": c.args}})
	}
	tokens := len(req.body.Raw) / 4
	if len(r.text) > rambleWords {
		tokens = 600_000 // past half of the context, at which the next request is preceded by a compression
	}
	body := object{
		"candidates":    []object{{"content": object{"role": "model", "parts": parts}, "finishReason": "STOP"}},
		"usageMetadata": object{"promptTokenCount": tokens}, "totalTokens": tokens,
	}
	if strings.HasSuffix(req.path, ":streamGenerateContent") {
		sendEvent(w, "", body)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.WriteString(w, toJSON(body))
}

// A gemini runs Gemini CLI once for each prompt, and resumes the session.
type gemini struct {
	*rig
	program  string
	settings object
	// resume holds the arguments that go on with the session, once there is one.
	resume []string
}

func startGemini(t *testing.T, flags ...string) *gemini {
	g := &gemini{rig: newRig(t, geminiDialect{}), program: testkit.AgentModule(t, "@google/gemini-cli/bundle/gemini.js"), settings: object{
		"security": object{"auth": object{"selectedType": "gemini-api-key"}},
		"privacy":  object{"usageStatisticsEnabled": false}, "telemetry": object{"enabled": false},
		"general": object{"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
	}}
	g.Env = append(g.Env, "GEMINI_API_KEY="+madeUpKey, "GOOGLE_GEMINI_BASE_URL="+g.model.url, "GEMINI_CLI_NO_RELAUNCH=true")
	g.writeHome(".gemini/trustedFolders.json", toJSON(object{g.Dir: "TRUST_FOLDER"}))
	g.Run("todosync", append([]string{"hook", "install", "gemini"}, flags...)...)
	return g
}

// arguments writes the settings, and returns the arguments of the session's next run.
func (g *gemini) arguments(mode string) []string {
	g.writeHome(".gemini/settings.json", toJSON(g.settings))
	args := append([]string{"-m", "gemini-2.5-pro", "--approval-mode", mode}, g.resume...)
	g.resume = []string{"-r", "latest"}
	return args
}

func (g *gemini) promptIn(mode, text string, script ...step) turn {
	g.t.Helper()
	played := g.play(g.command(g.program, append(g.arguments(mode), "-p", text)...), script...)
	g.wantNoText("what the user is shown", played.stderr, "todosync: ")
	return played
}

func (g *gemini) prompt(text string, script ...step) turn {
	g.t.Helper()
	return g.promptIn("yolo", text, script...)
}

// expectCompression scripts a summary, which Gemini CLI asks for and then has checked.
func (g *gemini) expectCompression(summary string) {
	snapshot := say("<state_snapshot>" + summary + "</state_snapshot>")
	g.model.expect(summaryLane, snapshot, snapshot)
}

const rambleWords = 400

// ramble is a long text. One that repeats itself would be taken for a loop.
func ramble() string {
	var words []string
	for range rambleWords {
		words = append(words, rand.Text())
	}
	return strings.Join(words, " ")
}

// compact uses a new session in one process, since a resume brings a briefing by itself. The compression
// comes after the prompt's hook, so the briefing comes with the next command's result.
func (g *gemini) compact(summary, text string, script ...step) turn {
	g.resume = nil
	screen := g.open("yolo")
	g.promptOn(screen, "Say more", say(ramble()))
	g.expectCompression(summary)
	g.promptOn(screen, text, append([]step{g.shell("true")}, script...)...)
	return turn{exchange: g.model.finish()}
}

// open starts Gemini CLI in a terminal, whose title says whether it is at work.
func (g *gemini) open(mode string) *console {
	screen := g.openConsole(g.command(g.program, g.arguments(mode)...))
	screen.await("Type your message")
	return screen
}

func (g *gemini) promptOn(screen *console, text string, script ...step) {
	g.t.Helper()
	g.model.expect(mainLane, script...)
	screen.beginTurn(screen.typeLine(text), "Working…")
	screen.await("Ready (")
}

func geminiTodos(completed int, tasks ...string) step {
	var todos []object
	for i, task := range tasks {
		todos = append(todos, object{"description": task, "status": map[bool]string{true: "completed", false: "pending"}[i < completed]})
	}
	return use("write_todos", object{"todos": todos})
}

func (g *gemini) writeList(tasks ...string) []step     { return []step{geminiTodos(0, tasks...)} }
func (g *gemini) completeFirst(tasks ...string) []step { return []step{geminiTodos(1, tasks...)} }

func (g *gemini) shell(command string) step {
	return use("run_shell_command", object{"command": command})
}

func geminiProposes(plan string) []step {
	return []step{use("write_file", object{"file_path": "cache.md", "content": plan}), use("exit_plan_mode", object{"plan_filename": "cache.md"})}
}

// approve needs no dialog: without a terminal, Gemini CLI approves every plan.
func (g *gemini) approve(plan string, script ...step) turn {
	return g.promptIn("plan", "Make a plan", append(geminiProposes(plan), script...)...)
}

func (g *gemini) callMCP(args object) []step {
	g.settings["mcpServers"] = object{"todosync": object{"command": "todosync", "args": []string{"mcp"}}}
	args["wait_for_previous"] = true // Gemini CLI adds this to every tool, and passes it on
	return []step{use("mcp_todosync_todo", args)}
}
