package install_test

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/install"
	"github.com/todosync/todosync/internal/project"
	"github.com/todosync/todosync/internal/testkit"
)

func TestMain(m *testing.M) { testkit.Main(m) }

var agent = install.Settings{Kind: "claude", Path: ".claude/settings.json", AfterTool: "PostToolUse", AfterTurn: "Stop", AtStart: "SessionStart", BeforeTurn: "UserPromptSubmit", AfterSubagent: "SubagentStop", Tools: []string{"A", "B"}, Timeout: 10, Client: install.Client{Syntax: install.Syntax{Comments: true, BOM: true}}}

func newSite(t testing.TB) install.Site {
	return install.Site{Project: &project.Project{Root: project.Resolve(t.TempDir())}, Program: "todosync"}
}

var settingsFiles = map[string]string{
	"zero bytes":      "",
	"blank":           "\n",
	"only a comment":  "// nothing yet",
	"empty":           "{}",
	"empty line":      "{}\n",
	"empty and open":  "{\n}\n",
	"one line":        `{"z":1,"a":[1.0,2e3,"\u00e9<"]}`,
	"tabs and CRLF":   "{\r\n\t\"z\": 1,\r\n\t\"a\": {}\r\n}\r\n",
	"byte order mark": "\uFEFF{\n    \"z\": \"//not a comment\"\n}",
	"comments":        "/* top */ {\n  \"z\": 1 // why, \"hooks\": }\n}\n",
	"odd comments":    "/* caf\xe9 */ {} // a\u2028b",
	"comment alone":   "{ // later\n}\n",
	"no hooks yet":    "{\n  \"hooks\": {},\n  \"z\": 1\n}\n",
	"empty event":     "{\n  \"hooks\": {\n    \"Stop\": [ ]\n  }\n}\n",
	"both empty":      `{"hooks": {"Stop": [], "PostToolUse": []}}`,
	"empty prompt":    `{"hooks": {"UserPromptSubmit": []}}`,
	"empty sub-agent": `{"hooks": {"SubagentStop": []}}`,
	"empty start":     `{"hooks": {"SessionStart": []}}`,
	"repeated key":    `{"hooks": 1, "hooks": {"Other": []}}`,
	"others' hooks":   "{\n  \"hooks\": {\n    \"Stop\": [\n      {\"hooks\": [{\"type\": \"command\", \"command\": \"make && todosync hook claude\"}]}\n    ]\n  }\n}\n",
}

// roundTrip installs in several ways and uninstalls, and returns the file as installed.
func roundTrip(t *testing.T, original string) (installed string, err error) {
	site := newSite(t)
	path := filepath.Join(site.Root, agent.Path)
	testkit.Write(t, path, original)
	for i, opts := range []install.Options{{Nudge: true}, {}, {}} {
		change, err := agent.Install(t.Context(), site, opts)
		if err != nil && i == 0 {
			return "", err
		}
		if err != nil || site.Apply(t.Context(), change) != nil || (change.Edits[0].Action == install.Unchanged) != (i == 2) {
			t.Fatalf("install %d: %v\n%s", i, err, testkit.Read(t, path))
		}
	}
	installed = testkit.Read(t, path)
	change, err := agent.Uninstall(t.Context(), site)
	if err != nil || site.Apply(t.Context(), change) != nil {
		t.Fatal(err)
	}
	if got := testkit.Read(t, path); got != original {
		t.Fatalf("uninstalling gave %q, want %q; installed:\n%s", got, original, installed)
	}
	return installed, nil
}

func TestUninstallRestoresEveryByte(t *testing.T) {
	for name, original := range settingsFiles {
		t.Run(name, func(t *testing.T) {
			installed, err := roundTrip(t, original)
			if err != nil || strings.Count(installed, "&& todosync hook claude ||") != 5 {
				t.Fatalf("%v\n%s", err, installed)
			}
			if json.Valid([]byte(original)) && !json.Valid([]byte(installed)) || strings.Contains(original, "\r") && strings.Count(installed, "\n") != strings.Count(installed, "\r\n") {
				t.Fatal(installed)
			}
		})
	}
}

