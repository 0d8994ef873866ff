package plan_test

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/todosync/todosync/internal/disk"
	"github.com/todosync/todosync/internal/testkit"
	"github.com/todosync/todosync/plan"
)

// systems names the file operations that each sort of system lacks.
var systems = map[string][]string{
	"this system":           nil,
	"no lease":              {"lease"},
	"no lease nor exchange": {"lease", "exchange"},
}

// onSystem returns a context that lacks some operations, and calls each before the others.
func onSystem(t *testing.T, lacks []string, each func(op string)) context.Context {
	return disk.WithFaults(t.Context(), func(op, _ string) error {
		if each(op); slices.Contains(lacks, op) {
			return errors.ErrUnsupported
		}
		return nil
	})
}

// editors are the ways in which programs save a file.
var editors = map[string]func(path, content string) error{
	"in place": func(path, content string) error { return os.WriteFile(path, []byte(content), 0o666) },
	"in place, slowly": func(path, content string) error {
		file, err := os.OpenFile(path, os.O_RDWR, 0)
		if err != nil {
			return err
		}
		err = file.Truncate(0)
		for line := range strings.Lines(content) {
			time.Sleep(time.Millisecond)
			_, writeErr := file.WriteString(line)
			err = errors.Join(err, writeErr)
		}
		return errors.Join(err, file.Close())
	},
	"by rename": func(path, content string) error {
		return errors.Join(os.WriteFile(path+"~", []byte(content), 0o666), os.Rename(path+"~", path))
	},
}

func needUnix(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows refuses a save during a tick, where Unix makes it wait")
	}
}

func needLeases(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("needs Linux's leases")
	}
	path := filepath.Join(t.TempDir(), "probe")
	testkit.Write(t, path, "a")
	if errors.Is((disk.Files{}).Patch(t.Context(), path, []byte("a"), []byte("b")), errors.ErrUnsupported) {
		testkit.Missing(t, "a temp directory on a local disk")
	}
}

// The saved plan has the space of "10000 EUR" where the old one had its box's.
func TestASaveBeforeEveryFileOperation(t *testing.T) {
	needUnix(t)
	const old = "1.  [ ] Pay\n"
	for form, c := range map[string]struct{ old, saved, ticked string }{
		"box":    {old, "10000 EUR\n" + old, "10000 EUR\n1.  [x] Pay\n"},
		"status": {ticks(1)["statuses"][0], ticks(2)["statuses"][0], strings.Replace(ticks(2)["statuses"][0], "pending", "completed", 1)},
	} {
		for system, lacks := range systems {
			for editor, save := range editors {
				t.Run(form+"/"+system+"/"+editor, func(t *testing.T) {
					t.Parallel()
					for at := 1; ; at++ {
						dir := t.TempDir()
						path := filepath.Join(dir, "PLAN.md")
						testkit.Write(t, path, c.old)
						var ops []string
						var saveErr error
						saved, isAfterTick := make(chan struct{}), false
						err := plan.Edit(onSystem(t, lacks, func(op string) {
							if ops = append(ops, op); len(ops) != at {
								return
							}
							// A save that comes after the tick may overwrite it.
							isAfterTick = slices.Contains(ops, "exchange") && testkit.Read(t, path) != c.old
							go func() { saveErr = save(path, c.saved); close(saved) }()
							patience := time.Minute
							if lacks == nil {
								patience = 200 * time.Millisecond // a lease makes the editor wait
							}
							select {
							case <-saved:
							case <-time.After(patience):
							}
						}), path, tick(1))
						if len(ops) < at {
							return
						}
						<-saved
						got := testkit.Read(t, path)
						files, _ := os.ReadDir(dir)
						if err != nil || saveErr != nil || len(files) != 1 || got != c.ticked && (got != c.saved || !isAfterTick) {
							t.Errorf("a save after %v leaves %q among %v (%v, %v)", ops[:at], got, files, err, saveErr)
						}
					}
				})
			}
		}
	}
}

// Some editors open the file well before they write to it.
func TestASaveToAFileThatWasOpenedBeforeTheSwap(t *testing.T) {
	needUnix(t)
	for _, lacks := range [][]string{{"lease"}, {"lease", "exchange"}} {
		for _, savesAgain := range []bool{false, true} {
			path := filepath.Join(t.TempDir(), "PLAN.md")
			testkit.Write(t, path, "- [ ] A\n")
			editor, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND, 0)
			if err != nil {
				t.Fatal(err)
			}
			want := "- [x] A\n- [ ] B\n"
			err = plan.Edit(onSystem(t, lacks, func(string) {
				if editor == nil || testkit.Read(t, path) != "- [x] A\n" {
					return
				}
				_, err := editor.WriteString("- [ ] B\n")
				if err = errors.Join(err, editor.Close()); err != nil {
					t.Error(err)
				}
				if editor = nil; savesAgain {
					want += "- [ ] C\n"
					testkit.Write(t, path, "- [ ] A\n- [ ] B\n- [ ] C\n")
				}
			}), path, tick(1))
			if got := testkit.Read(t, path); err != nil || got != want {
				t.Errorf("without %v the plan is %q (%v), want %q", lacks, got, err, want)
			}
		}
	}
}

