package codex_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	. "github.com/todosync/todosync/internal/agent/agenttest" //nolint:revive // its names read as a transcript does
	"github.com/todosync/todosync/internal/agent/codex"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/internal/transcript"
)

// A home is a Codex home, whose path has characters that a glob would take for its own.
type home struct {
	t   *testing.T
	dir string
}

func newHome(t *testing.T) home { return home{t, filepath.Join(t.TempDir(), "[codex]")} }

func (h home) save(folder, ids, content string) string {
	path := filepath.Join(h.dir, folder, "rollout-2026-01-02T03-04-05-"+ids+".jsonl")
	testkit.Write(h.t, path, content)
	return path
}

const day, nextDay = "sessions/2026/01/02", "sessions/2026/01/03"

// goesOn is the header of a file that continues the one whose name ends in base, after kept.
func goesOn(id, forkedFrom, base, kept string) string {
	return fmt.Sprintf(`{"type":"session_meta","payload":{"id":%q,"forked_from_id":%q,"history_base":{"thread_id":%q,"end_byte_offset":%d}}}`+"\n", id, forkedFrom, base, len(kept))
}

func works(prompt, id, task, answer string) string {
	return asks("default", prompt) + CodexPlan(id, task) + CodexUpdated(id) + CodexMessage("assistant", answer)
}

func TestARewindKeepsWhatCameBeforeIt(t *testing.T) {
	h := newHome(t)
	kept := CodexHeader + works("See a.md", "c1", "A", "[DONE:1]")
	first := MustRead(t, h.save(day, "s1", kept+works("See b.md", "c2", "B", "[DONE:2]")), transcript.Options{})
	again := goesOn("s1", "", "s1", kept) + asks("default", "Again") + CodexMessage("assistant", "[DONE:2]")
	path := h.save(day, "s1_r1", again)
	second := MustRead(t, path, transcript.Options{})
	WantFacts(t, second, "list update_plan; 1 open A; markers 1 2")
	WantTurns(t, second, "2 turns; a.md@1; [DONE:1]@1; [DONE:2]@2")
	sibling := MustRead(t, h.save(day, "s1_r2", again), transcript.Options{})
	if key := second.Markers[1].Key; second.Markers[0].Key != first.Markers[0].Key || key == first.Markers[1].Key || key == sibling.Markers[1].Key {
		t.Errorf("the markers %+v became %+v, and then %+v", first.Markers, second.Markers, sibling.Markers)
	}

	chained := h.save(day, "s1_r3", goesOn("s1", "", "r1", again)+works("More", "c3", "C", "[DONE:3]"))
	WantFacts(t, MustRead(t, chained, transcript.Options{}), "list update_plan; 1 open C; markers 1 2 3")
	if !codex.MayHaveBase(path) || codex.MayHaveBase(h.save(day, "s1", kept)) {
		t.Error("only a file that has a base may take long to read")
	}

	repeats := h.save(day, "s1_r4", goesOn("s1", "", "s1", kept)+CodexMessage("assistant", "[DONE:1]"))
	withBase := MustRead(t, repeats, transcript.Options{})
	if err := os.Remove(h.save(day, "s1", "")); err != nil {
		t.Fatal(err)
	}
	WantFacts(t, MustRead(t, path, transcript.Options{Checkpoint: second.Checkpoint}), "list update_plan; 1 open A; markers 1 2")
	if alone := MustRead(t, repeats, transcript.Options{}); alone.Markers[0].Key != withBase.Markers[0].Key {
		t.Error("a marker's key depends on whether its base can be read")
	}
}

func TestAForkHasItsParentsListAndPlanButNotItsMarkers(t *testing.T) {
	for _, folder := range []string{day, "archived_sessions"} {
		h := newHome(t)
		kept := CodexHeader + proposes("B") + works(implement, "c1", "A", "[DONE:1]")
		parentPath := h.save(folder, "s1", kept)
		parent := MustRead(t, parentPath, transcript.Options{})
		fork := MustRead(t, h.save(nextDay, "s2", goesOn("s2", "s1", "s1", kept)+CodexMessage("assistant", "[DONE:2]")), transcript.Options{})
		WantFacts(t, fork, `list update_plan; 1 open A; markers 2+; plan text text="B\n" executing`)
		if fork.ID != "s2" || fork.ParentPath != parentPath || fork.Plan.Key != parent.Plan.Key || fork.Markers[0].Approval != parent.Plan.Key {
			t.Errorf("the fork is %+v", fork)
		}
	}
}

func TestABaseThatCannotBeReadIsSaid(t *testing.T) {
	kept := CodexHeader + works("Go", "c1", "A", "Done.")
	padding := strings.Repeat("\n", len(kept))
	for name, base := range map[string]string{"missing": "", "cut": kept[:len(kept)/2], "no rollout": "text" + padding, "a cycle": goesOn("s1", "", "r1", kept) + padding} {
		t.Run(name, func(t *testing.T) {
			h := newHome(t)
			if base != "" {
				h.save(day, "s1", base)
			}
			s := MustRead(t, h.save(day, "s1_r1", goesOn("s1", "", "s1", kept)+padding+CodexMessage("assistant", "[DONE:1]")), transcript.Options{})
			WantFacts(t, s, "markers 1; warning 0: the active branch starts at an entry whose parent is missing; what came before it is not read")
		})
	}
}
