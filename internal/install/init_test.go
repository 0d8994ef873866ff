package install_test

import (
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
)

func TestFollowTasksKeepsTheSettingsAsTheyWereSaved(t *testing.T) {
	utf16 := func(s string) string { return "\xff\xfe" + strings.Join(strings.Split(s, ""), "\x00") + "\x00" }
	for name, test := range map[string]struct{ before, after string }{
		"BOM and CRLF": {"\uFEFF{\r\n  \"x\": 1\r\n}\r\n", "\uFEFF{\r\n  \"x\": 1,\r\n  \"followTasks\": true\r\n}\r\n"},
		"UTF-16":       {utf16(`{"x":1}`), utf16(`{"x":1,"followTasks":true}`)},
		"turned off":   {`{"followTasks": false, "x": 1}`, `{"followTasks": true, "x": 1}`},
		"blank":        {"\n", "{\n  \"followTasks\": true\n}\n"},
		"not editable": {"{\u00A0}", "{\u00A0}"},
	} {
		t.Run(name, func(t *testing.T) {
			p := testkit.NewProject(t)
			testkit.Write(t, p.Path(".pi/todosync.json"), test.before)
			out := p.Try("todosync", "init", "--follow-tasks")
			if got := testkit.Read(t, p.Path(".pi/todosync.json")); got != test.after || (out.ExitCode != 0) != (test.before == test.after) {
				t.Errorf("got %q, want %q: %+v", got, test.after, out)
			}
		})
	}
}
