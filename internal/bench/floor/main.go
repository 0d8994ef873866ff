// Command floor is the least that a mirror of PLAN.md can do, in plain Go: it
// reads the plan and every todo, decodes the plan's own, and creates the missing
// ones, each under its lock. The benchmark measures todosync against it.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"time"
)

const (
	dir     = ".pi/todos/"
	planTag = "plannotator:plan:PLAN.md"
	stepTag = "plannotator:step:"
)

type header struct {
	ID        string   `json:"id"`
	Title     string   `json:"title"`
	Tags      []string `json:"tags"`
	Status    string   `json:"status"`
	CreatedAt string   `json:"created_at"`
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
	tags, err := tagsOfPlansTodos()
	number := 0
	for line := range strings.Lines(string(plan)) {
		if text, isStep := strings.CutPrefix(line, "- [ ] "); isStep && err == nil {
			if number++; !tags[stepTag+strconv.Itoa(number)] {
				err = create(strconv.Itoa(number), strings.TrimSpace(text))
			}
		}
	}
	return err
}

func tagsOfPlansTodos() (map[string]bool, error) {
	files, err := os.ReadDir(dir)
	if err != nil {
		return nil, err
	}
	tags := map[string]bool{}
	for _, file := range files {
		if !strings.HasSuffix(file.Name(), ".md") {
			continue
		}
		data, err := os.ReadFile(dir + file.Name())
		if err != nil {
			return nil, err
		}
		var h header
		if bytes.Contains(data, []byte(planTag)) && json.NewDecoder(bytes.NewReader(data)).Decode(&h) == nil {
			for _, tag := range h.Tags {
				tags[tag] = true
			}
		}
	}
	return tags, nil
}

func create(number, text string) error {
	id, now := fmt.Sprintf("%08x", rand.Uint32()), time.Now().UTC().Format("2006-01-02T15:04:05.000Z")
	lock, err := os.OpenFile(dir+id+".lock", os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	fmt.Fprintf(lock, `{"id": %q, "pid": %d, "created_at": %q}`, id, os.Getpid(), now)
	lock.Close()
	data, _ := json.MarshalIndent(header{id, number + ". " + text, []string{"plannotator", planTag, stepTag + number}, "open", now}, "", "  ")
	if err := os.WriteFile(dir+id+".md", append(data, "\n\nA step of PLAN.md.\n"...), 0o666); err != nil {
		return err
	}
	return os.Remove(dir + id + ".lock")
}
