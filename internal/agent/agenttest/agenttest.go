// Package agenttest writes small transcripts in each agent's format, and
// describes the sessions that are read from them. It is for tests.
package agenttest

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/agent"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/provider"
)

// Describe writes a session as the .want files do. A + follows a marker that
// was written for the newest approval, and a ? one that is no report.
func Describe(s *transcript.Session) string {
	head := s.Format + " " + regexp.MustCompile(`[0-9a-f]{20}`).ReplaceAllString(s.ID, "*")
	if s.Cwd != "" {
		head += " in " + s.Cwd
	}
	if s.ParentPath != "" {
		head += " from " + s.ParentPath
	}
	return strings.Join(append([]string{head}, facts(s)...), "\n") + "\n"
}

func facts(s *transcript.Session) []string {
	var lines []string
	field := func(name, value string) string {
		if value == "" {
			return ""
		}
		return fmt.Sprintf(" %s=%q", name, value)
	}
	word := func(text string, wanted bool) string { return map[bool]string{true: text}[wanted] }
	if s.HasList {
		lines = append(lines, strings.TrimSpace("list "+s.ListTool))
	}
	for _, item := range s.Items {
		lines = append(lines, fmt.Sprintf("%d %s %s", item.Number, item.State, item.Text)+word(" key="+item.Key, item.Key != "")+
			field("heading", item.Heading)+field("details", item.Details)+field("activeForm", item.ActiveForm)+
			field("note", item.Note)+field("owner", item.Owner)+word(fmt.Sprint(" blockedBy=", item.BlockedBy), item.BlockedBy != nil))
	}
	if s.Markers != nil {
		line := "markers"
		for _, m := range s.Markers {
			line += " " + m.Spelling() + word("?", m.NoReport != "") + word("+", m.Approval != "" && !m.Superseded)
		}
		lines = append(lines, line)
	}
	if p := s.Plan; p != nil {
		lines = append(lines, "plan "+string(p.Kind)+field("path", p.Path)+field("text", p.Text)+word(" executing", p.Executing)+word(" external", p.External))
	}
	for _, w := range s.Warnings {
		lines = append(lines, fmt.Sprintf("warning %d: %s", w.Line, w.Message))
	}
	return lines
}

// WantFacts checks all but the session's name, with "; " between lines.
func WantFacts(t *testing.T, s *transcript.Session, want string) {
	t.Helper()
	if got := strings.Join(facts(s), "; "); got != want {
		t.Errorf("got  %.500s\nwant %.500s", got, want)
	}
}

// RunCases runs a test for each name, transcript and wanted facts.
func RunCases(t *testing.T, cases [][3]string) {
	t.Helper()
	for _, c := range cases {
		t.Run(c[0], func(t *testing.T) { WantFacts(t, ReadText(t, c[1]), c[2]) })
	}
}

// Save writes a transcript to a new file, and returns its path.
func Save(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "session.jsonl")
	testkit.Write(t, path, content)
	return path
}

// Read is transcript.Read with every agent's formats.
func Read(ctx context.Context, path string, opts transcript.Options) (*transcript.Session, error) {
	opts.Formats = agent.Formats()
	return transcript.Read(ctx, path, opts)
}

// ReadStream is transcript.ReadStream with every agent's formats.
func ReadStream(ctx context.Context, r io.Reader, name string, opts transcript.Options) (*transcript.Session, error) {
	opts.Formats = agent.Formats()
	return transcript.ReadStream(ctx, r, name, opts)
}

// MustRead is Read, and fails the test on an error.
func MustRead(t testing.TB, path string, opts transcript.Options) *transcript.Session {
	t.Helper()
	s, err := Read(t.Context(), path, opts)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

// ReadText saves a transcript and reads it.
func ReadText(t testing.TB, content string) *transcript.Session {
	t.Helper()
	return MustRead(t, Save(t, content), transcript.Options{})
}

// FixturePath finds a file in the testdata of the agent whose name it begins with.
func FixturePath(name string) string {
	return filepath.Join(testkit.Root(), "internal/agent", name[:strings.IndexAny(name, "-.")], "testdata", name)
}

// Fixture returns the content of the file that FixturePath finds.
func Fixture(t testing.TB, name string) string {
	t.Helper()
	return testkit.Read(t, FixturePath(name))
}

// Fixtures returns the paths of all agents' transcripts.
func Fixtures(t testing.TB) []string {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(testkit.Root(), "internal/agent/*/testdata/*.json*"))
	if len(paths) == 0 {
		t.Fatal("no fixtures")
	}
	return paths
}

// Titled is an item as a .want.json file gives it.
type Titled struct{ Title, Status string }

// Shown returns the items that are not dropped.
func Shown(items []provider.Item) []Titled {
	statuses := map[provider.State]string{provider.Open: "pending", provider.Active: "in_progress", provider.Done: "completed"}
	var list []Titled
	for _, item := range items {
		if item.State != provider.Dropped {
			list = append(list, Titled{item.Text, statuses[item.State]})
		}
	}
	return list
}

// WantTurns checks the number of turns, then each mention and marker with its
// turn, as in "2 turns; a.md@1; [DONE:1]@2".
func WantTurns(t *testing.T, s *transcript.Session, want string) {
	t.Helper()
	parts := []string{fmt.Sprint(s.Turn, " turns")}
	for _, m := range s.Mentions {
		parts = append(parts, fmt.Sprint(m.Path, "@", m.Turn))
	}
	for _, m := range s.Markers {
		parts = append(parts, fmt.Sprint(m.Text, "@", m.Turn))
	}
	if got := strings.Join(parts, "; "); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}
