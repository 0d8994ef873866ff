//go:build unix

// Command floor is the least that a mirror of PLAN.md can do, in plain Go: it reads
// the plan, reads every todo into one buffer with raw system calls, decodes the title,
// status and tags of the plan's todos, and creates the missing ones, each under its lock.
// The benchmark measures todosync against it.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	planTag = "plannotator:plan:PLAN.md"
	stepTag = "plannotator:step:"
)

type header struct {
	Title  string   `json:"title"`
	Status string   `json:"status"`
	Tags   []string `json:"tags"`
}

func main() {
	if err := mirror(); err != nil {
		fmt.Fprintln(os.Stderr, "floor:", err)
		os.Exit(1)
	}
}

func mirror() error {
	plan, err := os.ReadFile("PLAN.md")
	if err != nil {
		return err
	}
	if err := os.Chdir(".pi/todos"); err != nil {
		return err
	}
	tags, err := tagsOfPlansTodos()
	number := 0
	for line := range strings.Lines(string(plan)) {
		if text, isStep := strings.CutPrefix(line, "- [ ] "); isStep && err == nil {
			number++
			if !tags[stepTag+strconv.Itoa(number)] {
				err = create(number, strings.TrimSpace(text))
			}
		}
	}
	return err
}

func list(buf []byte) (names []string, err error) {
	dir, err := syscall.Open(".", syscall.O_RDONLY, 0)
	for n := 1; n > 0 && err == nil; {
		if n, err = syscall.ReadDirent(dir, buf); err == nil {
			_, _, names = syscall.ParseDirent(buf[:n], -1, names)
		}
	}
	return names, err
}

func tagsOfPlansTodos() (map[string]bool, error) {
	buf := make([]byte, 64<<10)
	names, err := list(buf)
	if err != nil {
		return nil, err
	}
	tags := map[string]bool{}
	for _, name := range names {
		if !strings.HasSuffix(name, ".md") {
			continue
		}
		file, err := syscall.Open(name, syscall.O_RDONLY, 0)
		if err != nil {
			return nil, err
		}
		n, err := syscall.Read(file, buf)
		_ = syscall.Close(file)
		if err != nil {
			return nil, err
		}
		var h header
		if end := bytes.Index(buf[:n], []byte("\n}")); end > 0 && bytes.Contains(buf[:end], []byte(planTag)) && json.Unmarshal(buf[:end+2], &h) == nil {
			for _, tag := range h.Tags {
				tags[tag] = true
			}
		}
	}
	return tags, nil
}

func create(number int, text string) error {
	id, now := fmt.Sprintf("%08x", rand.Uint32()), time.Now().UTC().Format("2006-01-02T15:04:05.000Z")
	if err := write(id+".lock", `{"id": %q, "pid": %d, "created_at": %q}`, id, os.Getpid(), now); err != nil {
		return err
	}
	const todo = "{\n  \"id\": %q,\n  \"title\": \"%d. %s\",\n  \"tags\": [\n    \"plannotator\",\n    %q,\n    \"%s%d\"\n  ],\n" +
		"  \"status\": \"open\",\n  \"created_at\": %q\n}\n\nA step of PLAN.md.\n"
	if err := write(id+".md", todo, id, number, text, planTag, stepTag, number, now); err != nil {
		return err
	}
	return syscall.Unlink(id + ".lock")
}

func write(name, format string, args ...any) error {
	file, err := syscall.Open(name, syscall.O_WRONLY|syscall.O_CREAT|syscall.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	if _, err := syscall.Write(file, fmt.Appendf(nil, format, args...)); err != nil {
		return err
	}
	return syscall.Close(file)
}