func TestATickWaitsForAWriterButNotForAReader(t *testing.T) {
	needLeases(t)
	t.Parallel()
	for flag, want := range map[int]string{os.O_RDONLY: "- [x] A\n", os.O_WRONLY: "- [ ] A\n"} {
		path := filepath.Join(t.TempDir(), "PLAN.md")
		testkit.Write(t, path, "- [ ] A\n")
		other, err := os.OpenFile(path, flag, 0)
		if err != nil {
			t.Fatal(err)
		}
		err = plan.Edit(t.Context(), path, tick(1))
		if got := testkit.Read(t, path); got != want || errors.Is(err, disk.ErrInUse) != (flag == os.O_WRONLY) {
			t.Errorf("with flag %d the plan is %q (%v)", flag, got, err)
		}
		_ = other.Close()
	}
}

func TestATickKeepsHardLinksAndDoesNotSync(t *testing.T) {
	needLeases(t)
	path := filepath.Join(t.TempDir(), "PLAN.md")
	testkit.Write(t, path, "- [ ] A\n")
	read := make(chan error, 1)
	err := errors.Join(os.Link(path, path+".link"), plan.Edit(onSystem(t, nil, func(op string) {
		switch op {
		case "sync":
			t.Error("a tick syncs")
		case "write": // todosync's own readers must wait for the lease, and not fail
			go func() { _, err := (disk.Files{}).Read(path, plan.MaxSize); read <- err }()
			time.Sleep(20 * time.Millisecond)
		}
	}), path, tick(1)), <-read)
	if got := testkit.Read(t, path+".link"); err != nil || got != "- [x] A\n" {
		t.Errorf("the link holds %q (%v)", got, err)
	}
}

func TestASaveThatCannotBeSwappedBackIsKept(t *testing.T) {
	needUnix(t)
	path := filepath.Join(t.TempDir(), "PLAN.md")
	testkit.Write(t, path, "- [ ] A\n")
	exchanges := 0
	err := plan.Edit(disk.WithFaults(t.Context(), func(op, _ string) error {
		if op == "lease" {
			return errors.ErrUnsupported
		}
		if op != "exchange" {
			return nil
		}
		if exchanges++; exchanges > 1 {
			return os.ErrPermission
		}
		return editors["in place"](path, "Saved\n")
	}), path, tick(1))
	const temp = ".todosync-plan.tmp"
	if err == nil || !strings.Contains(err.Error(), temp) || testkit.Read(t, filepath.Join(filepath.Dir(path), temp)) != "Saved\n" {
		t.Errorf("got %v", err)
	}
}

// TestEditorProcess is the other process of TestTicksRaceAnEditor. It saves in
// place, with text where the boxes just were, and reads each save back.
func TestEditorProcess(t *testing.T) {
	path := os.Getenv("PLAN_TO_SAVE")
	if path == "" {
		t.Skip("runs only as a child process")
	}
	unticked := strings.NewReplacer("[x]", "[ ]", "completed", "pending")
	form := unticked.Replace(os.Getenv("PLAN_FORM"))
	for n, end := 0, time.Now().Add(time.Second); time.Now().Before(end); n++ {
		content := strings.Repeat(" ", n%2*8) + "\n" + form + fmt.Sprintf("\nSave %d\n", n)
		if err := os.WriteFile(path, []byte(content), 0o666); err != nil {
			t.Fatal(err)
		}
		time.Sleep(rand.N(3 * time.Millisecond))
		if got := testkit.Read(t, path); unticked.Replace(got) != content {
			t.Fatalf("saved %q, and found %q", content, got)
		}
	}
}

func TestTicksRaceAnEditor(t *testing.T) {
	needLeases(t)
	toggle := func(data []byte) ([]byte, error) {
		p, err := plan.Parse(data, plan.Options{})
		if err != nil {
			return nil, err
		}
		if done, _ := p.List("").Progress(); done > 0 {
			return p.Untick(1)
		}
		return p.Tick(1)
	}
	for name, c := range ticks(1) {
		path := filepath.Join(t.TempDir(), "PLAN.md")
		testkit.Write(t, path, c[0])
		editor := exec.Command(os.Args[0], "-test.run=^TestEditorProcess$")
		editor.Env = append(os.Environ(), "PLAN_TO_SAVE="+path, "PLAN_FORM="+c[0])
		ended := make(chan struct{})
		go func() {
			defer close(ended)
			if out, err := editor.CombinedOutput(); err != nil {
				t.Errorf("%s: %v: %s", name, err, out)
			}
		}()
		var failures []error
		for count, running := 0, true; running; count++ {
			if err := plan.Edit(t.Context(), path, toggle); err != nil {
				failures = append(failures, err)
			}
			select {
			case <-ended:
				t.Logf("%s: %d ticks", name, count)
				running = false
			default:
			}
		}
		if len(failures) > 0 {
			t.Errorf("%s: %d ticks failed: %v", name, len(failures), failures[0])
		}
	}
}
