package bridge_test

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/internal/text"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const threeSteps = "# Cache\n- [ ] Add the cache\n- [ ] Wire it in\n- [ ] Document it\n"

// A project has the extension installed, and a channel root that is its own.
type project struct {
	*testkit.Project
	t   *testing.T
	bin string // first on pi's PATH
	tmp string
}

func newProject(t *testing.T) *project {
	t.Helper()
	p := &project{Project: testkit.NewProject(t), t: t, bin: t.TempDir(), tmp: t.TempDir()}
	p.Env = append(p.Env, "TMPDIR="+p.tmp)
	p.Run("todosync", "hook", "install", "pi")
	return p
}

func (p *project) write(name, content string) { testkit.Write(p.t, p.Path(name), content) }
func (p *project) read(name string) string    { return testkit.Read(p.t, p.Path(name)) }

// program makes a shell script the todosync that pi finds.
func (p *project) program(script string) {
	path := filepath.Join(p.bin, "todosync")
	testkit.Write(p.t, path+".new", "#!/bin/sh\n"+script+"\n")
	if err := cmp.Or(os.Chmod(path+".new", 0o755), os.Rename(path+".new", path)); err != nil {
		p.t.Fatal(err)
	}
}

// calls returns the events for which pi has started todosync.
func (p *project) calls() []string {
	data, _ := os.ReadFile(filepath.Join(p.bin, "calls"))
	return strings.Fields(string(data))
}

// pi returns a pi that finds the installed extension by itself, after the given ones.
func (p *project) pi(extensions ...string) *testkit.Pi {
	p.t.Helper()
	if runtime.GOOS == "windows" {
		p.t.Skip("the rig needs a shell")
	}
	pi := testkit.NewPi(p.t, p.Dir, extensions...)
	p.program(fmt.Sprintf("echo \"$3\" >>%s\nexec %s \"$@\"", text.ShellWord(filepath.Join(p.bin, "calls")), text.ShellWord(testkit.Binary(p.t))))
	pi.Args, pi.Env = []string{"-a"}, []string{"TMPDIR=" + p.tmp, "PATH=" + p.bin + ":" + os.Getenv("PATH")}
	return pi
}

func rigFile(name string) string { return filepath.Join(testkit.Root(), "testdata", "pi", name) }

// todos returns "status title [@assignee]" for each todo, by title.
func (p *project) todos() []string {
	var todos []string
	for _, content := range p.todoFiles() {
		header := gjson.GetMany(content, "title", "status", "assigned_to_session")
		todos = append(todos, strings.TrimSuffix(header[1].Str+" "+header[0].Str+" @"+header[2].Str, " @"))
	}
	title := func(todo string) string { _, rest, _ := strings.Cut(todo, " "); return rest }
	slices.SortFunc(todos, func(a, b string) int { return cmp.Or(cmp.Compare(title(a), title(b)), cmp.Compare(a, b)) })
	return todos
}

func (p *project) todoFiles() map[string]string {
	paths, _ := filepath.Glob(p.Path(".pi/todos/*.md"))
	files := map[string]string{}
	for _, path := range paths {
		files[path] = testkit.Read(p.t, path)
	}
	return files
}

// todoOf returns the file of the one todo whose title has the text.
func (p *project) todoOf(title string) string {
	p.t.Helper()
	var found []string
	for path, content := range p.todoFiles() {
		if strings.Contains(gjson.Get(content, "title").Str, title) {
			found = append(found, path)
		}
	}
	if len(found) != 1 {
		p.t.Fatalf("%d todos are titled %q: %q", len(found), title, p.todos())
	}
	return found[0]
}

func equal(t *testing.T, what string, got []string, want ...string) {
	t.Helper()
	if !slices.Equal(got, want) {
		t.Fatalf("%s:\n got %q\nwant %q", what, got, want)
	}
}

func contains(t *testing.T, what, got, want string) {
	t.Helper()
	if !strings.Contains(got, want) {
		t.Fatalf("%s lacks %q:\n%s", what, want, got)
	}
}

// eventually waits for what pi does by itself while it is idle.
func eventually(t *testing.T, what string, get func() []string, want ...string) {
	t.Helper()
	for end := time.Now().Add(30 * time.Second); !slices.Equal(get(), want) && time.Now().Before(end); {
		time.Sleep(20 * time.Millisecond)
	}
	equal(t, what, get(), want...)
}

// An rpc is a running pi, driven as an editor would.
type rpc struct {
	t       *testing.T
	in      io.Writer
	collect func() *testkit.PiRun

	mu     sync.Mutex
	events []gjson.Result
	sent   int
}

