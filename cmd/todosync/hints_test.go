package main

import (
	"regexp"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
)

// Each case provokes a hint, in a subdirectory and about a plan whose name needs
// quoting and that is not the current one, and then gives the hint to a shell.
func TestAHintsCommandWorksAsPrinted(t *testing.T) {
	const (
		setUp = `git init -q; todosync init; todosync mirror "$P"; todosync use other.md; git add .; git commit -qm Plans`
		enter = `P="$PWD/docs/plans/my plan's \$HOME.md"; cd docs; `
		// closeTodo does what pi does.
		closeTodo = `f=$(grep -l '1. Schema' ../.pi/todos/*.md); sed 's/: "open"/: "closed"/' "$f" >x; mv x "$f"; `
	)
	command := regexp.MustCompile(`.*"(todosync [^"]*)"`) // the last of its line
	for name, c := range map[string]struct{ provoke, then string }{
		"a step that is done":      {`todosync done 1 --plan "$P"; todosync claim 1 --plan "$P"`, `grep -F '[ ] Schema' "$P"`},
		"another's claim":          {`todosync claim 1 --plan "$P" --as ann; todosync claim 1 --plan "$P" --as "b o'b"`, `todosync status "$P" | grep "b o'b"`},
		"another's release":        {`todosync claim 1 --plan "$P" --as ann; todosync release 1 --plan "$P"`, `! todosync status "$P" | grep ann`},
		"open sub-steps":           {`todosync done 2 --plan "$P"`, `grep -F '[x] Read' "$P"`},
		"a todo closed in pi":      {closeTodo + `todosync status "$P"`, `grep -F '[x] Schema' "$P"`},
		"a plan that is gone":      {`rm "$P"; todosync doctor`, `todosync doctor --strict`},
		"a plan without boxes":     {`printf '## Steps\n1. Add the store\n2. Wire it in\n' >"$P"; todosync check --complete "$P"`, `grep -F '[ ] Wire' "$P"`},
		"a step that is not there": {`todosync done 9 --plan "$P"`, `grep Schema ../hinted`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := testkit.NewProject(t)
			testkit.Write(t, p.Path("docs/plans/my plan's $HOME.md"), "- [ ] Schema\n- [ ] Queries\n  - [ ] Read\n  - [ ] Write\n")
			testkit.Write(t, p.Path("other.md"), "- [ ] One\n- [ ] Two\n")
			p.Run("sh", "-ec", enter+"cd ..; "+setUp)
			out := p.Try("sh", "-c", enter+c.provoke)
			hint := command.FindStringSubmatch(out.Stdout + out.Stderr)
			if hint == nil {
				t.Fatalf("no hint gives a command:\n%s%s", out.Stdout, out.Stderr)
			}
			if after := p.Try("sh", "-ec", strings.Join([]string{enter + hint[1] + " >../hinted", c.then}, "; ")); after.ExitCode != 0 {
				t.Errorf("%s\ndid not do its work:\n%s%s\nafter:\n%s%s", hint[1], after.Stdout, after.Stderr, out.Stdout, out.Stderr)
			}
		})
	}
}
