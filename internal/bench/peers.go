//go:build unix

package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

const peerItems = 20

// A peer is a tool that keeps todos, with its quickest way to do each job.
type peer struct {
	name           string
	empty          func() (dir string)
	create, finish commands
}

func (b *bench) peers() []peer {
	peers := []peer{{"todosync", func() string { return b.project(peerItems, 0) }, b.mirror(), commands{{b.todosync, "done", "7"}}}}
	if task, err := exec.LookPath("task"); err != nil {
		fmt.Fprintln(os.Stderr, "left out: Taskwarrior (task) is not installed")
	} else {
		peers = append(peers, peer{"Taskwarrior " + versionOf(task), b.taskwarriorHome, commands{{task, "import", "tasks.json"}}, commands{{task, "7", "done"}}})
	}
	backlog, err := exec.LookPath(b.backlog)
	if err != nil {
		fmt.Fprintln(os.Stderr, "left out: Backlog.md is not installed; see -backlog")
		return peers
	}
	var create commands
	for n := 1; n <= peerItems; n++ {
		create = append(create, []string{backlog, "task", "create", stepText(n)})
	}
	empty := func() string {
		dir := b.folder()
		commands{{"git", "init", "-q"}, {backlog, "init", "bench", "--defaults", "--integration-mode", "none"}}.run(dir, "")
		return dir
	}
	return append(peers, peer{"Backlog.md " + versionOf(backlog), empty, create, commands{{backlog, "task", "edit", "7", "-s", "Done"}}})
}

func versionOf(program string) string {
	return strings.TrimSpace(string(must(exec.Command(program, "--version").Output())))
}

func (b *bench) taskwarriorHome() string {
	dir := b.folder()
	var tasks strings.Builder
	for n := 1; n <= peerItems; n++ {
		fmt.Fprintf(&tasks, "{\"description\":%q}\n", stepText(n))
	}
	write(filepath.Join(dir, "tasks.json"), tasks.String())
	write(filepath.Join(dir, ".taskrc"), "data.location=~/.task\nverbose=nothing\n")
	return dir
}

func (b *bench) againstPeers() {
	if !b.wants("peers") {
		return
	}
	peers := b.peers()
	var creating, finishing []contender
	for _, p := range peers {
		filled := p.empty()
		p.create.run(filled, "")
		creating = append(creating, contender{prepare: p.empty, timed: p.create})
		finishing = append(finishing, contender{prepare: func() string {
			dir := b.folder()
			check(os.CopyFS(dir, os.DirFS(filled)))
			return dir
		}, timed: p.finish})
	}
	created, finished := compare(5, creating...), compare(41, finishing...)
	t := table{"Tool", "Create 20", "Times todosync's", "Finish one", "Times todosync's", "Peak memory"}
	for i, p := range peers {
		t.print(p.name, created[i], created[i].over(created[0]), finished[i], finished[i].over(finished[0]), finished[i].memory())
	}
}
