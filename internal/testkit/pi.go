package testkit

import (
	"bytes"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"
)

// Pi runs the real pi offline, with a scratch home and a scripted model.
// Its fields may be changed between runs.
type Pi struct {
	Dir     string   // the working directory
	Home    string   // sessions are saved under it
	Env     []string // KEY=value, added to PATH, HOME and PI_OFFLINE or replacing them
	Args    []string // further flags, such as -a or --fork FILE
	Session string   // a session file to continue

	t          testing.TB
	node, cli  string
	extensions []string // paths, loaded in order
}

// NewPi returns a pi that works in dir. Without node or pi, it calls [Missing].
func NewPi(t testing.TB, dir string, extensions ...string) *Pi {
	t.Helper()
	return &Pi{
		Dir: dir, Home: t.TempDir(), extensions: extensions,
		t: t, node: Node(t), cli: NodeModule(t, "@earendil-works/pi-coding-agent/dist/bundle/cli.js"),
	}
}

// A PiRun is what one pi process did.
type PiRun struct {
	Stdout, Stderr string
	ExitCode       int
	Session        string    // the session file; empty if none was saved
	Requests       []Request // what the model was sent, in order
	ToolResults    []Message // all in the session file, earlier runs' too
}

// Run gives pi one prompt under -p, and fails the test unless pi exits 0.
func (p *Pi) Run(prompt string, script ...Response) *PiRun {
	p.t.Helper()
	run := p.Start([]string{"-p", prompt}, script...)()
	if run.ExitCode != 0 {
		p.t.Fatalf("pi exited %d\n%s%s", run.ExitCode, run.Stdout, run.Stderr)
	}
	return run
}

// Start starts pi with the given last arguments, and returns the function that
// waits for it. Any exit code is accepted.
func (p *Pi) Start(args []string, script ...Response) (wait func() *PiRun) {
	p.t.Helper()
	cmd, collect := p.Command(args, script...)
	var stdout, stderr strings.Builder
	cmd.Stdout, cmd.Stderr = &stdout, &stderr
	if err := cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	return func() *PiRun {
		p.t.Helper()
		if err := cmd.Wait(); err != nil && cmd.ProcessState == nil {
			p.t.Fatal(err)
		}
		run := collect()
		run.Stdout, run.Stderr, run.ExitCode = stdout.String(), stderr.String(), cmd.ProcessState.ExitCode()
		return run
	}
}

// Command returns an unstarted pi for a test that needs its pipes, as with
// --mode rpc, and the function that reads what it has recorded so far.
func (p *Pi) Command(args []string, script ...Response) (cmd *exec.Cmd, collect func() *PiRun) {
	p.t.Helper()
	scratch := p.t.TempDir()
	responses := filepath.Join(scratch, "responses.json")
	requests := filepath.Join(scratch, "requests.jsonl")
	session := filepath.Join(scratch, "session")
	encoded, err := json.Marshal(script)
	if err != nil {
		p.t.Fatal(err)
	}
	Write(p.t, responses, string(encoded))

	all := []string{"--model", "scripted/model", "-e", filepath.Join(Root(), "testdata", "pi", "scripted.ts")}
	for _, extension := range p.extensions {
		all = append(all, "-e", extension)
	}
	if p.Session != "" {
		all = append(all, "--session", p.Session)
	}
	cmd = p.process(slices.Concat(all, p.Args, args))
	cmd.Env = append(cmd.Env, "SCRIPTED_RESPONSES="+responses, "SCRIPTED_REQUESTS="+requests, "SCRIPTED_SESSION="+session)

	return cmd, func() *PiRun {
		p.t.Helper()
		run := &PiRun{Requests: readJSONLines[Request](p.t, requests)}
		path, _ := os.ReadFile(session)
		if _, err := os.Stat(string(path)); err == nil {
			run.Session = string(path)
		}
		for _, entry := range readJSONLines[struct{ Message Message }](p.t, run.Session) {
			if entry.Message.Role == "toolResult" {
				run.ToolResults = append(run.ToolResults, entry.Message)
			}
		}
		return run
	}
}

// Subcommand runs a command of pi that needs no model, such as "install", and fails the test unless pi exits 0.
func (p *Pi) Subcommand(args ...string) {
	p.t.Helper()
	if out, err := p.process(args).CombinedOutput(); err != nil {
		p.t.Fatalf("pi %q: %v\n%s", args, err, out)
	}
}

func (p *Pi) process(args []string) *exec.Cmd {
	p.t.Helper()
	ctx, cancel := context.WithTimeout(p.t.Context(), 2*time.Minute)
	p.t.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, p.node, append([]string{p.cli}, args...)...)
	cmd.Dir, cmd.WaitDelay = p.Dir, 5*time.Second
	cutOffNetwork(p.t, cmd)
	cmd.Env = append([]string{"PATH=" + os.Getenv("PATH"), "HOME=" + p.Home, "USERPROFILE=" + p.Home, "PI_OFFLINE=1"}, p.Env...)
	return cmd
}

// readJSONLines decodes the finished lines of a file that may not exist.
func readJSONLines[T any](t testing.TB, path string) []T {
	t.Helper()
	var values []T
	data, _ := os.ReadFile(path)
	for line := range bytes.Lines(data[:bytes.LastIndexByte(data, '\n')+1]) {
		var value T
		if err := json.Unmarshal(line, &value); err != nil {
			t.Fatalf("%s: %v", path, err)
		}
		values = append(values, value)
	}
	return values
}
