package pi

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/testkit"
)

func TestFindSession(t *testing.T) {
	home := t.TempDir()
	in := func(path string) string { return filepath.Join(home, filepath.FromSlash(path)) }
	root, written := in("code/app"), time.Now()
	env := map[string]string{"HOME": home}
	// Each session is newer than those before it.
	session := func(path, cwd string) string {
		testkit.Write(t, in(path), fmt.Sprintf(`{"type":"session","version":3,"id":"s","cwd":%q}`+"\n", in(cwd)))
		written = written.Add(time.Minute)
		if err := os.Chtimes(in(path), written, written); err != nil {
			t.Fatal(err)
		}
		return in(path)
	}
	folder := func(cwd string) string {
		return "/sessions/-" + strings.NewReplacer("/", "-", `\`, "-", ":", "-").Replace(in(cwd)) + "--/"
	}
	finds := func(why, want string) {
		t.Helper()
		got, err := FindSession(root, root, func(name string) string { return env[name] })
		if got != want || want == "" && !errors.Is(err, ErrNoSession) {
			t.Errorf("%s: got %q (%v), want %q", why, got, err, want)
		}
	}

	finds("none", "")
	session(".pi/agent"+folder("code/app")+"b.jsonl", "code/app")
	newest := session(".pi/agent"+folder("code/app")+"a.jsonl", "code/app")
	session(".pi/agent"+folder("code-app")+"c.jsonl", "code-app")
	testkit.Write(t, in("code/app/vendored/.git"), "")
	session(".pi/agent"+folder("code/app/vendored")+"d.jsonl", "code/app/vendored")
	finds("the last written of this project's", newest)
	finds("begun in a subdirectory", session(".pi/agent"+folder("code/app/web")+"e.jsonl", "code/app/web"))
	env["PI_CODING_AGENT_DIR"] = "~/agent"
	finds("only the agent directory in use", "")
	finds("oh-my-pi", session(".omp/agent/sessions/-code-app/f.jsonl", "code/app"))
	finds("another agent directory", session("agent"+folder("code/app")+"g.jsonl", "code/app"))

	byVariable, byProject, byUser := session("variable/h.jsonl", "code/app"), session("code/app/log/i.jsonl", "code/app"), session("all/j.jsonl", "code/app")
	session("all/k.jsonl", "code/other")
	testkit.Write(t, in("agent/settings.json"), "\uFEFF"+`{"sessionDir": "~/all"}`)
	finds("the user's setting", byUser)
	testkit.Write(t, in("code/app/.pi/settings.json"), `{"sessionDir": "log"}`)
	finds("the project's setting", byProject)
	env["PI_CODING_AGENT_SESSION_DIR"] = in("variable")
	finds("the variable", byVariable)
	env["PI_SESSION_FILE"] = in("named.jsonl")
	finds("the running session", in("named.jsonl"))
}
