package tasklist

import (
	"encoding/json"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
)

func mustApply(t testing.TB, list Snapshot, calls ...string) Result {
	t.Helper()
	result := Result{Snapshot: list}
	for _, arguments := range calls {
		call, err := ParseCall([]byte(arguments))
		if err == nil {
			result, err = result.Apply(call)
		}
		if err != nil {
			t.Fatalf("%s: %v", arguments, err)
		}
	}
	return result
}

// sample has #1 pending, #2 in progress, #3 completed and #4 deleted; #2 waits for #1, and #4 for #2.
func sample(t testing.TB) Snapshot {
	return mustApply(t, Empty("x"),
		`{"action":"create","subject":"a","metadata":{"k":1}}`,
		`{"action":"create","tasks":[{"subject":"b","blockedBy":[1]},{"subject":"c","status":"completed"},{"subject":"d"}]}`,
		`{"action":"update","id":2,"status":"in_progress"}`,
		`{"action":"update","id":3,"status":"completed"}`,
		`{"action":"update","id":4,"addBlockedBy":[2]}`,
		`{"action":"update","id":3,"addBlockedBy":[4]}`,
		`{"action":"delete","id":4,"note":"moot"}`,
	).Snapshot
}

func encode(value any) string {
	data, _ := json.Marshal(value)
	return string(data)
}

func TestAcceptedCalls(t *testing.T) {
	for _, row := range []struct {
		call, task string
		changed    bool
	}{
		{`{"action":"create","subject":" e ","status":"completed","description":"","blockedBy":[3,1,3]}`, `{"id":5,"subject":" e ","status":"pending","blockedBy":[3,1,3]}`, true},
		{`{"action":"create","subject":"e","owner":"o","activeForm":"f","metadata":{"a":null}}`, `{"id":5,"subject":"e","status":"pending","activeForm":"f","owner":"o"}`, true},
		{`{"action":"update","id":2,"status":"completed"}`, `{"id":2,"subject":"b","status":"completed","blockedBy":[1]}`, true},
		{`{"action":"update","id":2,"removeBlockedBy":[1,99]}`, `{"id":2,"subject":"b","status":"in_progress"}`, true},
		{`{"action":"update","id":2,"removeBlockedBy":[1],"addBlockedBy":[1,1]}`, `{"id":2,"subject":"b","status":"in_progress","blockedBy":[1]}`, false},
		{`{"action":"update","id":2,"subject":"","blockedBy":[3]}`, `{"id":2,"subject":"","status":"in_progress","blockedBy":[1]}`, true},
		{`{"action":"update","id":1,"metadata":{"n":12345678901234567890}}`, `{"id":1,"subject":"a","status":"pending","metadata":{"k":1,"n":12345678901234567890}}`, true},
		{`{"action":"update","id":1,"metadata":{"k":null}}`, `{"id":1,"subject":"a","status":"pending"}`, true},
		{`{"action":"update","id":1,"status":"pending","subject":"a","note":null}`, `{"id":1,"subject":"a","status":"pending","metadata":{"k":1}}`, false},
		{`{"action":"update","id":4,"note":"later"}`, `{"id":4,"subject":"d","status":"deleted","blockedBy":[2],"note":"later"}`, true},
		{`{"action":"delete","id":3,"note":"undone"}`, `{"id":3,"subject":"c","status":"deleted","blockedBy":[4],"note":"undone"}`, true},
		{`{"action":"create","subject":"e","tasks":[],"id":0,"status":""}`, `{"id":5,"subject":"e","status":"pending"}`, true},
		{`{"action":"create","subject":"","note":"","metadata":{},"blockedBy":[],"tasks":[{"subject":"e","blockedBy":[1.0]}]}`, `{"id":5,"subject":"e","status":"pending","blockedBy":[1]}`, true},
		{`{"action":"update","id":2.0,"removeBlockedBy":[1e0],"tasks":[]}`, `{"id":2,"subject":"b","status":"in_progress"}`, true},
		{`{"action":"get","id":4}`, `{"id":4,"subject":"d","status":"deleted","blockedBy":[2],"note":"moot"}`, false},
	} {
		before := sample(t)
		result := mustApply(t, before, row.call)
		if got := encode(result.Concerned()); got != "["+row.task+"]" || result.Changed != row.changed {
			t.Errorf("%s\n got %s, changed %v\nwant [%s], changed %v", row.call, got, result.Changed, row.task, row.changed)
		}
		if rose := result.Revision > before.Revision; rose != row.changed || !reflect.DeepEqual(before, sample(t)) {
			t.Errorf("%s: revision %d after %d, or its input was modified", row.call, result.Revision, before.Revision)
		}
	}
}

