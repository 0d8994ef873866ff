//go:build unix

package main

import (
	"fmt"
	"log"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

// commands are run one after another, and timed together.
type commands [][]string

// A contender is one side of a comparison.
type contender struct {
	prepare func() (dir string) // before each round, not timed
	timed   commands
	input   func() string // may be nil
	verify  func()        // after each round; may be nil
}

// round prepares the contender, calls run with its directory and input, and verifies the result.
func (c contender) round(run func(dir, input string)) {
	dir, input := c.prepare(), ""
	if c.input != nil {
		input = c.input()
	}
	run(dir, input)
	if c.verify != nil {
		c.verify()
	}
}

type result struct {
	median time.Duration
	peak   int64 // bytes
}

func (r result) String() string {
	if ms := r.median.Seconds() * 1000; ms < 100 {
		return fmt.Sprintf("%.1f ms", ms)
	}
	return fmt.Sprintf("%d ms", r.median.Milliseconds())
}

func (r result) over(other result) string {
	return fmt.Sprintf("%.2f", r.median.Seconds()/other.median.Seconds())
}

func (r result) memory() string { return fmt.Sprintf("%.1f MiB", float64(r.peak)/(1<<20)) }

func command(dir, input string, args ...string) *exec.Cmd {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Dir, cmd.Env = dir, []string{"HOME=" + dir, "PATH=" + os.Getenv("PATH")}
	if input != "" {
		cmd.Stdin = strings.NewReader(input)
	}
	return cmd
}

func (c commands) run(dir, input string) time.Duration {
	began := time.Now()
	for _, args := range c {
		if err := command(dir, input, args...).Run(); err != nil {
			log.Panicf("%q in %s: %v", args, dir, err)
		}
	}
	return time.Since(began)
}

// compare runs the contenders in turn, in an order that rotates, so that a busy
// moment or a warm cache favours none.
func compare(rounds int, contenders ...contender) []result {
	times := make([][]time.Duration, len(contenders))
	for round := range rounds {
		for turn := range contenders {
			i := (round + turn) % len(contenders)
			contenders[i].round(func(dir, input string) { times[i] = append(times[i], contenders[i].timed.run(dir, input)) })
		}
	}
	results := make([]result, len(contenders))
	for i, c := range contenders {
		slices.Sort(times[i])
		c.round(func(dir, input string) {
			out := must(command(dir, input, append([]string{must(os.Executable()), peakArgument}, c.timed[0]...)...).Output())
			results[i] = result{times[i][rounds/2], must(strconv.ParseInt(strings.TrimSpace(string(out)), 10, 64))}
		})
	}
	return results
}

// peakArgument makes this program a small parent for one command: on Linux, a
// child's peak memory starts from its parent's.
const peakArgument = "-print-peak"

func printPeak(args []string) {
	cmd := exec.Command(args[0], args[1:]...)
	cmd.Stdin = os.Stdin
	check(cmd.Run())
	peak := cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peak *= 1024
	}
	fmt.Println(peak)
}