// Earlier versions installed no entry for a sub-agent's end, and the first none for a prompt.
func TestAnEarlierHookWorksAndGainsTheNewEntries(t *testing.T) {
	earlier := agent
	earlier.AfterSubagent = ""
	first := earlier
	first.BeforeTurn = ""
	entries := map[string]int{"": 3, "UserPromptSubmit": 4, "UserPromptSubmitSubagentStop": 5}
	for name, original := range settingsFiles {
		for _, installers := range [][]install.Settings{{first}, {first, agent}, {earlier}, {earlier, agent}} {
			site := newSite(t)
			site.Program = "go" // any program that can be found
			path := filepath.Join(site.Root, agent.Path)
			testkit.Write(t, path, original)
			for _, installer := range installers {
				change, err := installer.Install(t.Context(), site, install.Options{})
				if err != nil || site.Apply(t.Context(), change) != nil {
					t.Fatal(err)
				}
				state, installed := agent.Examine(t.Context(), site), testkit.Read(t, path)
				isRight := len(state.Findings) == 0
				if installer.AfterSubagent == "" {
					isRight = len(state.Findings) == 1 && state.Findings[0].IsNote && strings.Count(string(state.Findings[0].Update.Edits[0].Data), "&& go hook") == 5
				}
				if !state.Installed || !isRight || strings.Count(installed, "&& go hook claude ||") != entries[installer.BeforeTurn+installer.AfterSubagent] {
					t.Errorf("%s: %d findings for\n%s", name, len(state.Findings), installed)
				}
			}
			change, err := agent.Uninstall(t.Context(), site)
			if err != nil || site.Apply(t.Context(), change) != nil || testkit.Read(t, path) != original {
				t.Errorf("%s: uninstalling gave %q, %v", name, testkit.Read(t, path), err)
			}
		}
	}
}

func FuzzSettings(f *testing.F) {
	for _, original := range settingsFiles {
		f.Add(original)
	}
	f.Fuzz(func(t *testing.T, original string) {
		if !strings.Contains(original, "command -v") {
			_, _ = roundTrip(t, original)
		}
	})
}

func TestEntriesAreLaidOutAsTheirNeighbours(t *testing.T) {
	installed, _ := roundTrip(t, "{\n\t\"hooks\": {\n\t\t\"PostToolUse\": [1]\n\t},\n\t\"a\": 1\n}\n")
	const command = `"command -v todosync >/dev/null 2>&1 && todosync hook claude || echo '{}'"`
	want := `{
	"hooks": {
		"PostToolUse": [1,{"matcher":"A|B","hooks":[{"type":"command","command":` + command + `,"timeout":10}]}],
		"Stop": [
			{
				"hooks": [
					{
						"type": "command",
						"command": ` + command + `,
						"timeout": 10
					}
				]
			}
		],
		"UserPromptSubmit": [
			{
				"hooks": [
					{
						"type": "command",
						"command": ` + command + `,
						"timeout": 10
					}
				]
			}
		],
		"SubagentStop": [
			{
				"hooks": [
					{
						"type": "command",
						"command": ` + command + `,
						"timeout": 10
					}
				]
			}
		],
		"SessionStart": [
			{
				"hooks": [
					{
						"type": "command",
						"command": ` + command + `,
						"timeout": 10
					}
				]
			}
		]
	},
	"a": 1
}
`
	if installed != want {
		t.Fatal(installed)
	}
}

func TestUninstallKeepsWhatWasAddedSince(t *testing.T) {
	site := newSite(t)
	const ours = `{"command": "command -v todosync >/dev/null 2>&1 && todosync hook claude || echo '{}'"}`
	path := filepath.Join(site.Root, agent.Path)
	testkit.Write(t, path, `{"hooks": {"PostToolUse": [{"hooks": [`+ours+`]}], "Stop": [{"hooks": [`+ours+`, {"command": "mine"}]}]}, "z": 1}`)
	change, err := agent.Uninstall(t.Context(), site)
	if err != nil || string(change.Edits[0].Data) != `{"hooks": {"Stop": [{"hooks": [{"command": "mine"}]}]}, "z": 1}` {
		t.Fatalf("%v: %s", err, change.Edits[0].Data)
	}
}

func TestDirectoryGoesOnlyIfInstallMadeIt(t *testing.T) {
	for _, existed := range []bool{false, true} {
		site := newSite(t)
		dir := filepath.Join(site.Root, ".claude")
		if existed && os.Mkdir(dir, 0o777) != nil {
			t.Fatal("cannot create " + dir)
		}
		change, _ := agent.Install(t.Context(), site, install.Options{})
		if err := site.Apply(t.Context(), change); err != nil {
			t.Fatal(err)
		}
		change, _ = agent.Uninstall(t.Context(), site)
		if err := site.Apply(t.Context(), change); err != nil {
			t.Fatal(err)
		}
		if entries, err := os.ReadDir(dir); len(entries) > 0 || (err == nil) != existed {
			t.Errorf("existed %v: %v, %v", existed, entries, err)
		}
	}
}

