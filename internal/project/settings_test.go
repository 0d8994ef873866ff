package project

import (
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/testkit"
)

func findWithSettings(t *testing.T, settings string) (*Project, error) {
	dir := t.TempDir()
	testkit.Write(t, filepath.Join(dir, SettingsFile), settings)
	return Find(t.Context(), Options{Cwd: dir, Getenv: func(string) string { return "" }})
}

func TestSettingsAsPeopleSaveThem(t *testing.T) {
	const clean = "{\n  \"todoProvider\": \"pi-todos\",\n  \"numbering\": \"plannotator\",\n  \"later\": [1]\n}\n"
	wide := []byte{0xFF, 0xFE}
	for _, unit := range utf16.Encode([]rune(clean)) {
		wide = append(wide, byte(unit), byte(unit>>8))
	}
	for name, settings := range map[string]string{
		"clean":               clean,
		"BOM":                 "\uFEFF" + clean,
		"UTF-16":              string(wide),
		"CRLF":                strings.ReplaceAll(clean, "\n", "\r\n"),
		"lone CR":             strings.ReplaceAll(clean, "\n", "\r"),
		"non-breaking spaces": strings.ReplaceAll(clean, " ", "\u00A0"),
		"upper case":          strings.ToUpper(clean),
	} {
		p, err := findWithSettings(t, settings)
		if err != nil || p.Providers.PiState != "pi-todos" || p.Numbering != PlannotatorNumbering {
			t.Errorf("%s: %+v, %v", name, p, err)
		}
	}
}

func TestBrokenSettingsNameTheCause(t *testing.T) {
	for settings, cause := range map[string]string{
		"{\n// why\n}":             ":2: not valid JSON",
		`{"titles": []}`:           "titles must be a string, not an array",
		`{"todoProvider": false}`:  "todoProvider must be a string, not a bool",
		`["off"]`:                  "must hold one JSON object",
		`{"todoProvider": "jira"}`: `unknown provider "jira" in todoProvider`,
		`{"numbering": "roman"}`:   `unknown numbering "roman"`,
		"\x00\x01\x02":             "binary",
		strings.Repeat(" ", 2<<20): "over the limit of 1 MiB",
	} {
		_, err := findWithSettings(t, settings)
		if err == nil || !strings.Contains(err.Error(), cause) || problem.HintOf(err) == "" || problem.IsUsage(err) {
			t.Errorf("%.30q: error = %v, want a failure with %q and a hint", settings, err, cause)
		}
	}
}
