package testkit

import (
	"bytes"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
)

// A Project is a scratch directory in which to run the built binary and git,
// with a home of its own and none of the caller's settings.
type Project struct {
	t    testing.TB
	Dir  string
	Home string
	Env  []string
}

// NewProject returns an empty project, with no todo directory.
func NewProject(t testing.TB) *Project {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	p := &Project{t: t, Dir: filepath.Join(top, "project"), Home: filepath.Join(top, "home")}
	if err := errors.Join(os.Mkdir(p.Dir, 0o777), os.Mkdir(p.Home, 0o777)); err != nil {
		t.Fatal(err)
	}
	p.Env = append(GitEnv(), "HOME="+p.Home, "PATH="+filepath.Dir(Binary(t))+string(os.PathListSeparator)+os.Getenv("PATH"))
	return p
}

// GitEnv lets git commit on a machine where it has no settings.
func GitEnv() []string {
	return []string{
		"GIT_CONFIG_NOSYSTEM=1", "GIT_AUTHOR_NAME=test", "GIT_AUTHOR_EMAIL=test@example.com",
		"GIT_COMMITTER_NAME=test", "GIT_COMMITTER_EMAIL=test@example.com",
	}
}

// Path returns the path of a file in the project.
func (p *Project) Path(name string) string { return filepath.Join(p.Dir, name) }

// Command returns an unstarted process in the project. "todosync" is the built binary.
func (p *Project) Command(program string, args ...string) *exec.Cmd {
	if program == "todosync" {
		program = Binary(p.t)
	}
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env = p.Dir, slices.Clone(p.Env)
	return cmd
}

// An Outcome is what a process printed and returned.
type Outcome struct {
	Stdout, Stderr string
	ExitCode       int
}

// Try runs a program to its end, whatever its exit code.
func (p *Project) Try(program string, args ...string) Outcome {
	p.t.Helper()
	cmd := p.Command(program, args...)
	var stdout, stderr bytes.Buffer
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Run(); err != nil && cmd.ProcessState == nil {
		p.t.Fatal(err)
	}
	return Outcome{stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()}
}

// Run runs a program that must succeed, and returns its standard output.
func (p *Project) Run(program string, args ...string) string {
	p.t.Helper()
	out := p.Try(program, args...)
	if out.ExitCode != 0 {
		p.t.Fatalf("%s %q exited %d:\n%s%s", program, args, out.ExitCode, out.Stdout, out.Stderr)
	}
	return out.Stdout
}
