package main

import (
	"encoding/json"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
)

// TestSamplesCanBeWorkedByNextAndDone gives each public plan only the addresses that next prints.
func TestSamplesCanBeWorkedByNextAndDone(t *testing.T) {
	for _, sample := range slices.Concat(testkit.Samples(t, "plans/*.md"), testkit.Samples(t, "outlines/*.md")) {
		t.Run(filepath.Base(sample), func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			testkit.Write(t, filepath.Join(dir, "PLAN.md"), testkit.Read(t, sample))
			run := func(args ...string) (string, error) {
				cmd := exec.CommandContext(t.Context(), testkit.Binary(t), args...)
				cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir}
				out, err := cmd.Output()
				return string(out), err
			}
			must := func(args ...string) string {
				out, err := run(args...)
				if err != nil {
					t.Fatalf("%v: %v", args, err)
				}
				return out
			}
			must("init")
			if strings.Contains(must("mirror", "--add-boxes"), " 0/0 done") {
				t.Skip("it has no steps")
			}
			for offered := map[string]bool{}; ; {
				var out struct{ Next *struct{ Address string } }
				if err := json.Unmarshal([]byte(must("next", "--json")), &out); err != nil {
					t.Fatal(err)
				}
				if out.Next == nil {
					break
				}
				if offered[out.Next.Address] {
					t.Fatalf("%s is offered twice", out.Next.Address)
				}
				offered[out.Next.Address] = true
				must("done", out.Next.Address)
			}
			if out, err := run("check", "--complete"); err != nil && (strings.Contains(out, "○") || !strings.Contains(out, "near miss")) {
				t.Errorf("the gate fails: %s", out)
			}
		})
	}
}
