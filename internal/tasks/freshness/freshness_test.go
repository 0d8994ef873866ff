package freshness_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/agent"
	"github.com/todosync/todosync/internal/tasks/freshness"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/internal/transcript"
	"github.com/todosync/todosync/provider"
)

var twoOpen = []provider.Item{
	{Number: 1, Text: "Read the code", State: provider.Done},
	{Number: 2, Text: "Draft schema", State: provider.Active},
	{Number: 3, Text: "Old idea", State: provider.Dropped},
	{Number: 4, Text: "Migrate", State: provider.Open},
}

// activityOf reads a pi session with one message for each letter.
func activityOf(t *testing.T, letters string) transcript.Activity {
	t.Helper()
	const other, todo = `{"type":"toolCall","id":"a","name":"bash","arguments":{}}`, `{"type":"toolCall","id":"b","name":"todo","arguments":{}}`
	messages := map[rune]string{
		'+': `"role":"system","content":"","toolsAdded":[{"name":"todo"},{"name":"bash"}]`,
		'-': `"role":"system","content":"","toolsRemoved":[{"name":"todo"}]`,
		'0': `"role":"system","content":"","toolsAdded":[{"name":"bash"}]`,
		'U': `"role":"user","content":"go on"`,
		'C': `"role":"user","content":[{"type":"text","text":"[todo check] look"}]`,
		'M': `"role":"user","content":"what is a [todo check]?"`,
		'I': `"role":"user","content":[{"type":"image","data":"","mimeType":"image/png"}]`,
		'P': `"role":"assistant","content":[{"type":"text","text":"hello"}]`,
		'W': `"role":"assistant","content":[` + other + `]`,
		'T': `"role":"assistant","content":[` + todo + `]`,
		'B': `"role":"assistant","content":[` + other + `,` + todo + `]`,
		'2': `"role":"assistant","content":[` + other + `,` + other + `]`,
	}
	session, parent := `{"type":"session","version":3,"id":"s","cwd":"/"}`+"\n", "null"
	for i, letter := range letters {
		session += fmt.Sprintf(`{"type":"message","id":"e%d","parentId":%s,"message":{%s}}`+"\n", i, parent, messages[letter])
		parent = fmt.Sprintf(`"e%d"`, i)
	}
	path := filepath.Join(t.TempDir(), "session.jsonl")
	testkit.Write(t, path, session)
	read, err := transcript.Read(t.Context(), path, transcript.Options{Formats: agent.Formats()})
	if err != nil {
		t.Fatal(err)
	}
	return read.Activity
}

func TestDecisionTable(t *testing.T) {
	work := func(n int) string { return strings.Repeat("W", n) }
	for _, row := range []struct {
		messages      string
		items         []provider.Item
		check, remind bool
	}{
		{"+U", twoOpen, false, false},
		{"+UP", twoOpen, false, false},
		{"+UT", twoOpen, false, false},
		{"+UTP", twoOpen, false, false},
		{"+UWT", twoOpen, false, false},
		{"+UWB", twoOpen, false, false},
		{"+UW", twoOpen, true, false},
		{"+UWW", twoOpen, true, false},
		{"+UTWW", twoOpen, true, false},
		{"+UTWUW", twoOpen, true, false},
		{"+UTUWW", twoOpen, true, false},
		{"+WTW", twoOpen, true, false},
		{"+U222", twoOpen, true, false},
		{"+UWWWUWWW", twoOpen, true, false},
		{"+U" + work(5), twoOpen, true, false},
		{"+U" + work(7), twoOpen, true, false},
		{"+U" + work(6), twoOpen, true, true},
		{"+U" + work(12), twoOpen, true, true},
		{"+UWT" + work(6), twoOpen, true, true},
		{"+UWCW", twoOpen, false, false},
		{"+C" + work(6), twoOpen, false, true},
		{"+MW", twoOpen, true, false},
		{"+CIW", twoOpen, true, false},
		{"0U" + work(6), twoOpen, false, false},
		{"+U-" + work(6), twoOpen, false, false},
		{"+U" + work(6), nil, false, false},
		{"+U" + work(6), []provider.Item{twoOpen[0], twoOpen[2]}, false, false},
	} {
		activity := activityOf(t, row.messages)
		check := freshness.Check(activity, "todo", row.items) != ""
		remind := freshness.Reminder(activity, "todo", row.items, 6) != ""
		if check != row.check || remind != row.remind {
			t.Errorf("%s with %d items: check %v, remind %v; want %v, %v", row.messages, len(row.items), check, remind, row.check, row.remind)
		}
	}
}

func TestWords(t *testing.T) {
	const listed = "2 open items:\n- #2 Draft schema (in_progress)\n- #4 Migrate (pending)\n"
	for tool, reason := range map[string]string{
		"tasks": "delete it, with a note that says why.", "mcp__todosync__todo": "delete it, with a note that says why.",
		"todo": "if the tool has no note field", "TaskUpdate": "status deleted", "TodoWrite": "in your reply",
	} {
		activity := transcript.Activity{Rounds: 3, Offered: []string{tool}}
		check, reminder := freshness.Check(activity, tool, twoOpen), freshness.Reminder(activity, tool, twoOpen, 3)
		if !strings.HasPrefix(check, "[todo check] ") || strings.Contains(reminder, "[todo check]") {
			t.Errorf("only the check may bear the marker:\n%s\n%s", check, reminder)
		}
		for _, want := range []string{"automatic", "the " + tool + " tool", listed, "complete the item", "keep it open", reason} {
			if !strings.Contains(check, want) {
				t.Errorf("the check lacks %q:\n%s", want, check)
			}
		}
		for _, want := range []string{"automatic", "the " + tool + " tool", listed, "leave it as it is"} {
			if !strings.Contains(reminder, want) {
				t.Errorf("the reminder lacks %q:\n%s", want, reminder)
			}
		}
	}
}

func TestItemsStayOneBoundedLineEach(t *testing.T) {
	items := make([]provider.Item, 100)
	for i := range items {
		items[i] = provider.Item{Number: i + 1, Text: "a\n- #999 b\x1b[2J" + strings.Repeat("x", 5000), State: provider.Open}
	}
	check := freshness.Check(transcript.Activity{Rounds: 1, Offered: []string{"tasks"}}, "tasks", items)
	if strings.Count(check, "\n- #") != 40 || !strings.Contains(check, "and 60 more") || strings.Contains(check, "\x1b") || len(check) > 12000 {
		t.Errorf("got %d bytes:\n%s", len(check), check)
	}
}

func TestRounds(t *testing.T) {
	for _, row := range []struct {
		flag, setting string
		want          int
	}{
		{"", "", 6}, {"", "3", 3}, {"", "3.0", 3}, {"2", "3", 2}, {"x", "3", 6}, {"Inf", "", 6}, {"NaN", "", 6},
		{"", `"x"`, 6}, {"", `"3"`, 6}, {"", "0", 6}, {"", "-2", 6}, {"", "1.5", 6}, {"", "null", 6},
	} {
		if got := freshness.Rounds(row.flag, json.RawMessage(row.setting)); got != row.want {
			t.Errorf("Rounds(%q, %s) = %d, want %d", row.flag, row.setting, got, row.want)
		}
	}
}