func TestUnusableSettingsAreRefused(t *testing.T) {
	for original, want := range map[string]string{
		"{\n\"a\": 1,\n}":                    "settings.json:3: not valid JSON",
		"{\n\"a\": [1,]}":                    "settings.json:2: not valid JSON",
		"{\n\n\"a\" 1}":                      "settings.json:3: not valid JSON: invalid character",
		strings.Repeat("[", 8<<20):           "over 100,000",
		"[]":                                 "one JSON object",
		`{"hooks": null}`:                    "hooks must be an object",
		`{"hooks": {"Stop": "x"}}`:           "hooks.Stop must be an array",
		`{"hooks": {"UserPromptSubmit": 1}}`: "hooks.UserPromptSubmit must be an array",
		"\xff\xfe{\x00}\x00":                 "UTF-16",
	} {
		if _, err := roundTrip(t, original); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: %v, want %s", original, err, want)
		}
	}
}

// Codex trusts a hook by its position, so a move would stop this one and the other program's.
func TestInstallingAgainMovesNoEntry(t *testing.T) {
	site := newSite(t)
	const ours = `"command": "command -v todosync >/dev/null 2>&1 && todosync hook claude || echo '{}'"`
	testkit.Write(t, filepath.Join(site.Root, agent.Path),
		`{"hooks": {"PostToolUse": [{"hooks": [{`+ours+`, "timeout": 30}], "matcher": "A"}, {"hooks": [{"command": "mine"}]}], "Stop": [{"hooks": [{`+ours+`}]}]}}`)
	change, err := agent.Install(t.Context(), site, install.Options{NoTick: true})
	want := `{"hooks": {"PostToolUse": [{"hooks": [{` + strings.Replace(ours, "claude", "claude --no-tick", 1) + `, "timeout": 30}], "matcher": "A|B"}, {"hooks": [{"command": "mine"}]}], `
	if err != nil || !strings.HasPrefix(string(change.Edits[0].Data), want) || strings.Count(string(change.Edits[0].Data), "--no-tick") != 5 {
		t.Fatalf("%v: %s", err, change.Edits[0].Data)
	}
}

func TestAnUpdateUndoesNoChangeOfTheUsers(t *testing.T) {
	const ours = `[{"command": "command -v go >/dev/null 2>&1 && go hook claude || echo '{}'"}]`
	for _, test := range []struct {
		matcher, stop string
		isOffered     bool
	}{
		{"A", ours, true},
		{"A|Mine", ours, false},
		{"A", strings.Replace(ours, "claude", "claude --no-tick", 1), false},
	} {
		site := newSite(t)
		testkit.Write(t, filepath.Join(site.Root, agent.Path), `{"hooks": {"PostToolUse": [{"matcher": "`+test.matcher+`", "hooks": `+ours+`}], "Stop": [{"hooks": `+test.stop+`}]}}`)
		findings := agent.Examine(t.Context(), site).Findings
		if len(findings) != 1 || !strings.HasSuffix(findings[0].Message, "SessionStart, B") || (len(findings[0].Update.Edits) > 0) != test.isOffered {
			t.Errorf("%+v: %+v", test, findings)
		}
	}
}

func TestAHookBehindALinkIsExaminedAndNotUpdated(t *testing.T) {
	site, outside := newSite(t), t.TempDir()
	const ours = `[{"hooks": [{"command": "command -v go >/dev/null 2>&1 && go hook claude || echo '{}'"}]}]`
	testkit.Write(t, filepath.Join(outside, "settings.json"), `{"hooks": {"PostToolUse": [{"matcher": "A", `+ours[2:]+`, "Stop": `+ours+`}}`)
	if err := os.Symlink(outside, filepath.Join(site.Root, ".claude")); err != nil {
		t.Skip(err)
	}
	if findings := agent.Examine(t.Context(), site).Findings; len(findings) != 1 || !findings[0].IsNote || findings[0].Update.Edits != nil {
		t.Errorf("%+v", findings)
	}
}
