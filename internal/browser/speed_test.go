//go:build unix

package browser

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/performance"
	"github.com/chromedp/chromedp"

	"github.com/todosync/todosync/internal/agent/agenttest"
	"github.com/todosync/todosync/internal/testkit"
)

// A size is a project whose current plan, PLAN.md, has steps steps.
type size struct {
	name                           string
	steps, plans, ticked, sessions int
	// more is a script that sets up the rest.
	more string
}

var sizes = []size{
	{name: "small", steps: 20},
	{name: "300 half-done plans", steps: 20, plans: 300, ticked: 10},
	{name: "with tasks", steps: 20, plans: 300, ticked: 10, more: "todosync hook install claude --tasks"},
	{name: "with work trees", steps: 20, plans: 300, ticked: 10, more: "git add docs && git commit -qm Plans && for n in 1 2 3; do git worktree add -q ../tree$n; done"},
	{name: "aged", steps: 20, plans: 300, ticked: 20, sessions: 500},
	{name: "2000 steps", steps: 2000},
}

func (s size) build(b *testing.B) *project {
	p := newProject(b, strings.ReplaceAll(steps("it", 0, s.steps), "of it\n", "of `it`\n\n  Cover it with **tests**.\n"))
	names := []string{"mirror", "PLAN.md"}
	for n := range s.plans {
		names = append(names, fmt.Sprintf("docs/plans/feature-%d.md", n))
		p.write(names[len(names)-1], steps(fmt.Sprint("feature ", n), 0, 20))
	}
	for n := range s.sessions {
		id := fmt.Sprint("session-", n)
		names = append(names, filepath.Join(p.Home, id+".jsonl"))
		tasks := `{"nextId":4,"tasks":[{"id":1,"subject":"Read","status":"completed"},{"id":2,"subject":"Write","status":"in_progress"},{"id":3,"subject":"Test","status":"pending"}]}`
		testkit.Write(b, names[len(names)-1], strings.Replace(agenttest.PiChain(agenttest.PiResult("todo", tasks)), "s1", id, 1))
	}
	p.Run("todosync", names...)
	for n := range s.plans {
		p.write(names[2+n], steps(fmt.Sprint("feature ", n), s.ticked, 20))
	}
	p.sh("todosync mirror && todosync use PLAN.md")
	p.sh(s.more)
	// The index vouches for a todo only once a later run has written something.
	time.Sleep(time.Second)
	p.sh("todosync note 2 Settled && todosync done 3")
	return p
}

// BenchmarkPanel times from the write of a plan to the end of the frame that shows it.
func BenchmarkPanel(b *testing.B) {
	for _, size := range sizes {
		b.Run(size.name, func(b *testing.B) {
			p := size.build(b)
			s := p.serve()
			b.Run("first load", func(b *testing.B) { timeFirstLoad(b, s) })
			b.Run("edit", func(b *testing.B) {
				timeChanges(b, p, s, func(ticks bool) {
					boxes := map[bool]string{true: "- [x]", false: "- [ ]"}
					p.replace("PLAN.md", boxes[!ticks], boxes[ticks])
				})
			})
			b.Run("command", func(b *testing.B) {
				timeChanges(b, p, s, func(ticks bool) {
					p.Run("todosync", map[bool]string{true: "done", false: "reopen"}[ticks], "PLAN.md:1")
				})
			})
			b.Run("idle", func(b *testing.B) {
				openTab(b, s.url, "").want(`all(".row").length`, size.steps)
				time.Sleep(time.Second) // the watch reads once more after it has begun
				before := s.cpuTime(b)
				for b.Loop() {
					time.Sleep(250 * time.Millisecond)
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(milliseconds(s.cpuTime(b)-before)/b.Elapsed().Seconds(), "cpu-ms/s")
			})
		})
	}
}

// whenPainted is a promise of the time after the first frame in which a condition holds.
func whenPainted(condition string) string {
	// until would ask for a frame at each look, and so add to what is measured.
	return `new Promise((resolve) => {
		const observer = new MutationObserver(look);
		function look() {
			if (!(` + condition + `)) return;
			observer.disconnect();
			requestAnimationFrame(() => setTimeout(() => resolve(Date.now())));
		}
		observer.observe(document, { subtree: true, childList: true, attributes: true });
		look();
	})`
}

func timeFirstLoad(b *testing.B, s *server) {
	var times []float64
	var inPages time.Duration
	before := s.cpuTime(b)
	for b.Loop() {
		page := newTab(b, s.url)
		page.countCPU()
		page.do(chromedp.Navigate(s.url + "#source=plan:PLAN.md"))
		times = append(times, evaluate[float64](page, whenPainted(`one(".row") !== null`)+".then((at) => at - performance.timeOrigin)"))
		inPages += page.cpuTime()
		page.close()
	}
	report(b, times, s.cpuTime(b)-before, inPages)
}

func timeChanges(b *testing.B, p *project, s *server, change func(ticks bool)) {
	page := openTab(b, s.url, "#source=plan:PLAN.md")
	page.want(`one(".row") !== null`, true)
	ticks := !strings.HasPrefix(testkit.Read(b, p.Path("PLAN.md")), "- [x]")
	var times []float64
	time.Sleep(time.Second)
	page.countCPU()
	before := s.cpuTime(b)
	for b.Loop() {
		page.run("void (window.painted = " + whenPainted(fmt.Sprintf(`one(".item").matches(".done") === %t`, ticks)) + ")")
		change(ticks)
		info, err := os.Stat(p.Path("PLAN.md"))
		page.must(err)
		times, ticks = append(times, evaluate[float64](page, "painted")-float64(info.ModTime().UnixMilli())), !ticks
		time.Sleep(400 * time.Millisecond) // so that each change finds the server at rest
	}
	report(b, times, s.cpuTime(b)-before, page.cpuTime())
}

func report(b *testing.B, times []float64, inServer, inPage time.Duration) {
	slices.Sort(times)
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(times[0], "min-ms")
	b.ReportMetric(times[len(times)/2], "median-ms")
	b.ReportMetric(times[len(times)-1], "max-ms")
	b.ReportMetric(milliseconds(inServer)/float64(len(times)), "server-cpu-ms/op")
	b.ReportMetric(milliseconds(inPage)/float64(len(times)), "page-cpu-ms/op")
}

func milliseconds(d time.Duration) float64 { return d.Seconds() * 1000 }

func (b *tab) countCPU() {
	_, err := chromedp.Call(b.ctx, performance.Enable, performance.EnableParams{TimeDomain: "threadTicks"})
	b.must(err)
}

// cpuTime returns the time for which the page's main thread has run since countCPU.
func (b *tab) cpuTime() time.Duration {
	result, err := chromedp.Call(b.ctx, performance.GetMetrics, struct{}{})
	b.must(err)
	at := slices.IndexFunc(result.Metrics, func(m *performance.Metric) bool { return m.Name == "TaskDuration" })
	return time.Duration(result.Metrics[at].Value * float64(time.Second))
}

// cpuTime adds up the time for which the server's threads have run. It is zero except on Linux.
func (s *server) cpuTime(b *testing.B) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", s.Process.Pid))
	for _, thread := range threads {
		nanoseconds, _ := strconv.Atoi(strings.Fields(testkit.Read(b, thread))[0])
		total += time.Duration(nanoseconds)
	}
	return total
}
