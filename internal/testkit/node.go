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

// NodeModule returns the path of a file in one of the rig's npm packages,
// such as "@juicesharp/rpiv-todo/index.ts".
func NodeModule(t testing.TB, name string) string {
	t.Helper()
	dir := os.Getenv("TODOSYNC_TEST_NODE_MODULES")
	if dir == "" {
		dir = filepath.Join("testdata", "pi", "node_modules")
	}
	if !filepath.IsAbs(dir) {
		dir = filepath.Join(Root(), dir)
	}
	path := filepath.Join(dir, filepath.FromSlash(name))
	if _, err := os.Stat(path); err != nil {
		Missing(t, name+" (npm ci --ignore-scripts --prefix testdata/pi)")
	}
	return path
}
