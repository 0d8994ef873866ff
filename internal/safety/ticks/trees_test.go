package ticks

import (
	"encoding/json"
	"fmt"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/todosync/todosync/internal/testkit"
)

// A tree is a work tree, or the colleague's clone.
type tree struct {
	name, dir string
	branch    *branch
	// files holds the plans as they were last written, checked out or checked.
	// A tick that a file has beyond these is todosync's.
	files versions
	// received holds the markers that have come here, and unsettled those that have no outcome yet.
	received  []*report
	unsettled []*delivery
	// pathsInUse holds the paths at which plans have been in use here since the state began.
	pathsInUse map[string]bool
	// journal is what "todosync log" last gave.
	journal []entry
}

// A branch stays in the tree in which it was made.
type branch struct {
	name string
	tree *tree
	// chosen is the plan of the branch's "use", unless a loss of state may have taken that.
	chosen  *plan
	commits map[*commit]bool
	// spent holds the reports whose steps were reopened after them, in this branch's history.
	spent map[*report]bool
	// reopenedAt has the place in the story where a step was last reopened, in this branch's history.
	reopenedAt map[*step]int
}

func newTree(name, dir string) *tree {
	return &tree{name: name, dir: dir, files: versions{}, pathsInUse: map[string]bool{}}
}

func newBranch(name string, tr *tree, from *branch) *branch {
	b := &branch{name, tr, from.chosen, map[*commit]bool{}, map[*report]bool{}, map[*step]int{}}
	b.inherit(from)
	return b
}

func (b *branch) inherit(from *branch) {
	maps.Copy(b.commits, from.commits)
	maps.Copy(b.spent, from.spent)
	for s, at := range from.reopenedAt {
		b.reopenedAt[s] = max(b.reopenedAt[s], at)
	}
}

// begin writes the plans, installs the hooks, and gives the colleague a clone.
func (h *history) begin() {
	h.unusedTexts = slices.Clone(stepTexts)
	h.random.Shuffle(len(stepTexts), func(i, j int) { h.unusedTexts[i], h.unusedTexts[j] = h.unusedTexts[j], h.unusedTexts[i] })
	tr := newTree("main", h.project.Dir)
	tr.branch = newBranch("main", tr, &branch{})
	h.trees, h.branches = []*tree{tr}, []*branch{tr.branch}
	count, hasRoot := 2+h.random.IntN(3), h.oneIn(3)
	if h.isPlain {
		count = 1
	}
	for i, name := range planNames[:count] {
		v := &version{plan: &plan{title: name}, path: "docs/plans/" + name + ".md"}
		if i == 0 && hasRoot {
			v.path = "PLAN.md"
		}
		if !h.isPlain && h.oneIn(2) {
			v.plan.style = style(1 + h.random.IntN(int(styleCount)-1))
		}
		for range 5 + h.random.IntN(2) + 8/count/count {
			v.lines = append(v.lines, h.newLine(v.plan))
		}
		h.plans = append(h.plans, v.plan)
		h.write(tr, v)
	}
	// A merge by lines could give a step twice, so git leaves each plan that both sides changed to resolveConflicts.
	testkit.Write(h.t, h.project.Path(".gitattributes"), "*.md merge=binary\n")
	testkit.Write(h.t, h.project.Path(".gitignore"), ".pi\n")
	testkit.Write(h.t, filepath.Join(h.project.Home, ".gitconfig"), "[merge]\ndirectoryRenames = false\n[maintenance]\nauto = false\n")
	h.run(tr, "git", "init", "-qb", "main")
	h.run(tr, "git", "add", "-A")
	h.run(tr, "git", "commit", "-qm", "Begin")

	h.colleague = newTree("colleague", filepath.Join(tr.dir, "..", "colleague"))
	h.colleague.branch, h.colleague.files = newBranch("main", h.colleague, tr.branch), maps.Clone(tr.files)
	h.run(tr, "git", "clone", "-q", ".", h.colleague.dir)
	h.run(tr, "todosync", "init")
	h.run(tr, "todosync", "hook", "install", "git")
	if !hasRoot || h.oneIn(3) {
		h.choosePlan(tr)
	}
}

// try runs a program in a tree. git gets a clock of its own, so that a seed always gives the same commits.
func (h *history) try(tr *tree, program string, args ...string) testkit.Outcome {
	p, date := *h.project, fmt.Sprintf("%d +0000", 1_700_000_000+60*len(h.story))
	p.Dir, p.Env = tr.dir, append(slices.Clip(p.Env), "GIT_AUTHOR_DATE="+date, "GIT_COMMITTER_DATE="+date)
	out := p.Try(program, args...)
	for said := range strings.Lines(out.Stderr) {
		if strings.HasPrefix(said, "warning: ") || strings.HasPrefix(said, "todosync: ") && !strings.Contains(said, "is now modified") {
			h.tell("    > %s", strings.TrimSpace(said))
		}
	}
	return out
}

func (h *history) run(tr *tree, program string, args ...string) string {
	h.t.Helper()
	out := h.try(tr, program, args...)
	if out.ExitCode != 0 {
		h.t.Fatalf("%s %q exited %d:\n%s%s", program, args, out.ExitCode, out.Stdout, out.Stderr)
	}
	return out.Stdout
}

func (h *history) ask(tr *tree, into any, args ...string) {
	h.t.Helper()
	h.must(json.Unmarshal([]byte(h.run(tr, "todosync", append(args, "--json")...)), into))
}

func (h *history) write(tr *tree, v *version) {
	h.tell("    %s has %s", tr.name, v)
	h.save(tr, v)
	tr.files[v.plan] = v
}

func (h *history) save(tr *tree, v *version) {
	testkit.Write(h.t, filepath.Join(tr.dir, v.path), v.markdown())
}

func (h *history) onDisk(tr *tree) versions {
	found := versions{}
	for _, pattern := range []string{"PLAN.md", "docs/plans/*.md"} {
		paths, err := filepath.Glob(filepath.Join(tr.dir, pattern))
		h.must(err)
		for _, path := range paths {
			file, _ := filepath.Rel(tr.dir, path)
			v := h.parse(filepath.ToSlash(file), testkit.Read(h.t, path))
			found[v.plan] = v
		}
	}
	return found
}

func (h *history) atHead(tr *tree) versions {
	markdown := map[string]string{}
	for found := range strings.Lines(h.run(tr, "git", "grep", `^- \[`, "HEAD", "--", "*.md")) {
		file, text, _ := strings.Cut(strings.TrimPrefix(found, "HEAD:"), ":")
		markdown[file] += text
	}
	found := versions{}
	for file, text := range markdown {
		v := h.parse(file, text)
		found[v.plan] = v
	}
	return found
}

// A standing is what "todosync plans" shows a writer.
type standing struct {
	current *plan
	inUse   map[*plan]bool
}

func (h *history) standingIn(tr *tree) standing {
	var listed struct {
		Plans []struct {
			ID             string
			InUse, Current bool
		}
	}
	h.ask(tr, &listed, "plans", "--all")
	s := standing{inUse: map[*plan]bool{}}
	for _, shown := range listed.Plans {
		for p, v := range tr.files {
			if v.path == shown.ID && shown.InUse {
				s.inUse[p], tr.pathsInUse[v.path] = true, true
			}
			if v.path == shown.ID && shown.Current {
				s.current = p
			}
		}
	}
	if chosen := tr.branch.chosen; chosen != nil && s.current != chosen {
		h.t.Fatalf("branch %s uses %s, which is not current: %+v", tr.branch.name, chosen.title, listed.Plans)
	}
	return s
}
