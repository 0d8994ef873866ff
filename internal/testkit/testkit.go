// Package testkit holds what the tests of several packages share.
package testkit

import (
	"os"
	"path/filepath"
	"runtime"
	"testing"
)

// Root returns the top directory of the source tree.
func Root() string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Dir(filepath.Dir(filepath.Dir(file)))
}

// Missing skips the test for lack of something, or fails it if
// TODOSYNC_TEST_ALL is set, as it is in CI.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("TODOSYNC_TEST_ALL") != "" {
		t.Fatalf("TODOSYNC_TEST_ALL is set, but this test lacks %s", what)
	}
	t.Skipf("needs %s", what)
}

// Samples returns the files that match pattern in ../shared/samples, a
// collection of public files kept outside the project. Without it the test skips.
func Samples(t testing.TB, pattern string) []string {
	t.Helper()
	dir := filepath.Join(Root(), "..", "shared", "samples")
	if _, err := os.Stat(dir); err != nil {
		t.Skip("needs the public samples in ../shared/samples")
	}
	paths, err := filepath.Glob(filepath.Join(dir, pattern))
	if err != nil || len(paths) == 0 {
		t.Fatalf("no sample matches %s (%v)", pattern, err)
	}
	return paths
}

// Read returns a file's content.
func Read(t testing.TB, path string) string {
	t.Helper()
	data, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// Write writes a file, creating its directory.
func Write(t testing.TB, path, content string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
		t.Fatal(err)
	}
}