func TestRejectedCalls(t *testing.T) {
	for arguments, cause := range map[string]string{
		`{}`:                                    "no action",
		`[]`:                                    "one JSON object",
		`{"action":"restore"}`:                  `unknown action "restore"`,
		`{"action":"get","id":"1"}`:             `"id" takes a whole number`,
		`{"action":"get","id":1.5}`:             `"id" takes a whole number`,
		`{"action":"create","title":"e"}`:       `unknown field "title"`,
		`{"action":"create"}`:                   "needs a subject",
		`{"action":"create","subject":" \n"}`:   "needs a subject",
		`{"action":"create","tasks":[]}`:        "is empty",
		`{"action":"update","status":"x"}`:      "needs an id",
		`{"action":"update","id":9,"note":""}`:  "#9 does not exist",
		`{"action":"delete","id":4}`:            "already deleted",
		`{"action":"delete"}`:                   "needs an id",
		`{"action":"get","id":0}`:               "#0 does not exist",
		`{"action":"list","status":"finished"}`: "unknown status",

		`{"action":"create","tasks":["x"]}`:                                             `each entry of "tasks" must be an object with a "subject", found string`,
		`{"action":"create","tasks":"x"}`:                                               `"tasks" takes an array`,
		`{"action":"update","id":1,"addBlockedBy":["2"]}`:                               `"addBlockedBy" takes an array of whole numbers`,
		`{"action":"get","id":1e99}`:                                                    `"id" takes a whole number`,
		`{"action":"create","subject":"e","blockedBy":[5]}`:                             "#5 does not exist",
		`{"action":"create","subject":"e","blockedBy":[4]}`:                             "#4 is deleted",
		`{"action":"create","subject":"e","tasks":[{"subject":"f"}]}`:                   "not both",
		`{"action":"create","blockedBy":[1],"tasks":[{"subject":"f"}]}`:                 "not both",
		`{"action":"create","tasks":[{"subject":"e"},{"subject":""}]}`:                  "entry 2 of the batch",
		`{"action":"create","tasks":[{"subject":"e"},{"subject":"f","blockedBy":[5]}]}`: "this batch would create it",
		`{"action":"update","id":1,"blockedBy":[3],"addBlockedBy":[]}`:                  "no field to change",
		`{"action":"update","id":1,"status":"done"}`:                                    "unknown status",
		`{"action":"update","id":1,"status":"completed","addBlockedBy":[1]}`:            "by itself",
		`{"action":"update","id":1,"addBlockedBy":[9]}`:                                 "#9 does not exist",
		`{"action":"update","id":1,"addBlockedBy":[4]}`:                                 "#4 is deleted",
		`{"action":"update","id":1,"subject":"z","addBlockedBy":[2]}`:                   "cycle: #1 → #2 → #1",
		`{"action":"update","id":1,"addBlockedBy":[3]}`:                                 "cycle: #1 → #3 → #4 → #2 → #1",
	} {
		result := Result{Snapshot: sample(t)}
		call, err := ParseCall([]byte(arguments))
		if err == nil {
			result, err = result.Apply(call)
		}
		if err == nil || !strings.Contains(ErrorText(err), cause) || !strings.Contains(ErrorText(err), "\nHint: ") {
			t.Errorf("%s: got %v, want a rejection with %q and a hint", arguments, err, cause)
		}
		if !reflect.DeepEqual(result.Snapshot, sample(t)) {
			t.Errorf("%s changed the list: %s", arguments, encode(result))
		}
	}
}

func TestTransitions(t *testing.T) {
	statuses := []Status{Pending, InProgress, Completed, Deleted}
	for i, row := range []string{"yyyy", "yyyy", "nnyy", "nnny"} {
		for j, to := range statuses {
			if _, err := sample(t).Apply(Call{Action: Update, ID: new(i + 1), Status: to}); (err == nil) != (row[j] == 'y') {
				t.Errorf("%s to %s: %v", statuses[i], to, err)
			}
		}
	}
}

