//go:build unix

package browser

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

// A tab shows the panel. Its test fails if the page reloads, writes to the
// console, opens a dialog, or asks anything of another server.
type tab struct {
	t     testing.TB
	ctx   context.Context
	close func()

	mu     sync.Mutex
	faults []string
	loads  int
	// mayFailRequests is set by a test that takes the server away.
	mayFailRequests bool
	// mayHaveFaults is set by a test that provokes the browser's own refusals.
	mayHaveFaults bool
}

// helpers are for the tests' expressions. until gives up late, so that a loaded machine passes.
const helpers = `
	const patience = 20000;
	window.one = (selector) => document.querySelector(selector);
	window.all = (selector) => [...document.querySelectorAll(selector)];
	window.words = (element) => element.innerText.trim().replace(/\s+/g, " ");
	window.row = (text) => all(".row").find((row) => row.querySelector(".text").textContent === text);
	window.until = async (look, want) => {
		for (const deadline = Date.now() + patience; ; await new Promise(requestAnimationFrame)) {
			let got;
			try { got = JSON.stringify(look()) ?? "undefined"; } catch (error) { got = String(error); }
			if (got === want || Date.now() > deadline) return got === want ? "" : got;
		}
	};`

func newTab(t testing.TB, serverURL string) *tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(chromium.ctx, chromedp.WithNewWindow(true))
	b := &tab{t: t, ctx: ctx, close: closeTab}
	b.must(chromedp.Listen(ctx, func(event any) { b.note(serverURL, event) }))
	t.Cleanup(func() {
		closeTab()
		b.mu.Lock()
		defer b.mu.Unlock()
		if len(b.faults) > 0 && !b.mayHaveFaults || b.loads != 1 {
			t.Errorf("the page was loaded %d times, with these faults:\n%s", b.loads, strings.Join(b.faults, "\n"))
		}
	})
	_, err := chromedp.Call(ctx, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: helpers})
	b.must(err)
	_, err = chromedp.Call(ctx, emulation.SetFocusEmulationEnabled, emulation.SetFocusEmulationEnabledParams{Enabled: true})
	b.must(err)
	b.resize(1200, 700)
	return b
}

func openTab(t testing.TB, serverURL, fragment string) *tab {
	t.Helper()
	b := newTab(t, serverURL)
	b.do(chromedp.Navigate(serverURL + fragment))
	b.want(`document.body.dataset.connection`, "live")
	return b
}

func (b *tab) note(serverURL string, event any) {
	b.mu.Lock()
	defer b.mu.Unlock()
	switch e := event.(type) {
	case *network.EventRequestWillBeSent:
		if !strings.HasPrefix(e.Request.URL, serverURL) {
			b.faults = append(b.faults, "a request for "+e.Request.URL)
		} else if e.Type == network.ResourceTypeDocument {
			b.loads++
		}
	case *log.EventEntryAdded:
		if e.Entry.Source != "network" || !b.mayFailRequests {
			b.faults = append(b.faults, e.Entry.Text+" "+e.Entry.URL)
		}
	case *runtime.EventExceptionThrown, *runtime.EventConsoleAPICalled, *page.EventJavascriptDialogOpening:
		b.faults = append(b.faults, toJSON(e))
	}
}

func (b *tab) allowFailedRequests() {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.mayFailRequests = true
}

func (b *tab) allowFaults() { b.mayHaveFaults = true }

func (b *tab) must(err error) {
	b.t.Helper()
	if err != nil {
		b.t.Fatal(err)
	}
}

func (b *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	b.must(chromedp.Do(b.ctx, actions...))
}

func evaluate[T any](b *tab, expression string) T {
	b.t.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
	b.must(err)
	return value
}

func (b *tab) run(script string) {
	b.t.Helper()
	evaluate[chromedp.Void](b, script)
}

// want waits until an expression has a value.
func (b *tab) want(expression string, value any) {
	b.t.Helper()
	if got := evaluate[string](b, fmt.Sprintf("until(() => (%s), JSON.stringify(%s))", expression, toJSON(value))); got != "" {
		b.t.Fatalf("%s\n got %s\nwant %s\nThe page shows: %.2000s", expression, got, toJSON(value), evaluate[string](b, "words(document.body)"))
	}
}

// shows waits until the visible elements that fit a selector have just these texts.
func (b *tab) shows(selector string, texts ...string) {
	b.t.Helper()
	b.want(fmt.Sprintf("all(%s).filter((e) => e.checkVisibility()).map(words)", toJSON(selector)), append([]string{}, texts...))
}

// click waits for the element that an expression gives, and clicks it with the mouse.
func (b *tab) click(element string) {
	b.t.Helper()
	b.want("("+element+").checkVisibility()", true)
	at := evaluate[[]float64](b, `{
		const element = `+element+`;
		element.scrollIntoView({block: "nearest"});
		const box = element.getBoundingClientRect();
		[box.x + Math.min(box.width / 2, 20), box.y + Math.min(box.height / 2, 12)]
	}`)
	b.do(chromedp.MouseClickXY(at[0], at[1]))
}

// press types as a keyboard does. chromedp.KeyEvent would type a key even if the page has prevented that.
func (b *tab) press(keys string) {
	b.t.Helper()
	for _, r := range keys {
		key := kb.Keys[r]
		for _, kind := range []input.DispatchKeyEventType{input.DispatchKeyEventTypeKeyDown, input.DispatchKeyEventTypeKeyUp} {
			_, err := chromedp.Call(b.ctx, input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: kind, Key: key.Key, Code: key.Code, Text: key.Text, WindowsVirtualKeyCode: key.Windows})
			b.must(err)
		}
	}
}

func (b *tab) resize(width, height int64) {
	b.t.Helper()
	b.do(chromedp.EmulateViewport(width, height))
}

// holdPlace waits until a row is scrolled into view. It returns a function that waits for the row to stand there again.
func (b *tab) holdPlace(text string) (wantPlace func()) {
	b.t.Helper()
	top := "row(" + toJSON(text) + ").getBoundingClientRect().top"
	b.want("[scrollY > 0, "+top+" > 0, "+top+" < innerHeight]", []bool{true, true, true})
	at := evaluate[float64](b, top)
	return func() {
		b.t.Helper()
		b.want(fmt.Sprintf("Math.abs(%s - %f) < 2", top, at), true)
	}
}

// goTo follows a link within the panel.
func (b *tab) goTo(fragment string) {
	b.t.Helper()
	b.run("location.hash = " + toJSON(fragment))
}

// runCommand runs the page's first command that starts with a prefix, as it is printed.
func (b *tab) runCommand(p *project, prefix string) {
	b.t.Helper()
	command := `all(".command code").map((e) => e.textContent).find((line) => line.startsWith(` + toJSON(prefix) + `))`
	b.want("typeof "+command, "string")
	p.sh(evaluate[string](b, command))
}
