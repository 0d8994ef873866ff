//go:build unix

package browser

import (
	"strings"
	"testing"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
)

func TestSearchFindsItemsOfEverySource(t *testing.T) {
	p := newProject(t, "- [ ] Schema\n  - [ ] Add the **index**\n- [ ] Router\n\n  Keep an INDEX of paths.\n- [ ] Docs\n")
	p.sh("todosync task create 'Index the manual' && todosync note 3 'ask about zebras'")
	b := p.open("")
	b.press("/index")
	b.want(`all(".hit .text").map(words).sort()`, []string{"Add the index", "Index the manual", "Router"})
	b.shows(".hit .hint", "Keep an INDEX of paths.")
	b.press(" manual")
	b.click(`all(".hit").length === 1 && one(".hit")`)
	b.shows("h1, .row[aria-expanded=true] .text", "default", "Index the manual")
	b.want(`one("#search").value`, "")

	// Enter comes before the server's answer, and must still mean the first hit.
	b.run(`{ const fetchNow = fetch, held = Promise.withResolvers(); window.answer = held.resolve; window.fetch = (url) => held.promise.then(() => fetchNow(url)) }`)
	b.press("/zebras" + kb.Enter)
	b.run("answer()")
	b.shows(".row[aria-expanded=true] .text", "Docs")
}

func TestASearchStartsAtTheTopAndEndsWhereTheReaderWas(t *testing.T) {
	b := newProject(t, tallSteps(150)).open("#source=plan:PLAN.md&step=60")
	b.shows(":focus .address", "60")
	wantPlace := b.holdPlace("Build part 60 of it")
	b.press("/part")
	b.shows("main header", "“part” 150 items; the first 100 are shown")
	b.want("scrollY", 0)
	b.press(kb.Escape)
	b.shows(".row[aria-expanded=true] .address", "60")
	wantPlace()
}

func TestBackReturnsToTheHits(t *testing.T) {
	b := newProject(t, "- [ ] Call f(x) or F(X)\n- [ ] Test f(x)\n").open("")
	b.shows("h1", "PLAN")
	for _, leave := range []func(){func() { b.click(`one(".hit")`) }, func() { b.press(kb.Enter) }} {
		b.press(kb.Escape + "/f(x")
		b.shows(".hit mark", "f(x", "F(X", "f(x")
		leave()
		b.shows(".row[aria-expanded=true] .address", "1")
		b.run("history.back()")
		b.shows("h1", "“f(x”")
		b.want(`one("#search").value`, "f(x")
	}
	b.press(kb.Escape)
	b.run("history.forward()")
	b.want(`location.hash.endsWith("step=1")`, true)
	b.run("history.back()")
	b.want(`[location.hash, one("#search").value]`, []string{"#source=plan:PLAN.md", ""})

	openHitAndReturn := func() {
		b.press("/test")
		b.click(`all(".hit").length === 1 && one(".hit")`)
		b.shows("h1", "PLAN")
		b.run("history.back()")
		b.shows("h1", "“test”")
	}
	// The hit is the step that the address names already.
	b.goTo("#source=plan:PLAN.md&step=2")
	b.shows(":focus .address", "2")
	openHitAndReturn()

	b.goTo("#overview")
	openHitAndReturn()
	b.run("document.activeElement.blur()")
	b.press("o")
	b.shows("h1", "Overview")
}

func TestLinksLeadToASourceAndAStep(t *testing.T) {
	p := newProject(t, shortPlan)
	p.write("a&b #1+é.md", tallSteps(60)+"- [ ] Last\n  - [ ] Inner\n")
	p.Run("todosync", "mirror", "a&b #1+é.md")
	s := p.serve()
	b := openTab(t, s.url, "")
	b.click(`one(".source[title^=a]")`)
	b.click(`row("Last")`)
	b.run(`navigator.clipboard.writeText = async (text) => { window.copied = text }`)
	b.click(`one(".details .copy")`)
	b.want("copied === location.href", true)

	linked := openTab(t, s.url, strings.TrimPrefix(evaluate[string](b, "copied"), s.url))
	linked.shows(".row[aria-expanded=true]:focus .text", "Last")
	linked.want(`row("Last").getBoundingClientRect().bottom < innerHeight`, true)

	b.run("history.back()")
	b.shows("h1", "PLAN current")
	b.goTo("#source=plan:gone.md&step=1")
	b.shows("h1", "gone.md")
	b.goTo("#source=plan:PLAN.md&step=9")
	b.want(`words(one(".missing")).startsWith("The link names item 9,")`, true)
	b.goTo("#source=plan:PLAN.md&step=3")
	b.shows(":focus .text", "Docs")
	b.shows(".missing")
	b.goTo("#source=plan:PLAN.md&step=@2")
	b.shows(":focus .text", "Router")
	b.goTo("#source=plan:a%26b+%231%2Bé.md&step=@61.1")
	b.shows(":focus .text", "Last")
}

