package hook_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/testkit"
)

type fields = map[string]any

// A plugin stands in for OpenCode's, with one session. The real one is run in internal/live.
type plugin struct {
	project
	id       string
	created  int64
	messages []fields
	// limits has the limit of each call for the last event.
	limits []int
}

const openCodePlan = "- [ ] Store\n- [ ] Router\n- [ ] Manual\n"

// newPlugin returns a session that has had one prompt, and been briefed.
func newPlugin(t *testing.T) *plugin {
	p := &plugin{project: newProject(t), id: "ses_1", created: time.Now().UnixMilli()}
	p.write("PLAN.md", openCodePlan)
	p.Run("todosync", "mirror", "PLAN.md")
	wantText(t, p.prompt("Carry on"), `2 "Router"`)
	return p
}

// add returns the new message's info. It is completed, if it is a reply.
func (p *plugin) add(role string, parts ...fields) fields {
	now := max(time.Now().UnixMilli(), p.created)
	info := fields{"id": fmt.Sprint("msg_", p.id, time.Now().UnixNano(), len(p.messages)), "role": role, "time": fields{"created": now, "completed": now}}
	p.messages = append(p.messages, fields{"info": info, "parts": parts})
	return info
}

func (p *plugin) addRunning(parts ...fields) (finish func()) {
	times := p.add("assistant", parts...)["time"].(fields)
	delete(times, "completed")
	return func() { times["completed"] = times["created"] }
}

func textPart(text string) fields { return fields{"type": "text", "text": text} }

func listArgs(task, status string) fields {
	return fields{"todos": []fields{{"content": task, "status": status}}}
}

func listPart(call, task, status string) fields {
	return fields{"type": "tool", "tool": "todowrite", "callID": call, "state": fields{"status": "completed", "input": listArgs(task, status)}}
}

func (p *plugin) send(event string, more fields, flags ...string) gjson.Result {
	p.t.Helper()
	for p.limits = []int{20}; ; {
		limit := p.limits[len(p.limits)-1]
		payload := fields{
			"version": 1, "event": event, "worktree": p.Dir, "limit": limit, "messages": p.messages[max(0, len(p.messages)-limit):],
			"session": fields{"id": p.id, "directory": p.Dir, "time": fields{"created": p.created}}, "hadPrompt": true, "isInformed": true,
		}
		maps.Copy(payload, more)
		data, _ := json.Marshal(payload)
		cmd := p.Command("todosync", append([]string{"hook", "opencode"}, flags...)...)
		cmd.Stdin = strings.NewReader(string(data))
		out, err := cmd.Output()
		if err != nil || !gjson.ValidBytes(out) {
			p.t.Fatalf("%v: %s", err, out)
		}
		wanted := int(gjson.GetBytes(out, "wanted").Int())
		if wanted == 0 {
			return gjson.ParseBytes(out)
		}
		p.limits = append(p.limits, wanted)
	}
}

const forModel = "hookSpecificOutput.additionalContext"

func (p *plugin) prompt(text string) string {
	p.t.Helper()
	defer p.add("user", textPart(text))
	return p.send("prompt", fields{"prompt": []fields{textPart(text)}}).Get(forModel).Str
}

func (p *plugin) reply(text string) {
	p.t.Helper()
	p.add("assistant", textPart(text))
	p.send("idle", nil)
}

func (p *plugin) kept() (path string) {
	p.t.Helper()
	_ = filepath.WalkDir(p.Home, func(found string, _ os.DirEntry, _ error) error {
		if filepath.Base(filepath.Dir(found)) == "opencode-1" {
			path = found
		}
		return nil
	})
	return path
}

func (p *plugin) wantTask(want string) {
	p.t.Helper()
	if got := slices.DeleteFunc(p.todos(), func(todo string) bool { return !strings.Contains(todo, "Task") }); strings.Join(got, "; ") != want {
		p.t.Errorf("the tasks' todos are %q, want %q", got, want)
	}
}

func TestOpenCodeSendsOnlyWhatIsNew(t *testing.T) {
	p := newPlugin(t)
	p.reply("Looking.")
	p.prompt("A private question")
	p.add("assistant", textPart("Store [DONE:1]"))
	for i := range 200 {
		p.add("assistant", textPart("A private answer"), listPart(fmt.Sprint(i), fmt.Sprint("Task ", i), "pending"))
	}
	p.reply("Done.")
	p.wantTicked("PLAN.md", "Store")
	p.wantTask("1. Task 199: open")
	if kept := testkit.Read(t, p.kept()); len(p.limits) != 3 || strings.Contains(kept, "private") || strings.Count(kept, "Task") != 1 {
		t.Errorf("after calls with the limits %v, this is kept:\n%s", p.limits, kept)
	}
	wantSilence(t, p.prompt("Next"))
	p.reply("Router [DONE:2]")
	p.wantTicked("PLAN.md", "Store", "Router")
	if len(p.limits) != 1 {
		t.Errorf("a short turn took calls with the limits %v", p.limits)
	}
}

func TestOpenCodeMessagesThatAreNotWholeYet(t *testing.T) {
	p := newPlugin(t)
	growing := textPart("Store [DONE:1]")
	finish := p.addRunning(growing)
	p.send("idle", nil) // of the turn before, and late
	growing["text"] = "Store [DONE:1] is what I will write once the tests pass."
	finish()
	p.send("idle", nil)
	p.wantTicked("PLAN.md")

	p.write("docs/plans/billing.md", "- [ ] Invoice\n- [ ] Refund\n")
	p.add("user")
	p.send("idle", nil)
	p.messages[len(p.messages)-1]["parts"] = []fields{textPart("Work on docs/plans/billing.md")}
	p.addRunning(textPart("Refund [DONE:2]")) // OpenCode crashed here
	p.reply("Back again.")
	p.wantTicked("docs/plans/billing.md", "Refund")
}

