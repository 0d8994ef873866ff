//go:build unix

package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"net"
	"net/http"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
)

// startServer returns a running "todosync serve", and the first line that it has printed.
func startServer(t *testing.T, p *testkit.Project, args ...string) (cmd *exec.Cmd, line string) {
	t.Helper()
	cmd = p.Command("todosync", append([]string{"serve"}, args...)...)
	stdout, err := cmd.StdoutPipe()
	must(t, err)
	must(t, cmd.Start())
	t.Cleanup(func() { stopServer(cmd) })
	line, err = bufio.NewReader(stdout).ReadString('\n')
	must(t, err)
	return cmd, strings.TrimSuffix(line, "\n")
}

func stopServer(cmd *exec.Cmd) {
	_ = cmd.Process.Kill() // it may have ended
	_ = cmd.Wait()
}

// firstLineAt leaves the response open, as a page does with its events.
func firstLineAt(t *testing.T, address string) string {
	t.Helper()
	response, err := http.Get(address)
	must(t, err)
	t.Cleanup(func() { _ = response.Body.Close() })
	line, err := bufio.NewReader(response.Body).ReadString('\n')
	if response.StatusCode != http.StatusOK || err != nil && !errors.Is(err, io.EOF) {
		t.Fatalf("%s: %s %s (%v)", address, response.Status, line, err)
	}
	return line
}

func portOf(t *testing.T, address string) string {
	t.Helper()
	parsed, err := url.Parse(address)
	must(t, err)
	return parsed.Port()
}

func TestServePrintsANewLoopbackAddressFirst(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	_, plain := startServer(t, p)
	_, line := startServer(t, p, "--json")
	var printed serveJSON
	must(t, json.Unmarshal([]byte(line), &printed))
	// The address is the listener's own, so it would name any other interface.
	shape := regexp.MustCompile(`^http://127\.0\.0\.1:\d+/([A-Z2-7]{26,})/$`)
	first, second := shape.FindStringSubmatch(plain), shape.FindStringSubmatch(printed.URL)
	if first == nil || second == nil || first[1] == second[1] {
		t.Fatalf("the addresses are %q and %q", plain, printed.URL)
	}
	if got := firstLineAt(t, plain); got != "<!doctype html>\n" {
		t.Errorf("the page begins with %q", got)
	}
}

func TestServeKeepsAPortsTokenForOneProjectAndUser(t *testing.T) {
	t.Parallel()
	p := testkit.NewProject(t)
	addressOf := func(args ...string) string {
		cmd, address := startServer(t, p, args...)
		stopServer(cmd)
		return address
	}
	port := portOf(t, addressOf())
	first, again, other := addressOf("--port", port), addressOf("--port", port), addressOf("--port", port, "-C", t.TempDir())
	if first != again || first == other {
		t.Errorf("the addresses are %s, then %s, and in another project %s", first, again, other)
	}
	holders := 0
	must(t, filepath.WalkDir(p.Home, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		info, err := entry.Info()
		if err == nil && info.Mode().Perm()&0o055 == 0 {
			holders++
		} else if err == nil && !entry.IsDir() {
			t.Errorf("others can read %s", path)
		}
		if err == nil && entry.IsDir() && info.Mode().Perm()&0o055 == 0 {
			return fs.SkipDir
		}
		return err
	}))
	if holders == 0 {
		t.Error("nothing private was saved")
	}
}

func TestServeNamesABusyPort(t *testing.T) {
	t.Parallel()
	busy, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer func() { _ = busy.Close() }()
	out := testkit.NewProject(t).Try("todosync", "serve", "--port", portOf(t, "http://"+busy.Addr().String()))
	if out.ExitCode != exitFailure || out.Stdout != "" || !strings.Contains(out.Stderr, busy.Addr().String()) || !strings.Contains(out.Stderr, "hint: choose another port") {
		t.Errorf("%+v", out)
	}
}

func TestServeRefusesWhatIsNoPort(t *testing.T) {
	t.Parallel()
	for _, port := range []string{"abc", "-1", "65536"} {
		if out := testkit.NewProject(t).Try("todosync", "serve", "--port", port); out.ExitCode != exitUsage || !strings.Contains(out.Stderr, "want a number up to 65535") {
			t.Errorf("%s: %+v", port, out)
		}
	}
}

func TestASignalEndsServeWithAPageOpen(t *testing.T) {
	t.Parallel()
	for _, signal := range []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP} {
		cmd, address := startServer(t, testkit.NewProject(t))
		firstLineAt(t, address+"events")
		must(t, cmd.Process.Signal(signal))
		if err := cmd.Wait(); err != nil {
			t.Errorf("after %v: %v", signal, err)
		}
	}
}

func TestServeWritesNothingInTheProject(t *testing.T) {
	t.Parallel()
	for name, setUp := range map[string]string{
		"without todos":      "true",
		"with lagging todos": "todosync init && todosync mirror PLAN.md && todosync claim 1 && todosync done 2 && todosync task create Sweep",
		"with an index":      "todosync init && seq -f '- [ ] Part %g' 250 > big.md && todosync mirror PLAN.md big.md && echo Note | tee -a .pi/todos/*.md",
	} {
		t.Run(name, func(t *testing.T) {
			p := testkit.NewProject(t)
			testkit.Write(t, p.Path("PLAN.md"), "- [ ] Alpha\n- [ ] Beta\n")
			p.Run("sh", "-ec", "git init -q && "+setUp+" && echo '- [ ] Gamma' >> PLAN.md")
			free, address := startServer(t, p)
			stopServer(free)
			before := testkit.Snapshot(t, p.Dir)
			cmd, address := startServer(t, p, "--port", portOf(t, address))
			for path, want := range map[string]string{"events": `"total":3`, "source?key=plan:PLAN.md": "Gamma", "search?q=gam": "Gamma", "history?key=plan:PLAN.md&step=2": "["} {
				if got := firstLineAt(t, address+path); !strings.Contains(got, want) {
					t.Errorf("%s lacks %s: %s", path, want, got)
				}
			}
			must(t, cmd.Process.Signal(os.Interrupt))
			must(t, cmd.Wait())
			if after := testkit.Snapshot(t, p.Dir); after != before {
				t.Errorf("the project was\n%s\nand is\n%s", before, after)
			}
		})
	}
}
