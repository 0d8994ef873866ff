package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/internal/view"
)

func mirrorJSON(t *testing.T, p *testkit.Project, args ...string) (report view.JSON) {
	t.Helper()
	if err := json.Unmarshal([]byte(p.Run("todosync", append([]string{"mirror", "--json"}, args...)...)), &report); err != nil {
		t.Fatal(err)
	}
	return report
}

func todoFiles(t *testing.T, p *testkit.Project) []string {
	t.Helper()
	paths, err := filepath.Glob(p.Path(".pi/todos/*.md"))
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func TestSamplePlansMirrorOnce(t *testing.T) {
	table := testkit.Samples(t, "plans/expected.tsv")[0]
	for _, row := range strings.Split(strings.TrimSpace(testkit.Read(t, table)), "\n")[1:] {
		want := strings.Split(row, "\t")
		t.Run(want[0], func(t *testing.T) {
			p := testkit.NewProject(t)
			testkit.Write(t, p.Path("PLAN.md"), testkit.Read(t, filepath.Join(filepath.Dir(table), want[0])))
			source := mirrorJSON(t, p, "--provider", "pi-todos").Sources[0]
			if strconv.Itoa(source.Total) != want[1] || strconv.Itoa(source.Done) != want[2] || len(todoFiles(t, p)) != source.Total {
				t.Errorf("%d/%d done in %d todos, want %s/%s", source.Done, source.Total, len(todoFiles(t, p)), want[2], want[1])
			}
			before := testkit.Snapshot(t, p.Dir)
			if p.Run("todosync", "mirror"); testkit.Snapshot(t, p.Dir) != before {
				t.Error("a second mirror wrote a file")
			}
		})
	}
}

func TestSampleTodosAreLeftAlone(t *testing.T) {
	for _, folder := range testkit.Samples(t, "todos/*") {
		t.Run(filepath.Base(folder), func(t *testing.T) {
			p := testkit.NewProject(t)
			if err := os.CopyFS(p.Path(".pi/todos"), os.DirFS(folder)); err != nil {
				t.Fatal(err)
			}
			testkit.Write(t, p.Path("PLAN.md"), "- [ ] A\n- [ ] B\n")
			if changes := mirrorJSON(t, p, "--strict").Sources[0].Changes; len(changes) != 2 {
				t.Errorf("changes = %v, want two todos created", changes)
			}
			p.Run("todosync", "done", "1")
			p.Run("todosync", "doctor", "--fix")
			p.Run("todosync", "forget", "PLAN.md")
			originals, _ := filepath.Glob(filepath.Join(folder, "*"))
			for _, original := range originals {
				if name := filepath.Base(original); testkit.Read(t, p.Path(".pi/todos/"+name)) != testkit.Read(t, original) {
					t.Errorf("%s was changed", name)
				}
			}
		})
	}
}

func TestSampleTranscriptsMirror(t *testing.T) {
	states := map[string]string{"pending": "open", "in_progress": "active", "completed": "done"}
	for _, wanted := range testkit.Samples(t, "transcripts/*.want.json") {
		transcript := strings.TrimSuffix(wanted, ".want.json") + ".jsonl"
		t.Run(filepath.Base(transcript), func(t *testing.T) {
			var want []struct{ Title, Status string }
			if err := json.Unmarshal([]byte(testkit.Read(t, wanted)), &want); err != nil {
				t.Fatal(err)
			}
			p := testkit.NewProject(t)
			if strings.Contains(transcript, "opencode-parts") {
				parts := strings.ReplaceAll(strings.TrimSpace(testkit.Read(t, transcript)), "\n", ",")
				transcript = p.Path("export.json")
				testkit.Write(t, transcript, `{"info":{"id":"ses_1"},"messages":[{"info":{"role":"assistant"},"parts":[`+parts+`]}]}`)
			}
			items := mirrorJSON(t, p, transcript, "--provider", "pi-todos").Sources[0].Items
			if len(items) != len(want) || len(todoFiles(t, p)) != len(want) {
				t.Fatalf("%d items and %d todos, want %d", len(items), len(todoFiles(t, p)), len(want))
			}
			for i, item := range items {
				if item.Text != want[i].Title || string(item.State) != states[want[i].Status] {
					t.Errorf("item %d = %q, %s; want %+v", i+1, item.Text, item.State, want[i])
				}
			}
		})
	}
}
