package claude_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/agent/claude"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/provider"
)

func TestTheStoreIsTheList(t *testing.T) {
	task := func(id, status string) string {
		return fmt.Sprintf(`{"id": %q, "subject": "T%s", "description": "", "status": %q, "blocks": [], "blockedBy": []}`, id, id, status)
	}
	item := func(n int, state provider.State) provider.Item {
		return provider.Item{Number: n, Text: fmt.Sprint("T", n), State: state}
	}
	type files = map[string]string
	type items = []provider.Item
	for name, c := range map[string]struct {
		files        files
		earlier, own items
		want         string
	}{
		"in the order of ids":     {files{"10.json": task("10", "pending"), "9.json": task("9", "in_progress"), "x.json": "?", ".lock": ""}, nil, nil, "T9 active, T10 open"},
		"a hidden task":           {files{"1.json": strings.Replace(task("1", "pending"), "{", `{"metadata": {"_internal": true}, `, 1)}, nil, nil, ""},
		"a half-written file":     {files{"1.json": `{"id": "1", "sub`, "2.json": task("2", "pending")}, items{item(1, provider.Active)}, nil, "T1 active, T2 open"},
		"collected when finished": {files{".highwatermark": "2"}, items{item(1, provider.Done), item(2, provider.Open)}, items{item(2, provider.Done)}, "T1 done, T2 done"},
		"collected unseen":        {files{".highwatermark": "1"}, nil, items{item(1, provider.Done)}, "T1 done"},
		"deleted by another":      {files{".highwatermark": "1"}, items{item(1, provider.Open)}, nil, ""},
		"deleted when finished":   {files{".highwatermark": "1"}, items{item(1, provider.Done)}, items{item(1, provider.Dropped)}, ""},
		"a fork's parent's task":  {files{"1.json": task("1", "pending")}, nil, items{item(1, provider.Done), item(2, provider.Done)}, "T1 open"},
		"long since collected":    {files{".highwatermark": "1001"}, items{item(1, provider.Done), item(2, provider.Done)}, nil, "T2 done"},
		"another shape":           {files{"1.json": `{"task": {"title": "T1"}}`}, nil, nil, "unreadable"},
		"no directory":            {nil, items{item(1, provider.Open)}, nil, "unreadable"},
	} {
		t.Run(name, func(t *testing.T) {
			config := t.TempDir()
			testkit.Write(t, filepath.Join(config, "tasks", "other", ".lock"), "")
			for file, content := range c.files {
				testkit.Write(t, filepath.Join(config, "tasks", "my-list", file), content)
			}
			store, found := claude.StoreOf(filepath.Join(config, "projects", "app", "s1.jsonl"), "my/list")
			list, isReadable := store.Read(t.Context(), c.earlier, c.own)
			var got []string
			for _, item := range list {
				got = append(got, item.Text+" "+string(item.State))
			}
			if !isReadable {
				got = []string{"unreadable"}
			}
			if !found || strings.Join(got, ", ") != c.want {
				t.Errorf("got %q (found: %v), want %q", got, found, c.want)
			}
		})
	}
}
