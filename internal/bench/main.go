//go:build unix

// Command bench runs whole processes side by side, interleaved, and prints their
// median times, the ratios and peak memory as Markdown tables. Run it from the
// top of the source tree:
//
//	go run ./internal/bench [-only REGEXP] [-keep] [-todosync PATH] [-backlog PATH]
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
)

type bench struct {
	scratch          string
	todosync, floor  string
	backlog          string
	only             *regexp.Regexp
	folders, reports int
	agedDirs         map[age]string
}

func main() {
	log.SetFlags(0)
	if len(os.Args) > 2 && os.Args[1] == peakArgument {
		printPeak(os.Args[2:])
		return
	}
	b := bench{agedDirs: map[age]string{}}
	only := flag.String("only", "", "run only the rows whose name matches this regular expression; \"peers\" is the table of other tools")
	keep := flag.Bool("keep", false, "keep the projects, to profile in them")
	flag.StringVar(&b.backlog, "backlog", "backlog", "Backlog.md's program")
	flag.StringVar(&b.todosync, "todosync", "", "the binary to measure (default: a static build, as released)")
	flag.Parse()
	b.only = must(regexp.Compile(*only))
	b.scratch = must(os.MkdirTemp("", "todosync-bench-"))
	if *keep {
		defer func() {
			log.Printf("the projects are in %s; the aged ones, by plans and sessions: %v", b.scratch, b.agedDirs)
		}()
	} else {
		defer func() { check(os.RemoveAll(b.scratch)) }()
	}
	if b.todosync == "" {
		b.todosync = b.build("./cmd/todosync")
	}
	b.floor = b.build("./internal/bench/floor")

	b.againstFloor()
	b.ageing()
	b.surveys()
	b.againstPeers()
	b.scaling()
}

func (b *bench) build(pkg string) string {
	path := filepath.Join(b.scratch, filepath.Base(pkg))
	cmd := exec.Command("go", "build", "-trimpath", "-ldflags=-s -w", "-o", path, pkg)
	cmd.Env, cmd.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	check(cmd.Run())
	return path
}

func (b *bench) wants(row string) bool { return b.only.MatchString(row) }

// A table holds the names of its columns. Printing the first row prints them too, and empties it.
type table []string

func (t *table) print(cells ...any) {
	if *t != nil {
		fmt.Printf("\n| %s |\n|%s\n", strings.Join(*t, " | "), strings.Repeat("---|", len(*t)))
		*t = nil
	}
	fmt.Printf(strings.Repeat("| %v ", len(cells))+"|\n", cells...)
}

// printPair prints a row that compares a large case with a small one.
func (t *table) printPair(name, target string, got []result) {
	t.print(name, got[0], got[1], got[1].over(got[0]), target, got[1].memory())
}

func (b *bench) againstFloor() {
	t := table{"Work", "todosync", "Floor", "Ratio", "Target", "Peak memory"}
	for _, row := range []struct {
		name                  string
		steps, others, rounds int
		first                 bool
		target                float64
	}{
		{"20 steps, nothing changed", 20, 0, 400, false, 1.8},
		{"20 steps, first mirror", 20, 0, 200, true, 1.8},
		{"2,000 steps, nothing changed", 2000, 0, 60, false, 1.2},
		{"2,000 steps, first mirror", 2000, 0, 15, true, 1.2},
		{"20 steps beside 10,000 other todos", 20, 10_000, 30, false, 1.2},
	} {
		if !b.wants(row.name) {
			continue
		}
		project := func() string { return b.project(row.steps, row.others) }
		if !row.first {
			project = b.mirrored(project())
		}
		got := compare(row.rounds, contender{prepare: project, timed: b.mirror()}, contender{prepare: project, timed: commands{{b.floor}}})
		t.print(row.name, got[0], got[1], got[0].over(got[1]), row.target, got[0].memory())
	}
}

func (b *bench) mirror(sources ...string) commands {
	if len(sources) == 0 {
		sources = []string{"PLAN.md"}
	}
	return commands{append([]string{b.todosync, "mirror"}, sources...)}
}

// mirrored mirrors a project once, and then gives every round that same project.
func (b *bench) mirrored(dir string, sources ...string) func() string {
	b.mirror(sources...).run(dir, "")
	return always(dir)
}

func always(dir string) func() string { return func() string { return dir } }

func (b *bench) scaling() {
	t := table{"Work", "Small", "Large", "Ratio", "Target", "Peak memory, large"}
	row := func(name string, rounds int, target string, sides func(large bool) contender) {
		if b.wants(name) {
			t.printPair(name, target, compare(rounds, sides(false), sides(true)))
		}
	}
	steps, megabytes := map[bool]int{false: 2000, true: 20_000}, map[bool]int{false: 2, true: 200}
	row("2,000 and 20,000 steps, unchanged", 15, "12", func(large bool) contender {
		return contender{prepare: b.mirrored(b.project(steps[large], 0)), timed: b.mirror()}
	})
	row("2,000 and 20,000 steps, all new", 3, "12", func(large bool) contender {
		return contender{prepare: func() string { return b.project(steps[large], 0) }, timed: b.mirror()}
	})

	t = table{"Work", "Small", "Large", "Ratio", "Target", "Peak memory, large"}
	sessions := map[bool]*session{}
	sessionOf := func(large bool) *session {
		if sessions[large] == nil {
			sessions[large] = newSession(filepath.Join(b.folder(), "session.jsonl"), "bench", megabytes[large]<<20)
		}
		return sessions[large]
	}
	row("2 and 200 MB transcripts, first read", 1, "memory under 48 MiB", func(large bool) contender {
		return contender{prepare: func() string { return b.project(0, 0) }, timed: b.mirror(sessionOf(large).path)}
	})
	row("2 and 200 MB transcripts, unchanged", 100, "3", func(large bool) contender {
		path := sessionOf(large).path
		return contender{prepare: b.mirrored(b.project(0, 0), path), timed: b.mirror(path)}
	})
	row("2 and 200 MB transcripts, one more turn", 100, "3", func(large bool) contender {
		s := sessionOf(large)
		project := b.mirrored(b.project(0, 0), s.path)
		return contender{prepare: func() string { s.grow(1); return project() }, timed: b.mirror(s.path)}
	})
}

func check(err error) {
	if err != nil {
		log.Panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