func TestTheKeyboardReachesEverything(t *testing.T) {
	p := newProject(t, shortPlan)
	p.sh("todosync done 1 && todosync task create Sweep")
	b := p.open("")
	b.shows(rowTexts, "Schema", "Router", "Docs")
	for _, step := range []struct{ keys, selector, text string }{
		{"j", ".next:focus", "2 Router"},
		{"jjj", ":focus .text", "Docs"},
		{"k" + kb.ArrowUp, ":focus .text", "Schema"},
		{kb.Enter, ".row[aria-expanded=true] .text", "Schema"},
		{" n", ".row[aria-expanded=true]:focus .text", "Router"},
		{kb.Tab, ":focus", "Copy link"},
		{"]", "h1", "default"},
		{"[", "h1", "PLAN current"},
		{"o", "h1", "Overview"},
		{"?", "dialog h2", "Keys"},
		{kb.Escape + "/o", ".hit:first-child .text", "Router"},
		{kb.ArrowDown + "j", ".hit:focus .text", "Docs"},
		{kb.Enter, ".row:focus .text", "Docs"},
	} {
		t.Logf("%q", step.keys)
		b.press(step.keys)
		b.shows(step.selector, step.text)
	}
}

func TestLightAndDarkFollowTheSystemUntilOneIsChosen(t *testing.T) {
	s := newProject(t, shortPlan).serve()
	b := openTab(t, s.url, "")
	const isDark = `[document.body, one("#side")].map((e) => getComputedStyle(e).backgroundColor.match(/\d+/)[0] < 128).concat(getComputedStyle(one("h1")).color.match(/\d+/)[0] > 128)`
	dark, light := []bool{true, true, true}, []bool{false, false, false}
	prefer := func(b *tab, scheme string) {
		_, err := chromedp.Call(b.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}}})
		b.must(err)
	}
	prefer(b, "light")
	b.want(isDark, light)
	prefer(b, "dark")
	b.want(isDark, dark)
	b.press("t")
	b.want(isDark, light)
	b.click(`one("#theme")`)
	b.want(isDark, dark)

	later := openTab(t, s.url, "")
	prefer(later, "light")
	later.want(isDark, dark)
}

func TestANarrowPageNeverScrollsSideways(t *testing.T) {
	long := strings.Repeat("unbroken", 20)
	p := newProject(t, "## "+long+"\n- [ ] "+long+"\n  - [ ] `"+long+"`\n\n  ```\n  "+long+"\n  ```\n\n  | a | b |\n  |---|---|\n  | "+long+" | c |\n- [ ] Two "+long+"\n- [ ] Three (depends on 1, 2)\n- [?] "+long+"\n")
	p.write(long+".md", shortPlan)
	p.sh("git switch -qc " + long + " && todosync mirror " + long + ".md && todosync claim PLAN.md:1 --as " + long[:60] + " && todosync done PLAN.md:2 --no-tick")
	b := p.open("#source=plan:PLAN.md&step=1")
	b.resize(320, 640)
	const overflow = `Math.max(...all("html, .item").map((e) => e.scrollWidth - e.clientWidth))`
	b.shows(".details td:last-child", "c")
	b.want(overflow, 0)
	b.shows(sidebarNames)
	b.click(`one("#menu")`)
	b.want(overflow, 0)
	b.click(`one(".source[title^=unbroken]")`)
	b.shows(rowTexts, "Schema", "Router", "Docs")
	b.shows(sidebarNames)
	b.want(overflow, 0)
	b.press("o")
	b.shows("h1", "Overview")
	b.want(overflow, 0)
	b.press("/unbroken")
	b.want(`all(".hit").length > 0 && `+overflow, 0)
}