func startRPC(t *testing.T, pi *testkit.Pi, script ...testkit.Response) *rpc {
	t.Helper()
	cmd, collect := pi.Command([]string{"--mode", "rpc"}, script...)
	in, errIn := cmd.StdinPipe()
	out, errOut := cmd.StdoutPipe()
	cmd.Stderr = t.Output()
	if err := cmp.Or(errIn, errOut, cmd.Start()); err != nil {
		t.Fatal(err)
	}
	r, finished := &rpc{t: t, in: in, collect: collect}, make(chan struct{})
	go func() {
		defer close(finished)
		for lines := bufio.NewReader(out); ; {
			line, err := lines.ReadString('\n')
			if err != nil {
				return
			}
			r.mu.Lock()
			r.events = append(r.events, gjson.Parse(line))
			r.mu.Unlock()
		}
	}()
	t.Cleanup(func() {
		_ = in.Close()
		_ = cmd.Wait()
		<-finished
		for _, failure := range r.find("type", "extension_error") {
			t.Errorf("an extension failed: %s", failure.Raw)
		}
	})
	r.ask("get_state")
	return r
}

func (r *rpc) find(key, value string) []gjson.Result {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(r.events), func(e gjson.Result) bool { return e.Get(key).Str != value })
}

// await returns the event after the first skip that have the value.
func (r *rpc) await(key, value string, skip int) gjson.Result {
	r.t.Helper()
	for end := time.Now().Add(time.Minute); len(r.find(key, value)) <= skip; time.Sleep(5 * time.Millisecond) {
		if time.Now().After(end) {
			r.t.Fatalf("pi sent no %s %s", key, value)
		}
	}
	return r.find(key, value)[skip]
}

func (r *rpc) send(kind string, pairs ...string) {
	message := map[string]string{"type": kind}
	for pair := range slices.Chunk(pairs, 2) {
		message[pair[0]] = pair[1]
	}
	if err := json.NewEncoder(r.in).Encode(message); err != nil {
		r.t.Fatal(err)
	}
}

func (r *rpc) ask(kind string, pairs ...string) gjson.Result {
	r.t.Helper()
	r.sent++
	id := fmt.Sprint("request-", r.sent)
	r.send(kind, append(pairs, "id", id)...)
	response := r.await("id", id, 0)
	if !response.Get("success").Bool() {
		r.t.Fatalf("%s: %s", kind, response.Raw)
	}
	return response.Get("data")
}

// prompt returns when a command has run, or when the run has settled.
func (r *rpc) prompt(message string) {
	r.t.Helper()
	settled := len(r.find("type", "agent_settled"))
	if r.ask("prompt", "message", message); !strings.HasPrefix(message, "/") {
		r.await("type", "agent_settled", settled)
	}
}

func (r *rpc) sessionID() string { return r.ask("get_state").Get("sessionId").Str }

// entries returns those of the session file that match a gjson query.
func (r *rpc) entries(query string) []gjson.Result {
	return gjson.Get(testkit.Read(r.t, r.collect().Session), "..#("+query+")#").Array()
}

func (r *rpc) widget() (lines []string) {
	if all := r.find("widgetKey", "todosync"); len(all) > 0 {
		for _, line := range all[len(all)-1].Get("widgetLines").Array() {
			lines = append(lines, line.Str)
		}
	}
	return lines
}

func (r *rpc) notices(prefix string) (messages []string) {
	for _, e := range r.find("method", "notify") {
		if message := e.Get("message").Str; strings.HasPrefix(message, prefix) {
			messages = append(messages, message)
		}
	}
	return messages
}

// requestsWith returns "request:count" for each request, from 1, that has such user messages.
func requestsWith(run *testkit.PiRun, prefix string) (found []string) {
	for i, request := range run.Requests {
		others := func(m testkit.Message) bool { return m.Role != "user" || !strings.HasPrefix(m.Text, prefix) }
		if n := len(slices.DeleteFunc(slices.Clone(request.Messages), others)); n > 0 {
			found = append(found, fmt.Sprintf("%d:%d", i+1, n))
		}
	}
	return found
}

func work(rounds int) []testkit.Response {
	return slices.Repeat([]testkit.Response{testkit.Call("bash", `{"command": "true"}`)}, rounds)
}

func create(tool, subject string) testkit.Response {
	return testkit.Call(tool, fmt.Sprintf(`{"action": "create", "subject": %q}`, subject))
}

func complete(tool string, id int) testkit.Response {
	return testkit.Call(tool, fmt.Sprintf(`{"action": "update", "id": %d, "status": "completed"}`, id))
}
