package testkit

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// Node returns the path of a node that can run pi.
func Node(t testing.TB) string {
	t.Helper()
	var major, minor int
	node, err := exec.LookPath("node")
	if err == nil {
		version, _ := exec.Command(node, "--version").Output()
		_, _ = fmt.Sscanf(string(version), "v%d.%d", &major, &minor)
	}
	if major < 22 || major == 22 && minor < 19 {
		Missing(t, "node 22.19 or later on PATH")
	}
	return node
}

// NodeModule returns the path of a file in pi or an npm package beside it,
// such as "@juicesharp/rpiv-todo/index.ts".
func NodeModule(t testing.TB, name string) string {
	t.Helper()
	return installed(t, "pi", name)
}

// AgentModule returns the path of a file in the npm package of an agent other than pi.
func AgentModule(t testing.TB, name string) string {
	t.Helper()
	return installed(t, "agents", name)
}

func installed(t testing.TB, folder, name string) string {
	t.Helper()
	if os.Getenv("TODOSYNC_TEST_NO_AGENTS") != "" {
		t.Skip("TODOSYNC_TEST_NO_AGENTS is set")
	}
	path := filepath.Join(Root(), "testdata", folder, "node_modules", filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		Missing(t, name+" (npm ci --ignore-scripts --prefix testdata/"+folder+")")
	}
	return path
}
