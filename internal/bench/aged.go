//go:build unix

package main

import (
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

const (
	agedSteps = 20
	// One plan in abandonEvery is left half done.
	abandonEvery = 30
	livePlan     = "docs/plans/live.md"
)

// An age is how many plans and sessions a project has had.
type age struct {
	plans, sessions int
	// hasTasks is set if the plans are in Claude Code's task list too.
	hasTasks bool
}

var (
	newborn = age{}
	month   = age{plans: 30, sessions: 50}
	year    = age{plans: 300, sessions: 500}
)

// aged returns a repository in which a.plans plans have been worked through and a.sessions
// sessions mirrored, and which now uses livePlan. All rows of one age share the repository.
func (b *bench) aged(a age) string {
	if dir := b.agedDirs[a]; dir != "" {
		return dir
	}
	dir, transcripts := b.repository(), b.folder()
	b.agedDirs[a] = dir
	if a.hasTasks {
		commands{{b.todosync, "hook", "install", "claude", "--tasks"}}.run(dir, "")
	}
	sessions := 0
	for n := 1; n <= a.plans; n++ {
		plan, last := fmt.Sprintf("docs/plans/feature-%03d.md", n), agedSteps
		if n%abandonEvery == 0 {
			last /= 2
		}
		write(filepath.Join(dir, plan), planText("feature "+strconv.Itoa(n)))
		commands{{b.todosync, "use", plan}, {b.todosync, "done", "1-" + strconv.Itoa(last)}}.run(dir, "")
		for ; sessions < n*a.sessions/a.plans; sessions++ {
			id := "session-" + strconv.Itoa(sessions)
			s := newSession(filepath.Join(transcripts, id+".jsonl"), id, 1)
			commands{{b.todosync, "hook", "pi", "start"}}.run(dir, piPayload(id, s.path))
		}
	}
	write(filepath.Join(dir, livePlan), planText("the live feature"))
	commands{{b.todosync, "use", livePlan}, {"git", "add", "docs"}, {"git", "commit", "-qm", "Add the plans"}}.run(dir, "")
	todos := len(must(filepath.Glob(filepath.Join(dir, ".pi/todos/*.md"))))
	if want := (a.plans+1)*agedSteps + a.sessions*sessionTasks; todos != want {
		log.Panicf("%s has %d todos, and should have %d", dir, todos, want)
	}
	return dir
}

func (b *bench) repository() string {
	dir := b.folder()
	write(filepath.Join(dir, ".gitconfig"), "[user]\nname = Bench\nemail = bench@example.com\n[gc]\nauto = 0\n")
	commands{{"git", "init", "-q"}, {b.todosync, "init"}}.run(dir, "")
	return dir
}

func planText(subject string) string {
	text := "# Build " + subject + "\n\n"
	for n := 1; n <= agedSteps; n++ {
		text += fmt.Sprintf("- [ ] Implement part %d of %s and cover it with tests\n", n, subject)
	}
	return text
}

func piPayload(id, transcript string) string {
	return fmt.Sprintf(`{"version":1,"mode":"tui","columns":100,"session":{"id":%q,"file":%q}}`, id, transcript)
}

// report returns a message with a marker for the live plan's first step. Each message
// is different, since todosync applies the same one only once.
func (b *bench) report() string {
	b.reports++
	return fmt.Sprintf("Part 1 of the live feature is in, at attempt %d. [DONE:1]", b.reports)
}

// ticking times a hook that ticks the live plan's first step. say puts the report
// where the hook will find it, and returns the hook's input.
func (b *bench) ticking(dir string, say func(report string) (input string), hook ...string) contender {
	input := ""
	return contender{
		prepare: func() string {
			commands{{b.todosync, "reopen", "1"}}.run(dir, "")
			input = say(b.report())
			return dir
		},
		input: func() string { return input },
		timed: commands{append([]string{b.todosync, "hook"}, hook...)},
		verify: func() {
			if !strings.Contains(string(must(os.ReadFile(filepath.Join(dir, livePlan)))), "- [x] Implement part 1 of") {
				log.Panicf("hook %q ticked nothing in %s", hook, dir)
			}
		},
	}
}

func claudeStop(report string) string {
	return fmt.Sprintf(`{"hook_event_name":"Stop","session_id":"claude","last_assistant_message":%q}`, report)
}

func claudeTurn(n int, report string) string {
	const line = `{"type":%q,"uuid":"%[1]s-%d","parentUuid":null,"sessionId":"claude","message":{"role":%[1]q,"content":[{"type":"text","text":%[3]q}]}}` + "\n"
	return fmt.Sprintf(line, "user", n, "Go on.") + strings.Replace(fmt.Sprintf(line, "assistant", n, report), "null", fmt.Sprintf(`"user-%d"`, n), 1)
}

func (b *bench) ageing() {
	t := table{"Work", "New", "After 300 plans and 500 sessions", "Ratio", "Target", "Peak memory, aged"}
	row := func(name, target string, side func(dir string) contender) {
		if b.wants(name) {
			t.printPair(name, target, compare(60, side(b.aged(newborn)), side(b.aged(year))))
		}
	}
	row("Claude Code's hook ticks", "2", func(dir string) contender { return b.ticking(dir, claudeStop, "claude") })
	row("a commit's hook ticks", "2", func(dir string) contender {
		return b.ticking(dir, func(report string) string {
			commands{{"git", "commit", "-q", "--allow-empty", "-m", report}}.run(dir, "")
			return ""
		}, "git", "post-commit")
	})
	piSession := func(dir, id string) (s *session, payload string) {
		s = newSession(filepath.Join(b.folder(), "session.jsonl"), id, 1)
		commands{{b.todosync, "hook", "pi", "start"}}.run(dir, piPayload(id, s.path))
		return s, piPayload(id, s.path)
	}
	row("pi's hook ticks, and draws the widget", "2", func(dir string) contender {
		s, payload := piSession(dir, "ticking")
		return b.ticking(dir, func(report string) string { s.say(report); return payload }, "pi", "sync")
	})
	row("Claude Code's hook briefs a new session", "2", func(dir string) contender {
		return contender{prepare: always(dir), timed: commands{{b.todosync, "hook", "claude"}}, input: func() string {
			b.reports++
			return fmt.Sprintf(`{"hook_event_name":"SessionStart","source":"startup","session_id":"new-%d"}`, b.reports)
		}}
	})
	row("Claude Code's hook ticks after pi has locked a todo", "none", func(dir string) contender {
		return b.ticking(dir, func(report string) string {
			lock := filepath.Join(dir, ".pi/todos/00000000.lock")
			write(lock, "{}")
			check(os.Remove(lock))
			return claudeStop(report)
		}, "claude")
	})
	if name := "Claude Code's hook ticks, with `--tasks`"; b.wants(name) {
		t.printPair(name, "none", compare(60, b.tickingWithTasks(newborn), b.tickingWithTasks(year)))
	}
}

// tickingWithTasks tells the hook its list and its transcript, as Claude Code does.
func (b *bench) tickingWithTasks(a age) contender {
	a.hasTasks = true
	dir := b.aged(a)
	list := must(filepath.Glob(filepath.Join(dir, ".claude/tasks/*")))[0]
	if tasks := len(must(filepath.Glob(list + "/*.json"))); tasks != (a.plans+1)*agedSteps {
		log.Panicf("%s has %d tasks", list, tasks)
	}
	transcript, turns := filepath.Join(dir, ".claude/projects/bench/claude.jsonl"), ""
	c := b.ticking(dir, func(report string) string {
		turns += claudeTurn(b.reports, report)
		write(transcript, turns)
		return strings.Replace(claudeStop(report), "{", fmt.Sprintf(`{"transcript_path":%q,`, transcript), 1)
	}, "claude")
	c.timed[0] = append([]string{"env", "CLAUDE_CODE_TASK_LIST_ID=" + filepath.Base(list)}, c.timed[0]...)
	return c
}

func (b *bench) surveys() {
	t := table{"Work", "Small", "Large", "Ratio", "Target", "Peak memory, large"}
	for _, args := range []string{"doctor", "status --all", "status --json", "plans"} {
		if name := "`" + args + "`, 30 and 300 plans with 50 and 500 sessions"; b.wants(name) {
			timed := commands{append([]string{b.todosync}, strings.Fields(args)...)}
			t.printPair(name, "12", compare(15, contender{prepare: always(b.aged(month)), timed: timed}, contender{prepare: always(b.aged(year)), timed: timed}))
		}
	}
	if name := "`plans` among 1,000 and 100,000 files"; b.wants(name) {
		timed := commands{{b.todosync, "plans"}}
		t.printPair(name, "2", compare(100, contender{prepare: always(b.crowded(1000)), timed: timed}, contender{prepare: always(b.crowded(100_000)), timed: timed}))
	}
}

// crowded returns a repository with ten plans, and other files in folders of 100. One in ten is Markdown.
func (b *bench) crowded(files int) string {
	dir := b.repository()
	for n := range files {
		extension := ".go"
		if n%10 == 0 {
			extension = ".md"
		}
		write(filepath.Join(dir, fmt.Sprintf("src/%d/%d/%d%s", n/10_000, n/100, n, extension)), "")
	}
	for n := range 10 {
		write(filepath.Join(dir, fmt.Sprintf("docs/plans/feature-%d.md", n)), planText("feature "+strconv.Itoa(n)))
	}
	commands{{"git", "add", "src", "docs"}, {"git", "commit", "-qm", "Add the files"}, {b.todosync, "use", "feature-0"}}.run(dir, "")
	return dir
}
