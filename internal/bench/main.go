//go:build unix

// Command bench runs whole processes side by side, interleaved, and prints their
// median times, the ratios and peak memory as Markdown tables. Run it from the
// top of the source tree:
//
//	go run ./internal/bench [-only TEXT] [-backlog PATH]
package main

import (
	"flag"
	"fmt"
	"log"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

type bench struct {
	scratch         string
	todosync, floor string
	backlog         string
	only            string
	folders         int
}

func main() {
	log.SetFlags(0)
	if len(os.Args) > 2 && os.Args[1] == peakArgument {
		printPeak(os.Args[2:])
		return
	}
	var b bench
	flag.StringVar(&b.only, "only", "", "run only the rows whose name holds this text")
	flag.StringVar(&b.backlog, "backlog", "backlog", "Backlog.md's program")
	flag.StringVar(&b.todosync, "todosync", "", "the binary to measure (default: a static build, as released)")
	flag.Parse()
	b.scratch = must(os.MkdirTemp("", "todosync-bench-"))
	defer func() { check(os.RemoveAll(b.scratch)) }()
	if b.todosync == "" {
		b.todosync = b.build("./cmd/todosync")
	}
	b.floor = b.build("./internal/bench/floor")

	b.againstFloor()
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

func (b *bench) wants(row string) bool { return strings.Contains(row, b.only) }

func printHeader(columns ...string) {
	fmt.Printf("\n| %s |\n|%s\n", strings.Join(columns, " | "), strings.Repeat("---|", len(columns)))
}

func (b *bench) againstFloor() {
	printHeader("Work", "todosync", "Floor", "Ratio", "Target", "Peak memory")
	for _, row := range []struct {
		name                  string
		steps, others, rounds int
		first                 bool
		target                float64
	}{
		{"20 steps, nothing changed", 20, 0, 400, false, 2},
		{"20 steps, first mirror", 20, 0, 200, true, 2},
		{"2,000 steps, nothing changed", 2000, 0, 60, false, 1.5},
		{"2,000 steps, first mirror", 2000, 0, 15, true, 1.5},
		{"20 steps beside 10,000 other todos", 20, 10_000, 30, false, 1.2},
	} {
		if !b.wants(row.name) {
			continue
		}
		project := func() string { return b.project(row.steps, row.others) }
		if !row.first {
			project = b.mirrored(project())
		}
		got := b.compare(row.rounds, contender{project, b.mirror()}, contender{project, commands{{b.floor}}})
		fmt.Printf("| %s | %v | %v | %.2f | %v | %s |\n", row.name, got[0], got[1], got[0].over(got[1]), row.target, got[0].memory())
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
	b.mirror(sources...).run(dir)
	return func() string { return dir }
}

func (b *bench) scaling() {
	printHeader("Work", "Small", "Large", "Ratio", "Target", "Peak memory, large")
	row := func(name string, rounds int, target string, sides func(large bool) contender) {
		if b.wants(name) {
			got := b.compare(rounds, sides(false), sides(true))
			fmt.Printf("| %s | %v | %v | %.2f | %s | %s |\n", name, got[0], got[1], got[1].over(got[0]), target, got[1].memory())
		}
	}
	steps, megabytes := map[bool]int{false: 2000, true: 20_000}, map[bool]int{false: 2, true: 200}
	row("2,000 and 20,000 steps, unchanged", 15, "12", func(large bool) contender {
		return contender{b.mirrored(b.project(steps[large], 0)), b.mirror()}
	})
	row("2,000 and 20,000 steps, all new", 3, "12", func(large bool) contender {
		return contender{func() string { return b.project(steps[large], 0) }, b.mirror()}
	})

	sessions := map[bool]*session{}
	sessionOf := func(large bool) *session {
		if sessions[large] == nil {
			sessions[large] = newSession(filepath.Join(b.folder(), "session.jsonl"), megabytes[large]<<20)
		}
		return sessions[large]
	}
	row("2 and 200 MB transcripts, first read", 1, "memory under 48 MiB", func(large bool) contender {
		return contender{func() string { return b.project(0, 0) }, b.mirror(sessionOf(large).path)}
	})
	row("2 and 200 MB transcripts, unchanged", 100, "3", func(large bool) contender {
		path := sessionOf(large).path
		return contender{b.mirrored(b.project(0, 0), path), b.mirror(path)}
	})
	row("2 and 200 MB transcripts, one more turn", 100, "3", func(large bool) contender {
		s := sessionOf(large)
		project := b.mirrored(b.project(0, 0), s.path)
		return contender{func() string { s.grow(1); return project() }, b.mirror(s.path)}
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
