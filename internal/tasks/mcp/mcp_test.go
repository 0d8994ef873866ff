package mcp_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

// steps are calls, each with the text of its result and the statuses in its snapshot.
var steps = []struct{ call, text, statuses string }{
	{`{"action":"create","tasks":[{"subject":"Draft"},{"subject":"Ship ✓"}]}`, "Created:\n- #1 Draft (pending)\n- #2 Ship ✓ (pending)", `["pending","pending"]`},
	{`{"action":"update","id":1,"status":"completed","wait_for_previous":true}`, "Updated:", `["completed","pending"]`},
	{`{"action":"update","id":1,"status":"pending"}`, "Error: task #1 is completed", `["completed","pending"]`},
	{`{"action":"get","id":"one"}`, `Error: the arguments are wrong: "id" takes a whole number`, ``},
	{`{"action":"list","wait_for":true}`, `Error: the arguments are wrong: unknown field "wait_for"`, ``},
	{`{"action":"list"}`, "- #1 Draft (completed)", `["completed","pending"]`},
}

// checkStep looks for the whole list under the key listAt.
func checkStep(t *testing.T, i int, result gjson.Result, listAt string) {
	t.Helper()
	step := steps[i]
	if !strings.HasPrefix(result.Get("content.0.text").Str, step.text) || result.Get(listAt+".tasks.#.status").Raw != step.statuses ||
		result.Get("isError").Bool() != strings.HasPrefix(step.text, "Error") || strings.Count(result.Raw, `"nextId"`) > 1 {
		t.Errorf("%s gave %s", step.call, result.Raw)
	}
}

func TestGoClient(t *testing.T) {
	for client, listAt := range map[string]string{"test": "structuredContent", "claude-code": "_meta.todosync/result", "codex-mcp-client": "_meta.todosync/result"} {
		t.Run(client, func(t *testing.T) {
			p := testkit.NewProject(t)
			transport := &sdk.CommandTransport{Command: p.Command("todosync", "mcp", "--list", "release")}
			session, err := sdk.NewClient(&sdk.Implementation{Name: client}, nil).Connect(t.Context(), transport, nil)
			if err != nil {
				t.Fatal(err)
			}
			for i, step := range steps {
				result, err := session.CallTool(t.Context(), &sdk.CallToolParams{Name: "todo", Arguments: json.RawMessage(step.call)})
				if err != nil {
					t.Fatal(err)
				}
				encoded, _ := json.Marshal(result)
				checkStep(t, i, gjson.ParseBytes(encoded), listAt)
				p.Run("todosync", "init") // a provider appears after the first call
			}
			if err := session.Close(); err != nil {
				t.Error(err)
			}
			if todos, _ := filepath.Glob(p.Path(".pi/todos/*.md")); len(todos) != 2 || !strings.Contains(p.Run("todosync", "status"), "list release  1/2") {
				t.Errorf("the todos are %v", todos)
			}
		})
	}
}

// The tool says that it is not destructive, so even a clear must leave each task's words in its todo.
func TestTheAnnotationsAreTrue(t *testing.T) {
	p := testkit.NewProject(t)
	p.Run("todosync", "init")
	cmd := p.Command("todosync", "mcp")
	cmd.Stdin = strings.NewReader(opening + `{"jsonrpc":"2.0","id":1,"method":"tools/list"}
{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"todo","arguments":{"action":"create","subject":"Draft","description":"In ink"}}}
{"jsonrpc":"2.0","id":3,"method":"tools/call","params":{"name":"todo","arguments":{"action":"clear"}}}`)
	out, err := cmd.Output()
	hints := gjson.GetBytes(out, "..1.result.tools.0.annotations.[readOnlyHint,destructiveHint,openWorldHint]").Raw
	if err != nil || hints != "[false,false,false]" || gjson.GetBytes(out, "..3.result.structuredContent.op.count").Int() != 1 {
		t.Fatalf("%v: %s", err, out)
	}
	if todos, _ := filepath.Glob(p.Path(".pi/todos/*.md")); len(todos) != 1 || !strings.Contains(testkit.Read(t, todos[0]), "In ink") {
		t.Errorf("the task's description is not in the todos %v", todos)
	}
}

func TestTypeScriptClient(t *testing.T) {
	node, modules := testkit.Node(t), filepath.Dir(testkit.NodeModule(t, "@modelcontextprotocol"))
	p := testkit.NewProject(t)
	testkit.Write(t, p.Path("client.mts"), testkit.Read(t, filepath.Join(testkit.Root(), "testdata/pi/mcp-client.ts")))
	if err := os.Symlink(modules, p.Path("node_modules")); err != nil {
		t.Fatal(err)
	}
	var calls []string
	for _, step := range steps {
		calls = append(calls, step.call)
	}
	out := gjson.Parse(p.Run(node, "client.mts", testkit.Binary(t), "["+strings.Join(calls, ",")+"]"))
	if got := out.Get("[server,tools.#.name,tools.0.inputSchema.required]").Raw; got != `["todosync",["todo"],["action"]]` {
		t.Errorf("got %s", got)
	}
	for i := range steps {
		checkStep(t, i, out.Get(fmt.Sprint("results.", i)), "structuredContent")
	}
}

const opening = `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"t","version":"1"}}}
{"jsonrpc":"2.0","method":"notifications/initialized"}
`

func TestPipedCallsAreAnsweredInOrderPastBrokenLines(t *testing.T) {
	const calls = 30
	input := "\uFEFF" + opening + "not json\r\n\n{}\n" + `{"jsonrpc":"2.0","id":"x","method":"no/such"}`
	for i := 1; i <= calls; i++ {
		input += fmt.Sprintf("\r\n"+`{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"todo","arguments":{"action":"create","subject":"a"}}}`, i)
	}
	cmd := testkit.NewProject(t).Command("todosync", "mcp")
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.Output()
	if err != nil {
		t.Fatal(err)
	}
	created, codes := 0, ""
	for line := range strings.Lines(string(out)) {
		codes += gjson.Get(line, "error.code").Raw
		if id := gjson.Get(line, "result.structuredContent.op.taskId"); id.Exists() && id.Int() == gjson.Get(line, "id").Int() {
			created++
		}
	}
	if created != calls || codes != "-32700-32600-32601" {
		t.Errorf("%d of %d calls were answered in order, with the errors %s", created, calls, codes)
	}
}

func TestSignalEndsTheServer(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no SIGTERM")
	}
	cmd := testkit.NewProject(t).Command("todosync", "mcp")
	in, _ := cmd.StdinPipe()
	out, _ := cmd.StdoutPipe()
	if err := cmd.Start(); err != nil {
		t.Fatal(err)
	}
	fmt.Fprint(in, opening)
	bufio.NewScanner(out).Scan()
	_ = cmd.Process.Signal(syscall.SIGTERM)
	if err := cmd.Wait(); err != nil {
		t.Error(err)
	}
}