func TestOpenCodeListComesFromTheCallUntilThatIsStored(t *testing.T) {
	p := newPlugin(t)
	call := fields{"call": fields{"tool": "todowrite", "callID": "first", "args": listArgs("Task A", "pending")}}
	finish := p.addRunning()
	p.send("tool", call)
	p.wantTask("1. Task A: open")

	finish()
	p.messages[len(p.messages)-1]["parts"] = []fields{listPart("first", "Task A", "pending")}
	p.add("assistant", listPart("second", "Task A", "completed"))
	p.addRunning()
	p.send("tool", call) // a call that is late must not bring its old list back
	p.wantTask("1. Task A: done")
}

func TestOpenCodeIsBriefedAfterAnUndo(t *testing.T) {
	for _, noticedAt := range []string{"prompt", "idle", "a busy prompt"} {
		t.Run(noticedAt, func(t *testing.T) {
			p := newPlugin(t)
			p.add("assistant", textPart("Looking."))
			if !p.send("idle", nil).Get(forModel).Exists() {
				t.Error("an ordinary turn's end asks for a briefing")
			}
			p.write("PLAN.md", "- [ ] Read\n"+openCodePlan)
			wantText(t, p.prompt("I changed it"), `3 "Router"`)
			p.reply("Noted.")
			p.messages = p.messages[:2]

			if noticedAt == "a busy prompt" {
				release := p.holdGuard()
				defer release()
			}
			if noticedAt == "prompt" {
				wantText(t, p.prompt("Again"), `3 "Router"`)
			} else if answer := p.send(strings.TrimPrefix(noticedAt, "a busy "), nil); answer.Get(forModel).Exists() {
				t.Errorf("the plugin is told that the model is informed: %s", answer.Raw)
			}
		})
	}
}

func TestOpenCodeIsBriefedWhenThePluginSaysThatItIsNot(t *testing.T) {
	p := newPlugin(t)
	p.reply("Looking.")
	wantText(t, p.send("prompt", fields{"isInformed": false}).Get(forModel).Str, `2 "Router"`)
}

func TestOpenCodeOldSessionThatIsOnlyCompactedTicksNothing(t *testing.T) {
	p := newPlugin(t)
	p.id = "ses_old"
	p.add("assistant", textPart("Store [DONE:1]"))
	p.add("user", fields{"type": "compaction"})
	p.add("assistant", textPart("Manual [DONE:3]"))["summary"] = true
	p.send("idle", fields{"hadPrompt": false})
	p.wantTicked("PLAN.md")
}

func TestOpenCodeLosesNothingWithWhatIsKept(t *testing.T) {
	for _, damage := range []string{"", "{", `{"through":"THROUGH","settled":99}`, `{"through":"THROUGH","settled":-1}`} {
		t.Run(damage, func(t *testing.T) {
			p := newPlugin(t)
			p.reply("Store [DONE:1]")
			p.Run("todosync", "reopen", "1")
			testkit.Write(t, p.kept(), strings.Replace(damage, "THROUGH", gjson.Get(testkit.Read(t, p.kept()), "through").Str, 1))
			p.prompt("Next")
			p.reply("Router [DONE:2]")
			p.wantTicked("PLAN.md", "Router")
		})
	}
}

func TestOpenCodeApproval(t *testing.T) {
	const plan = "# Cache\n\n- [ ] Pick a café\n"
	for name, c := range map[string]struct {
		path, content string
		isSynthetic   bool
		wantSaved     bool
	}{
		"clean":               {".opencode/plans/1-a.md", plan, true, true},
		"BOM and CRLF":        {".opencode/plans/1-a.md", "\uFEFF" + strings.ReplaceAll(plan, "\n", "\r\n"), true, true},
		"outside git":         {"../data/plans/1-a.md", plan, true, true},
		"never written":       {".opencode/plans/1-a.md", "", true, false},
		"typed by the user":   {".opencode/plans/1-a.md", plan, false, false},
		"not among the plans": {"notes/1-a.md", plan, true, false},
	} {
		t.Run(name, func(t *testing.T) {
			p := newPlugin(t)
			if c.content != "" {
				p.write(c.path, c.content)
			}
			p.addRunning()
			p.add("user", fields{"type": "text", "synthetic": c.isSynthetic, "text": "The plan at " + c.path + " has been approved."})
			told := p.send("tool", fields{"call": fields{"tool": "plan_exit"}}).Get(forModel).Str
			if _, err := os.Stat(p.Path(".pi/plans/cache.md")); (err == nil) != c.wantSaved || strings.Contains(told, "1. Pick a café") != c.wantSaved {
				t.Errorf("%v; the model was told %q", err, told)
			}
		})
	}
}

func TestOpenCodeFlagsAndUnknownPayloads(t *testing.T) {
	p := newPlugin(t)
	p.add("assistant", textPart("Store [DONE:1]"))
	before := testkit.Snapshot(t, filepath.Dir(p.Dir))
	p.send("idle", nil, "--dry-run")
	if testkit.Snapshot(t, filepath.Dir(p.Dir)) != before {
		t.Error("a dry run wrote a file")
	}
	for event, more := range map[string]fields{"idle": {"version": 2}, "nap": nil, "tool": {"session": fields{}}, "prompt": {"messages": "none"}} {
		wantText(t, p.send(event, more).Get("systemMessage").Str, "check for a newer todosync")
	}
	p.send("idle", nil, "--no-tick")
	p.wantTicked("PLAN.md")
	wantText(t, strings.Join(p.todos(), "; "), "1. Store: done")
}
