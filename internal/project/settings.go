package project

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/bmatcuk/doublestar/v4"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
)

// SettingsFile is the project's settings, from the root.
const SettingsFile = ".pi/todosync.json"

// Settings are the keys of SettingsFile. Unknown keys are ignored, since another version may use them.
type Settings struct {
	TodoProvider string `json:"todoProvider"`
	Numbering    string `json:"numbering"`
	Titles       string `json:"titles"`
	// FollowTasks ticks a step when an agent completes a task that has the step's words.
	FollowTasks bool `json:"followTasks"`
	// Plans are the globs that find plans. Nil stands for the usual places.
	Plans []string `json:"plans"`
	// ReminderRounds is raw because any value but a positive integer means the default.
	ReminderRounds json.RawMessage `json:"reminderRounds"`
}

func readSettings(ctx context.Context, root string) (Settings, error) {
	var settings Settings
	data, err := disk.From(ctx).Read(filepath.Join(root, SettingsFile), 1<<20)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR) {
		return settings, nil
	}
	var file text.File
	if err == nil {
		file, err = text.Decode(data)
	}
	if err != nil {
		return settings, problem.File("read", SettingsFile, err)
	}
	if text.Trim(file.Text) == "" {
		return settings, nil
	}
	source := strings.ReplaceAll(text.WithLF(file.Text), "\u00A0", " ")
	err = json.Unmarshal([]byte(source), &settings)

	const hint = `correct or delete it; it should look like {"todoProvider": "auto"}`
	var syntax *json.SyntaxError
	var mistyped *json.UnmarshalTypeError
	switch {
	case errors.As(err, &syntax):
		line := 1 + strings.Count(source[:max(syntax.Offset-1, 0)], "\n")
		return settings, problem.New("%s:%d: not valid JSON: %w", SettingsFile, line, err).Hint(hint)
	case errors.As(err, &mistyped) && strings.HasPrefix(mistyped.Field, "plans"):
		return settings, problem.New("%s: plans must be a list of globs", SettingsFile).Hint(`write it as {"plans": ["docs/plans/*.md"]}`)
	case errors.As(err, &mistyped) && mistyped.Field == "followTasks":
		return settings, problem.New("%s: followTasks must be true or false, not %s", SettingsFile, withArticle(mistyped.Value)).Hint("write it without quotation marks")
	case errors.As(err, &mistyped) && mistyped.Field != "":
		return settings, problem.New("%s: %s must be a string, not %s", SettingsFile, mistyped.Field, withArticle(mistyped.Value)).Hint(hint)
	case err != nil:
		return settings, problem.New("%s must hold one JSON object", SettingsFile).Hint(hint)
	}
	for _, glob := range settings.Plans {
		if !doublestar.ValidatePattern(glob) {
			return settings, problem.New("%s: %q in plans is not a valid glob", SettingsFile, glob).Hint("close its brackets and braces")
		}
	}
	titles := firstSet(setting{settings.Titles, "titles in " + SettingsFile})
	settings.Titles = titles.value
	if !slices.Contains([]string{"", "default", "plannotator", shortTitles}, titles.value) {
		return settings, titles.unknown("value", "short or plannotator")
	}
	return settings, nil
}

const shortTitles = "short"

// A setting is a value and where it was set.
type setting struct{ value, from string }

func firstSet(settings ...setting) setting {
	for _, s := range settings {
		if s.value = strings.ToLower(text.Trim(s.value)); s.value != "" {
			return s
		}
	}
	return setting{}
}

func (s setting) unknown(what, choices string) error {
	err := problem.New("unknown %s %q in %s", what, s.value, s.from).Hint("use %s", choices)
	if strings.HasPrefix(s.from, "--") {
		return problem.Usage(err)
	}
	return err
}

// The ways to number steps.
const (
	OwnNumbering         = "todosync"
	PlannotatorNumbering = "plannotator"
)

func chooseNumbering(opts Options, settings Settings) (string, error) {
	chosen := firstSet(
		setting{opts.Numbering, "--numbering"},
		setting{opts.Getenv("TODOSYNC_NUMBERING"), "TODOSYNC_NUMBERING"},
		setting{settings.Numbering, "numbering in " + SettingsFile},
	)
	switch chosen.value {
	case "", OwnNumbering, PlannotatorNumbering:
		return chosen.value, nil
	case "default":
		return OwnNumbering, nil
	}
	return "", chosen.unknown("numbering", "todosync or plannotator")
}

func withArticle(jsonType string) string {
	if jsonType == "array" || jsonType == "object" {
		return "an " + jsonType
	}
	return "a " + jsonType
}