func TestText(t *testing.T) {
	for call, want := range map[string]string{
		`{"action":"list"}`:                                                  "- #1 a (pending)\n- #2 b (in_progress); blocked by #1\n- #3 c (completed); blocked by #4\n1 of 3 completed.",
		`{"action":"list","status":"deleted"}`:                               "- #4 d (deleted); blocked by #2; note: moot\n1 of 3 completed.",
		`{"action":"update","id":1,"subject":" "}`:                           "Updated:\n- #1 (no subject) (pending)\nWarning: task #1 has no subject: an empty one erases it, so give it again.\n1 of 3 completed.",
		`{"action":"create","tasks":[{"subject":"e","status":"completed"}]}`: "Created:\n- #5 e (pending)\nWarning: the status was ignored: a new task is pending until it is updated.\n1 of 4 completed.",
		`{"action":"clear"}`:                                                 "Cleared the list (4 removed).",
		`{"action":"get","id":1}`:                                            "#1 a (pending)\nmetadata: {\"k\":1}",
		`{"action":"create","subject":"e\n\u001b[m"}`:                        "Created:\n- #5 e \uFFFD[m (pending)\n1 of 4 completed.",
	} {
		if got := mustApply(t, sample(t), call).Text(); got != want {
			t.Errorf("%s\n got %q\nwant %q", call, got, want)
		}
	}
}

func TestIDsNeverComeBack(t *testing.T) {
	earlier := sample(t)
	later := mustApply(t, earlier, `{"action":"clear"}`, `{"action":"create","subject":"e"}`)
	if later.Op.TaskID != 5 || len(later.Tasks) != 1 {
		t.Fatalf("after clear: %s", encode(later))
	}
	restored, err := later.Restore(earlier)
	if err != nil || !restored.SameTasks(earlier) || restored.NextID != 6 || restored.Revision != later.Revision+1 {
		t.Fatalf("restored %s, %v", encode(restored), err)
	}
	if again, _ := restored.Restore(earlier); again.Changed {
		t.Error("a second restore changed the list")
	}
	if kept, err := later.Restore(Snapshot{}); err == nil || !kept.SameTasks(later.Snapshot) {
		t.Error("a snapshot with no tasks array was restored")
	}
	if parsed, err := ParseSnapshot([]byte(encode(later))); err != nil || !reflect.DeepEqual(parsed, later.Snapshot) {
		t.Errorf("a result does not read back as its snapshot: %v, %v", parsed, err)
	}
}

func TestSchemaNamesEveryField(t *testing.T) {
	var schema struct {
		Properties map[string]struct {
			Items struct{ Properties map[string]any }
		}
	}
	if err := json.Unmarshal([]byte(Schema), &schema); err != nil {
		t.Fatal(err)
	}
	for typ, got := range map[reflect.Type][]string{
		reflect.TypeFor[Call]():   slices.Sorted(maps.Keys(schema.Properties)),
		reflect.TypeFor[Fields](): slices.Sorted(maps.Keys(schema.Properties["tasks"].Items.Properties)),
	} {
		var want []string
		for _, field := range reflect.VisibleFields(typ) {
			if name, _, _ := strings.Cut(field.Tag.Get("json"), ","); name != "" {
				want = append(want, name)
			}
		}
		if slices.Sort(want); !slices.Equal(got, want) {
			t.Errorf("%v has %v, and the schema %v", typ, want, got)
		}
	}
}

// FuzzCall checks that whatever a call does, the list can be saved and read back.
func FuzzCall(f *testing.F) {
	f.Add(`{"action":"update","id":2,"addBlockedBy":[3],"removeBlockedBy":[1],"metadata":{"a":[1]}}`)
	f.Add(`{"action":"create","tasks":[{"subject":"\u0000","blockedBy":[1]}]}`)
	f.Fuzz(func(t *testing.T, arguments string) {
		call, _ := ParseCall([]byte(arguments))
		result, _ := sample(t).Apply(call)
		data, err := file{Snapshot: result.Snapshot}.encode()
		if err != nil {
			t.Fatal(err)
		}
		if read, err := decodeFile(data, "x"); err != nil || !read.SameTasks(result.Snapshot) || result.Text() == "" {
			t.Fatalf("%s: %v", data, err)
		}
	})
}
