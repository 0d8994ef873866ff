//go:build unix

package safety

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/testkit"
)

// signalMirror signals a mirror at a random moment of its writing. It reports
// false if the mirror was too quick.
func (w *world) signalMirror(signal syscall.Signal, random *rand.Rand) bool {
	cmd := w.Command("todosync", "mirror")
	w.must(cmd.Start())
	exited := make(chan error, 1)
	go func() { exited <- cmd.Wait() }()
	for len(exited) == 0 {
		if _, err := os.Stat(w.Path(".pi/todos/.todosync/intent")); err == nil {
			time.Sleep(time.Duration(random.IntN(4000)) * time.Microsecond)
			_ = cmd.Process.Signal(signal)
			break
		}
		time.Sleep(100 * time.Microsecond)
	}
	return <-exited != nil
}

// interruptMirrors hits that many mirrors, each of which has every todo to write.
func interruptMirrors(t *testing.T, signal syscall.Signal, hits int, seed uint64) (locksLeft int) {
	random := rand.New(rand.NewPCG(seed, uint64(signal)))
	steps := numbered(60)
	w := newWorld(t, steps...)
	testkit.Write(t, w.Path(".pi/todos/"+othersLock), "")
	notes := map[string]string{}
	for round := 0; hits > 0; round++ {
		if round == 200 {
			t.Fatal("the signals do not reach the mirrors in time")
		}
		if w.signalMirror(signal, random) {
			hits--
		}
		if litter := strings.Join(w.litter(), " "); litter != "" && signal != syscall.SIGKILL {
			t.Fatalf("%v leaves %s", signal, litter)
		} else if strings.Contains(litter, ".lock") {
			locksLeft++
		}
		for _, todo := range w.todos.List() {
			if todo.Title == "" || !strings.Contains(todo.Body, "<!-- /todosync -->") {
				t.Fatalf("a todo is half written: %+v", todo)
			}
		}

		w.Run("todosync", "mirror", "--strict")
		w.checkSettled()
		todos := w.todos.List()
		for _, todo := range todos {
			_, text, _ := strings.Cut(todo.Title, ". ")
			if got := strings.Join(notesOf(todo), ""); got != notes[text] || todo.Closed() {
				t.Fatalf("%q is %s and has the notes %q, want %q", todo.Title, todo.Status, got, notes[text])
			}
		}
		testkit.Read(t, w.Path(".pi/todos/"+othersLock))

		step := random.IntN(len(steps))
		w.note(step+1, fmt.Sprint(round))
		notes[steps[step]] += fmt.Sprintf("«%d»", round)
		steps = append([]string{fmt.Sprintf("Add extra%d", round)}, steps...)
		w.plan(steps...)
	}
	return locksLeft
}

func TestSixtyKills(t *testing.T) {
	var locksLeft atomic.Int32
	var all sync.WaitGroup
	for seed := range uint64(12) { // side by side, since an empty lock costs a second's wait
		all.Go(func() {
			t.Run(fmt.Sprint(seed), func(t *testing.T) { locksLeft.Add(int32(interruptMirrors(t, syscall.SIGKILL, 5, seed))) })
		})
	}
	all.Wait()
	t.Logf("%d kills left a lock for the next run", locksLeft.Load())
}

func TestInterruptsLeaveNoLock(t *testing.T) {
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		interruptMirrors(t, signal, 4, 1)
	}
}
