package transcript

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"github.com/todosync/todosync/internal/marker"
)

func TestMentionedPaths(t *testing.T) {
	for prompt, want := range map[string]string{
		"work through docs/plan.md":                                               "docs/plan.md",
		"@docs/a.md, then (b.MDX) and c.markdown.":                                "docs/a.md|b.MDX|c.markdown",
		"`a.md`, **b.md** or 'c.md'? a.md!":                                       "a.md|b.md|c.md",
		`open "my plans/big one.md" now`:                                          "my plans/big one.md|one.md",
		`open my\ plan.md`:                                                        "my plan.md",
		`say "hello" to a.md`:                                                     "a.md",
		"[the plan](docs/my%20plan.md#step-2) [b.md](c.md)":                       "docs/my plan.md|b.md|c.md",
		"a.md:12 b.md:3:4 plan:c.md --plan=d.md":                                  "a.md|b.md|c.md|d.md",
		`~/a.md ../b.md C:\p\c.md file:///p/d.md`:                                 `~/a.md|../b.md|C:\p\c.md|/p/d.md`,
		"packages/@scope/a.md":                                                    "packages/@scope/a.md",
		"请按照docs/plan.md执行":                                                       "请按照docs/plan.md|docs/plan.md",
		"「計画.md」を見て、@a.mdも。docs/計画.md":                                            "計画.md|a.md|docs/計画.md",
		"a.md.bak b.mdb c.md5 d.md/x .md *.md docs/*.md https://example.com/a.md": "",
		strings.Repeat("x", 600) + ".md":                                          "",
	} {
		if got := strings.Join(MentionedPaths(prompt), "|"); got != want {
			t.Errorf("%.80s: got %q, want %q", prompt, got, want)
		}
	}
}

func TestMentionsAreBounded(t *testing.T) {
	var s State
	var prompt strings.Builder
	for i := range 100 {
		fmt.Fprintf(&prompt, "%d.md ", i)
		s.BeginTurn([]string{fmt.Sprint(i, ".md"), "again.md"}, time.Time{})
	}
	if got := MentionedPaths(prompt.String()); len(got) != maxMentions {
		t.Errorf("one prompt gave %d paths", len(got))
	}
	if got := s.Turns.Mentions; len(got) != keptMentions || got[0] != (Mention{"69.md", 70}) || got[keptMentions-1] != (Mention{"again.md", 100}) {
		t.Errorf("got %v", got)
	}
}

func TestBeganAndLatestAreThoseOfPromptsAndMarkers(t *testing.T) {
	var s State
	at := func(second int64) time.Time { return time.Unix(second, 0) }
	s.BeginTurn(nil, time.Time{})
	s.BeginTurn(nil, at(1))
	s.MarkCounted(Message{Markers: []marker.Marker{report("")}, At: at(2)})
	s.MarkCounted(Message{Markers: []marker.Marker{report("")}, At: at(3), IsCopy: true})
	s.BeginTurn(nil, time.Time{})
	if got := s.session(Format{}, ""); !got.Began.Equal(at(1)) || !got.Latest.Equal(at(2)) {
		t.Errorf("from %v to %v", got.Began, got.Latest)
	}
}

func FuzzMentionedPaths(f *testing.F) {
	f.Add("请看 \"a b.md\":1 [x](%zz.md) “.md” @.md")
	f.Fuzz(func(t *testing.T, prompt string) {
		for _, path := range MentionedPaths(prompt) {
			if !strings.Contains(strings.ToLower(path), ".m") || !utf8.ValidString(path) {
				t.Fatalf("%q is no Markdown path", path)
			}
		}
	})
}
