package transcript

import (
	"fmt"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
)

// describe writes a session as the .want files do. A + follows a marker that
// was written after the approval.
func describe(s *Session) string {
	head := s.format + " " + regexp.MustCompile(`[0-9a-f]{20}`).ReplaceAllString(s.ID, "*")
	if s.Cwd != "" {
		head += " in " + s.Cwd
	}
	if s.ParentPath != "" {
		head += " from " + s.ParentPath
	}
	return strings.Join(append([]string{head}, facts(s)...), "\n") + "\n"
}

func facts(s *Session) []string {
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
			line += " " + strconv.Itoa(m.Step) + word("+", m.AfterApproval)
		}
		lines = append(lines, line)
	}
	if p := s.Plan; p != nil {
		lines = append(lines, "plan "+p.By+field("path", p.Path)+field("text", p.Text)+word(" executing", p.Executing)+word(" external", p.External))
	}
	for _, w := range s.Warnings {
		lines = append(lines, fmt.Sprintf("warning %d: %s", w.Line, w.Message))
	}
	return lines
}

// wantFacts checks all but the session's name, with "; " between lines.
func wantFacts(t *testing.T, s *Session, want string) {
	t.Helper()
	if got := strings.Join(facts(s), "; "); got != want {
		t.Errorf("got  %.500s\nwant %.500s", got, want)
	}
}

func save(t testing.TB, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "session.jsonl")
	testkit.Write(t, path, content)
	return path
}

func mustRead(t testing.TB, path string, opts Options) *Session {
	t.Helper()
	s, err := Read(t.Context(), path, opts)
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func readText(t testing.TB, content string) *Session {
	t.Helper()
	return mustRead(t, save(t, content), Options{})
}

func fixture(t testing.TB, name string) string {
	t.Helper()
	return testkit.Read(t, filepath.Join("testdata", name))
}

func fixtures(t testing.TB) []string {
	t.Helper()
	paths, _ := filepath.Glob("testdata/*.json*")
	if len(paths) == 0 {
		t.Fatal("no fixtures")
	}
	return paths
}

const piHeader = `{"type":"session","version":3,"id":"s1","cwd":"/proj"}` + "\n"

// piEntry gives fields, which have no braces, an id and a parent.
func piEntry(id, parent, fields string) string {
	return fmt.Sprintf(`{"id":%q,"parentId":%s,%s}`+"\n", id, strings.Replace(strconv.Quote(parent), `""`, "null", 1), fields)
}

// piChain is a session whose entries e1, e2, ... form one branch.
func piChain(entries ...string) string {
	session, parent := piHeader, ""
	for i, fields := range entries {
		id := fmt.Sprint("e", i+1)
		session, parent = session+piEntry(id, parent, fields), id
	}
	return session
}

func piMessage(role, fields string) string {
	return fmt.Sprintf(`"type":"message","message":{"role":%q,%s}`, role, fields)
}

func piUser(text string) string { return piMessage("user", fmt.Sprintf(`"content":%q`, text)) }

func piSays(text string) string {
	return piMessage("assistant", fmt.Sprintf(`"content":[{"type":"text","text":%q}]`, text))
}

func piCalls(tools ...string) string {
	var blocks []string
	for _, tool := range tools {
		blocks = append(blocks, fmt.Sprintf(`{"type":"toolCall","name":%q}`, tool))
	}
	return piMessage("assistant", `"content":[`+strings.Join(blocks, ",")+`]`)
}

func piResult(tool, details string) string {
	return piMessage("toolResult", fmt.Sprintf(`"toolName":%q,"details":%s`, tool, details))
}

func piCustom(kind, data string) string {
	return fmt.Sprintf(`"type":"custom","customType":%q,"data":%s`, kind, data)
}

// oneTask is rpiv-todo's snapshot of a list of one.
func oneTask(subject string) string {
	return fmt.Sprintf(`{"tasks":[{"id":1,"subject":%q,"status":"pending"}],"nextId":2}`, subject)
}

func piList(subject string) string { return piResult("todo", oneTask(subject)) }

func sigrunResult(details string) string {
	return `{"kind":"pi.tool-result","id":1,"conversationId":1,"model":[{"role":"toolResult","toolName":"todo","isError":false,"details":` + details + "}]}\n"
}

func claudeUser(text string) string {
	return fmt.Sprintf(`{"type":"user","sessionId":"s1","message":{"content":%q}}`+"\n", text)
}

func claudeSays(text string) string {
	return fmt.Sprintf(`{"type":"assistant","message":{"content":[{"type":"text","text":%q}]}}`+"\n", text)
}

func claudeCall(message, id, tool, input string) string {
	return fmt.Sprintf(`{"type":"assistant","message":{"id":%q,"content":[{"type":"tool_use","id":%q,"name":%q,"input":%s}]}}`+"\n", message, id, tool, input)
}

func claudeResult(id, result string) string {
	return fmt.Sprintf(`{"type":"user","message":{"content":[{"type":"tool_result","tool_use_id":%q}]},"toolUseResult":%s}`+"\n", id, result)
}

const codexHeader = `{"type":"session_meta","payload":{"id":"s1"}}` + "\n"

func codexItem(fields string) string { return `{"type":"response_item","payload":{` + fields + "}}\n" }

func codexMessage(role, text string) string {
	return codexItem(fmt.Sprintf(`"type":"message","role":%q,"content":[{"type":"output_text","text":%q}]`, role, text))
}

func codexPlan(id, step string) string {
	arguments := fmt.Sprintf(`{"plan":[{"step":%q,"status":"pending"}]}`, step)
	return codexItem(fmt.Sprintf(`"type":"function_call","name":"update_plan","call_id":%q,"arguments":%q`, id, arguments))
}

func codexUpdated(id string) string {
	return codexItem(fmt.Sprintf(`"type":"function_call_output","call_id":%q,"output":"Plan updated"`, id))
}

func codexRollsBack(turns int) string {
	return fmt.Sprintf(`{"type":"event_msg","payload":{"type":"thread_rolled_back","num_turns":%d}}`+"\n", turns)
}

const geminiHeader = `{"sessionId":"s1","projectHash":"abc"}` + "\n"

func geminiSays(id, kind, text string) string {
	return fmt.Sprintf(`{"id":%q,"type":%q,"content":%q}`+"\n", id, kind, text)
}

func geminiWrites(id, title string) string {
	return fmt.Sprintf(`{"id":%q,"type":"gemini","toolCalls":[{"name":"write_todos","status":"success","args":{"todos":[{"description":%q}]}}]}`+"\n", id, title)
}

func geminiSets(messages ...string) string {
	return `{"$set":{"messages":[` + strings.ReplaceAll(strings.Join(messages, ","), "\n", "") + "]}}\n"
}

func geminiRewinds(id string) string { return fmt.Sprintf(`{"$rewindTo":%q}`+"\n", id) }
