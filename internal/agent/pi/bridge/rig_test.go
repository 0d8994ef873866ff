package bridge_test

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/internal/text"
)

func TestMain(m *testing.M) { testkit.Main(m) }

const threeSteps = "# Cache\n- [ ] Add the cache\n- [ ] Wire it in\n- [ ] Document it\n"

const examples = "@earendil-works/pi-coding-agent/examples/extensions/"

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

// An rpc is a running pi with its scripted model.
type rpc struct {
	*testkit.PiRPC
	t       *testing.T
	collect func() *testkit.PiRun
}

func startRPC(t *testing.T, pi *testkit.Pi, script ...testkit.Response) *rpc {
	t.Helper()
	cmd, collect := pi.Command([]string{"--mode", "rpc"}, script...)
	return &rpc{testkit.StartPiRPC(t, cmd), t, collect}
}

// entries returns those of the session file that match a gjson query.
func (r *rpc) entries(query string) []gjson.Result {
	return gjson.Get(testkit.Read(r.t, r.collect().Session), "..#("+query+")#").Array()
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
