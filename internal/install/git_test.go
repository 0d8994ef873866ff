package install_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
)

func newRepo(t *testing.T) (p *testkit.Project, sh func(script string) string) {
	t.Parallel()
	p = testkit.NewProject(t)
	sh = func(script string) string {
		t.Helper()
		return p.Run("sh", "-ec", "exec 2>&1\n"+script)
	}
	sh("git init -q --template=; mkdir .git/hooks; echo '- [ ] Cache' > PLAN.md; git add .; git commit -qm Start")
	return p, sh
}

const describeHooks = `cd .git/hooks; find . | sort | while read -r f; do ls -ld "$f" | cut -c1-10; echo "$f"; readlink "$f" || test -d "$f" || cat "$f"; done`

func TestEarlierHookRunsAsBefore(t *testing.T) {
	const inShell = "echo \"$(basename \"$0\") $1 $(wc -w | tr -d ' ')\"\nexit 7\n"
	const inPerl = "#!/usr/bin/env perl\nuse File::Basename; my @in = split ' ', <STDIN>; print basename($0), \" $ARGV[0] \", scalar @in, \"\\n\"; exit 7;\n"
	for name, test := range map[string]struct {
		script string
		linked bool
	}{
		"shell":                 {"#!/bin/sh -eu\n" + inShell, false},
		"no first line":         {inShell, false},
		"linked shell":          {"#!/bin/sh\n" + inShell, true},
		"perl":                  {inPerl, false},
		"linked perl":           {inPerl, true},
		"perl with a neighbour": {"#!/usr/bin/env perl\n(my $near = $0) =~ s{[^/]*$}{neighbour}; my @in = split ' ', <STDIN>; print \"post-rewrite $ARGV[0] \", scalar @in, \"\\n\" if -e $near; exit 7;\n", false},
	} {
		t.Run(name, func(t *testing.T) {
			if _, err := exec.LookPath("perl"); err != nil && strings.Contains(name, "perl") {
				testkit.Missing(t, "perl")
			}
			p, sh := newRepo(t)
			testkit.Write(t, p.Path("script"), test.script)
			if sh("chmod 750 script; touch .git/hooks/neighbour"); test.linked {
				sh("ln -s ../../script .git/hooks/post-rewrite")
			} else {
				sh("cp -p script .git/hooks/post-rewrite")
			}
			before := sh(describeHooks)
			sh("todosync hook install git --no-tick; todosync hook install git")
			if again := sh("todosync hook install git"); strings.Count(again, "is up to date") != 5 {
				t.Fatal(again)
			}
			if got := sh("git commit -q --amend -m Again; echo a b c | .git/hooks/post-rewrite rebase || echo $?"); got != "post-rewrite amend 2\npost-rewrite rebase 3\n7\n" {
				t.Fatal(got)
			}
			sh("todosync hook uninstall git")
			if after := sh(describeHooks); after != before || testkit.Read(t, p.Path("script")) != test.script {
				t.Fatalf("before:\n%s\nafter:\n%s", before, after)
			}
		})
	}
}

func TestDisabledHookStaysDisabled(t *testing.T) {
	_, sh := newRepo(t)
	sh(`printf '#!/bin/sh\necho ran\n' > .git/hooks/post-commit`)
	before := sh(describeHooks)
	sh("todosync hook install git")
	if out := sh("git commit -q --allow-empty -m '[DONE:1]'"); strings.Contains(out, "ran") || !strings.Contains(out, "✓ 1. Cache") {
		t.Fatal(out)
	}
	if sh("todosync hook uninstall git"); sh(describeHooks) != before {
		t.Fatal(sh(describeHooks))
	}
}

func TestBinaryAtAnAwkwardPathAndThenMissing(t *testing.T) {
	p, sh := newRepo(t)
	binary := filepath.Join(p.Home, `it's "my" $bin`, "todosync")
	testkit.Write(t, binary, testkit.Read(t, testkit.Binary(t)))
	path := "PATH=" + filepath.Join(p.Home, "tools")
	p.Env = append(p.Env, "BINARY="+binary)
	sh(`chmod +x "$BINARY"; mkdir ~/tools; ln -s "$(command -v git)" "$(command -v cat)" ~/tools`)
	p.Env = append(p.Env, path)
	sh(`"$BINARY" hook install git; "$BINARY" hook install gemini`)

	var settings struct {
		Hooks map[string][]struct{ Hooks []struct{ Command string } }
	}
	if err := json.Unmarshal([]byte(testkit.Read(t, p.Path(".gemini/settings.json"))), &settings); err != nil {
		t.Fatal(err)
	}
	agentCall := "echo '[]' | { " + settings.Hooks["AfterAgent"][0].Hooks[0].Command + "\n}"
	if out := sh("git commit -q --allow-empty -m '[DONE:1]'; " + agentCall); !strings.Contains(out, "✓ 1. Cache") || !strings.Contains(out, "systemMessage") {
		t.Fatal(out)
	}

	if err := os.Remove(binary); err != nil {
		t.Fatal(err)
	}
	if out := sh("git checkout -qb f; git commit -q --amend --allow-empty -m x; " + agentCall); out != "{}\n" {
		t.Fatal(out)
	}
	if out := p.Run("todosync", "doctor"); strings.Count(out, "cannot find "+binary) != 2 {
		t.Fatal(out)
	}
}
