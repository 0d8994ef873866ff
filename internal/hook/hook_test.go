package hook_test

import (
	"context"
	"io"
	"os"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/hook"
)

func TestWrongCommandLineExitsZero(t *testing.T) {
	p := newProject(t)
	for _, line := range []string{
		"hook claude --bogus", "--bogus hook claude", "hook gemini --wait never", "hook codex --nudge=often", "hook nobody",
		"hook git", "hook git pre-push", "hook git post-commit --bogus", "hook git post-commit", "hook git post-commit -C missing",
	} {
		out := p.Try("todosync", strings.Fields(line)...)
		if out.ExitCode != 0 || out.Stdout != "{}\n" && !strings.HasPrefix(line, "hook git") {
			t.Errorf("%s: %+v", line, out)
		}
	}
	for _, line := range []string{"hook install", "hook install nobody", "hook install git --nudge", "hook uninstall git --bogus"} {
		if out := p.Try("todosync", strings.Fields(line)...); out.ExitCode != 2 {
			t.Errorf("%s: %+v", line, out)
		}
	}
}

func TestRunSurvivesItsWork(t *testing.T) {
	for want, work := range map[string]func(ctx context.Context, stuck chan int) error{
		"internal error: lost": func(context.Context, chan int) error { panic("lost") },
		"stopped after 4s":     func(ctx context.Context, _ chan int) error { <-ctx.Done(); return ctx.Err() },
		"stopped after":        func(_ context.Context, stuck chan int) error { <-stuck; return nil },
	} {
		synctest.Test(t, func(t *testing.T) {
			stuck := make(chan int)
			defer close(stuck)
			call := &hook.Call{Config: app.Config{DryRun: true}}
			out := hook.Run(t.Context(), call, func(ctx context.Context) (int, error) { return 0, work(ctx, stuck) })
			if !out.IsNews || !strings.Contains(out.Failure.Error(), want) {
				t.Errorf("%+v, want %s", out, want)
			}
		})
	}
}

type endless struct{}

func (endless) Read(p []byte) (int, error) {
	for i := range p {
		p[i] = ' '
	}
	return len(p), nil
}

func TestPayloadOverTheLimitIsRefused(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		call := &hook.Call{Stdin: io.MultiReader(strings.NewReader("{"), endless{})}
		if err := call.Payload(t.Context(), new(object)); err == nil || !strings.Contains(err.Error(), "64 MiB") {
			t.Fatal(err)
		}
	})
}

func TestInputThatNeverCloses(t *testing.T) {
	p := newProject(t)
	for sent, want := range map[string]string{"": "no payload came", p.called("t1", "TodoWrite", todoWrite("pending"), object{"note": `}\"`}): "{}"} {
		in, held, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		_, _ = held.WriteString(sent)
		cmd := p.Command("todosync", "hook", "claude")
		cmd.Stdin = in
		out, err := cmd.Output()
		in.Close()
		if held.Close(); err != nil || !strings.Contains(string(out), want) {
			t.Fatalf("%v: %s", err, out)
		}
	}
	p.wantTodos("1. Read: open")
}

func TestOutputThatNobodyReads(t *testing.T) {
	p := newProject(t)
	gone, out, err := os.Pipe()
	if err != nil {
		t.Fatal(err)
	}
	gone.Close()
	defer out.Close()
	cmd := p.Command("todosync", "hook", "claude")
	cmd.Stdin, cmd.Stdout = strings.NewReader(p.stop("Bye")), out
	if err := cmd.Run(); err != nil {
		t.Fatal(err)
	}
}
