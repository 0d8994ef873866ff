//go:build unix

package main

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
)

func (b *bench) folder() string {
	b.folders++
	dir := filepath.Join(b.scratch, strconv.Itoa(b.folders))
	check(os.Mkdir(dir, 0o777))
	return dir
}

func stepText(n int) string {
	return fmt.Sprintf("Implement part %d of the rate limiter and cover it with tests", n)
}

// project returns a new project with a plan, and todos that people wrote.
func (b *bench) project(steps, others int) string {
	dir := b.folder()
	check(os.MkdirAll(filepath.Join(dir, ".pi", "todos"), 0o777))
	var plan strings.Builder
	for n := 1; n <= steps; n++ {
		if n%10 == 1 {
			fmt.Fprintf(&plan, "\n## Phase %d\n\n", n/10+1)
		}
		fmt.Fprintf(&plan, "- [ ] %s\n", stepText(n))
	}
	check(os.WriteFile(filepath.Join(dir, "PLAN.md"), []byte(plan.String()), 0o666))
	for n := range others {
		todo := fmt.Sprintf("{\n  \"id\": \"%08x\",\n  \"title\": \"Other work %d\",\n  \"tags\": [],\n  \"status\": \"open\",\n"+
			"  \"created_at\": \"2026-01-01T00:00:00.000Z\"\n}\n\n%s\n", n, n, strings.Repeat("Some notes. ", 20))
		check(os.WriteFile(filepath.Join(dir, ".pi", "todos", fmt.Sprintf("%08x.md", n)), []byte(todo), 0o666))
	}
	return dir
}

// A session is a pi transcript. Each turn is a tool call, 4 KB of output, and a
// snapshot of five tasks in which one has changed.
type session struct {
	path           string
	entries, turns int
}

func newSession(path string, size int) *session {
	check(os.WriteFile(path, []byte(`{"type":"session","version":3,"id":"bench","cwd":"/project"}`+"\n"), 0o666))
	s := &session{path: path}
	s.grow(size)
	return s
}

// grow appends turns until they fill size bytes.
func (s *session) grow(size int) {
	file := must(os.OpenFile(s.path, os.O_WRONLY|os.O_APPEND, 0))
	out := bufio.NewWriter(file)
	add := func(message string) {
		parent := "null"
		if s.entries > 0 {
			parent = fmt.Sprintf(`"%08x"`, s.entries)
		}
		s.entries++
		size -= must(fmt.Fprintf(out, `{"type":"message","id":"%08x","parentId":%s,"message":%s}`+"\n", s.entries, parent, message))
	}
	for output := strings.Repeat(`a line of a command's output\n`, 140); size > 0; s.turns++ {
		tasks := make([]string, 5)
		for i := range tasks {
			status := "pending"
			if i == 0 && s.turns%2 == 1 {
				status = "in_progress"
			}
			tasks[i] = fmt.Sprintf(`{"id":%d,"subject":%q,"status":%q}`, i+1, stepText(i+1), status)
		}
		add(`{"role":"assistant","content":[{"type":"text","text":"Looking."},{"type":"toolCall","id":"a","name":"bash","arguments":{}},{"type":"toolCall","id":"b","name":"todo","arguments":{}}]}`)
		add(`{"role":"toolResult","toolCallId":"a","toolName":"bash","isError":false,"content":[{"type":"text","text":"` + output + `"}]}`)
		add(`{"role":"toolResult","toolCallId":"b","toolName":"todo","isError":false,"content":[],"details":{"params":{},"nextId":6,"tasks":[` + strings.Join(tasks, ",") + `]}}`)
	}
	check(out.Flush())
	check(file.Close())
}
