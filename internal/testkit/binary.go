package testkit

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
	"testing"
)

var binaryDir string

var build = sync.OnceValues(func() (path string, err error) {
	if path = os.Getenv(isolatedVariable); path != "" {
		return path, nil
	}
	if err := listSources(); err != nil {
		return "", err
	}
	if binaryDir, err = os.MkdirTemp("", "todosync-test-"); err != nil {
		return "", err
	}
	path = filepath.Join(binaryDir, "todosync")
	if runtime.GOOS == "windows" {
		path += ".exe"
	}
	cmd := exec.Command("go", "build", "-buildvcs=false", "-o", path, "./cmd/todosync")
	cmd.Dir = Root()
	if out, err := cmd.CombinedOutput(); err != nil {
		return "", errors.Join(err, errors.New(string(out)))
	}
	return path, nil
})

// listSources opens each folder of the source, so that "go test" does not reuse a
// result after the binary's code has changed. It cannot see what "go build" reads.
func listSources() error {
	return filepath.WalkDir(Root(), func(_ string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == ".git" || entry.Name() == "testdata") {
			return fs.SkipDir
		}
		return err
	})
}

// Main is the TestMain of a package that calls Binary.
func Main(m *testing.M) {
	code := m.Run()
	if binaryDir != "" {
		_ = os.RemoveAll(binaryDir)
	}
	os.Exit(code)
}

// Binary builds todosync, once, and returns its path.
func Binary(t testing.TB) string {
	t.Helper()
	path, err := build()
	if err != nil {
		t.Fatal(err)
	}
	return path
}
