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

func write(path, content string) {
	check(os.MkdirAll(filepath.Dir(path), 0o777))
	check(os.WriteFile(path, []byte(content), 0o666))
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
	write(filepath.Join(dir, "PLAN.md"), plan.String())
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

const sessionTasks = 5

func newSession(path, id string, size int) *session {
	write(path, `{"type":"session","version":3,"id":"`+id+`","cwd":"/project"}`+"\n")
	s := &session{path: path}
	s.grow(size)
	return s
}

// appending passes work a function that appends a message and returns its size.
func (s *session) appending(work func(add func(message string) int)) {
	file := must(os.OpenFile(s.path, os.O_WRONLY|os.O_APPEND, 0))
	out := bufio.NewWriter(file)
	work(func(message string) int {
		parent := "null"
		if s.entries > 0 {
			parent = fmt.Sprintf(`"%08x"`, s.entries)
		}
		s.entries++
		return must(fmt.Fprintf(out, `{"type":"message","id":"%08x","parentId":%s,"message":%s}`+"\n", s.entries, parent, message))
	})
	check(out.Flush())
	check(file.Close())
}

// say appends a prompt, and the agent's answer.
func (s *session) say(answer string) {
	s.appending(func(add func(string) int) {
		add(`{"role":"user","content":[{"type":"text","text":"Go on."}]}`)
		add(fmt.Sprintf(`{"role":"assistant","content":[{"type":"text","text":%q}],"stopReason":"stop"}`, answer))
	})
}

// grow appends turns until they fill size bytes.
func (s *session) grow(size int) {
	s.appending(func(add func(string) int) { s.addTurns(size, add) })
}

func (s *session) addTurns(size int, add func(message string) int) {
	for output := strings.Repeat(`a line of a command's output\n`, 140); size > 0; s.turns++ {
		tasks := make([]string, sessionTasks)
		for i := range tasks {
			status := "pending"
			if i == 0 && s.turns%2 == 1 {
				status = "in_progress"
			}
			tasks[i] = fmt.Sprintf(`{"id":%d,"subject":%q,"status":%q}`, i+1, stepText(i+1), status)
		}
		size -= add(`{"role":"assistant","content":[{"type":"text","text":"Looking."},{"type":"toolCall","id":"a","name":"bash","arguments":{}},{"type":"toolCall","id":"b","name":"todo","arguments":{}}]}`)
		size -= add(`{"role":"toolResult","toolCallId":"a","toolName":"bash","isError":false,"content":[{"type":"text","text":"` + output + `"}]}`)
		size -= add(`{"role":"toolResult","toolCallId":"b","toolName":"todo","isError":false,"content":[],"details":{"params":{},"nextId":6,"tasks":[` + strings.Join(tasks, ",") + `]}}`)
	}
}
