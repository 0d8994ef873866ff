package marker

import (
	"fmt"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/todosync/todosync/plan"
)

func TestWords(t *testing.T) {
	for text, want := range map[string]string{
		"Schema [DONE:1], router [DONE:2]":                                "Schema|router",
		"Schema [DONE:1] and router [DONE:2].":                            "Schema|router",
		"[DONE:1] Schema [DONE:2] Router":                                 "Schema|Router",
		"Done: [DONE:1] Schema, [DONE:2] Router":                          "Schema|Router",
		"[DONE:1] Schema. [DONE:2] Router.":                               "Schema|Router",
		"[DONE:1] Schema\n[DONE:2] Router":                                "Schema|Router",
		"[DONE:1] schema\n[DONE:2] router":                                "schema|router",
		"schema [DONE:1]\nrouter [DONE:2]":                                "schema|router",
		"Schema added. [DONE:1] Router wired. [DONE:2]":                   "Schema added|Router wired",
		"Schema added.\n[DONE:1]\nRouter wired.\n[DONE:2]":                "Schema added|Router wired",
		"[DONE:1]\nSchema added.\n\n[DONE:2]\nRouter wired.":              "|",
		"Schema [DONE:1] [DONE:2], [DONE:3]":                              "Schema||",
		"Schema [DONE:1]\n\n[DONE:2]":                                     "Schema|",
		"Schema [DONE:1]. [DONE:2]":                                       "Schema|",
		"- [x] **Schema** [DONE:1]\n2. Router [DONE:2]":                   "Schema|Router",
		"| Schema | [DONE:1] |\n| [DONE:2] | Router |":                    "Schema|Router",
		"Add the cache\n\n[DONE:2]":                                       "Add the cache",
		"I read the docs. Cache added. [DONE:2]":                          "Cache added",
		"Cache added. Marking [DONE:2].":                                  "Cache added",
		"Cache added. [DONE:2] Tests pass.":                               "Cache added Tests pass",
		"Task 2 is complete [DONE:2]":                                     "Task 2 is complete",
		"Step 3: Router [DONE:7]":                                         "Step 3: Router",
		"Recap: login [DONE:1]":                                           "Recap: login",
		"Users can now log in [DONE:1]":                                   "Users can now log in",
		"Now that the cache is in, [DONE:1]":                              "Now that the cache is in",
		"Added the store that\nholds sessions [DONE:1]":                   "Added the store that holds sessions",
		"添加了缓存。[DONE:1] 接下来写测试。":                                          "添加了缓存",
		"[DONE:1] Next I'll wire the router":                              "",
		"[DONE:1] Wiring the router now.":                                 "",
		"[DONE:1] Step 2 is the router.":                                  "",
		"[DONE:1] The router comes after this.":                           "",
		"[DONE:1] Want the router too?":                                   "",
		"Moving on to the router. [DONE:1]":                               "",
		"[DONE:1], now the router":                                        "",
		"Schema added. [DONE:1] The router is next.":                      "Schema added",
		"Schema added. On to the router. [DONE:1]":                        "",
		"Schema added, and I'll wire the router next [DONE:1]":            "Schema added",
		"[DONE:1] Schema added, starting on the router":                   "Schema added",
		"Schema added so the router can be wired [DONE:1]":                "Schema added",
		"Next steps:\n- Router\n\n[DONE:1]":                               "",
		"## Next\nWire the router.\n[DONE:1]":                             "",
		"```\nrouter\n```\n[DONE:1]":                                      "",
		"Schema [DONE:1]. Router [DONE:1]. Schema [DONE:1]\n\n[DONE:1]":   "Schema|Router",
		"[DONE:1]\n\nSchema [DONE:1]":                                     "Schema",
		"I will write [DONE:2] later.\nSchema [DONE:1]\nRouter [DONE:2].": "Schema|Router",
	} {
		var words []string
		for _, m := range Find(text) {
			words = append(words, m.Words)
		}
		if got := strings.Join(words, "|"); got != want {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestQuotedStepIsAReport(t *testing.T) {
	for _, step := range []string{
		"Write", "Do not log secrets", "Is the cache needed?", "Will add tests", "TODO", "Stop. Then start", "Remove bogus", "Document the marker syntax",
		`Add a "next" link`, `"Save" button`, "Show - [ ] as a box", "Parse [DONE:4]", "Run `make`", `Read C:\new`, "Say “hi”",
	} {
		for _, format := range []string{"- %q [DONE:auth:3]", "Here it is again:\n\n%q `[DONE:auth:3]`."} {
			text := fmt.Sprintf(format, step)
			reports := slices.DeleteFunc(Find(text), func(m Marker) bool { return m.NoReport != "" })
			if len(reports) != 1 || reports[0].Plan != "auth" || reports[0].Words != step {
				t.Errorf("%s: got %+v", text, reports)
			}
		}
	}
}

func TestReasons(t *testing.T) {
	for text, want := range map[string]string{
		"```\n[DONE:1]":                    fenced,
		"\x1b[2m> Cache [DONE:1]\x1b[0m":   quoted,
		"\"Write\"\u00a0[DONE:1]":          "",
		"- > [DONE:1]":                     quoted,
		"1. [ ] Cache [DONE:1]":            openBox,
		"I will write [DONE:one] later.":   promised,
		"I am holding back [DONE:1].":      withheld,
		"Should I mark [DONE:1]?":          questioned,
		"[DONE:1] ticks the first step.":   explained,
		"I wrote [DONE:1] by mistake.":     retracted,
		"Remaining:\n- Cache [DONE:1]":     listedOpen,
		"> [DONE:1]\n\nCache [done:1]":     "",
		"Cache [DONE:1]\n\n> See [DONE:1]": "",
	} {
		if markers := Find(text); len(markers) != 1 || markers[0].NoReport != want {
			t.Errorf("%q: got %+v, want %q", text, markers, want)
		}
	}
}

func TestMarkersAreCapped(t *testing.T) {
	for _, format := range []string{"[DONE:%d]", "[DONE:%d]\n", "Part %d [DONE:1]. "} {
		var text strings.Builder
		for n := range maxMarkers + 10 {
			fmt.Fprintf(&text, format, n)
		}
		if got := len(Find(text.String())); got != maxMarkers {
			t.Errorf("%q: found %d markers", format, got)
		}
	}
	if got := len(Find(strings.Repeat("[DONE:1]\n", maxMarkers+10) + "[DONE:2]")); got != 2 {
		t.Errorf("found %d markers among repeats, want 2", got)
	}
}

func FuzzFind(f *testing.F) {
	for _, text := range []string{
		"Schema [DONE:1], and - I won't mark `[done: auth:2-3]` yet?", "Next:\n- [ ] A \\[DONE:T1\\]\n\n```\n[DONE:3]", "[DONE:[DONE:4] \"a\xff\" 完成 [DONE 5]",
	} {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		text = strings.NewReplacer("\r", "", "\x1b", "").Replace(text)
		markers := Find(text)
		var numbers []int
		for _, m := range markers {
			if len(m.Words) > maxWordsSize || !utf8.ValidString(m.Words) || utf8.RuneCountInString(m.Text) > maxText {
				t.Errorf("bad text or words: %+v", m)
			}
			if n, err := strconv.Atoi(m.Spelling()); err == nil {
				numbers = append(numbers, n)
			}
			Choose(m.Words, []Reading{{Target: "a", Text: text}, {Target: "b", Text: m.Text, Weak: true}})
		}
		released := plan.Markers(text)
		slices.Sort(released)
		slices.Sort(numbers)
		if numbers = slices.Compact(numbers); !slices.Equal(numbers, released) {
			t.Errorf("spellings are %v, but plan.Markers gives %v", numbers, released)
		}
		for _, lineEnd := range []string{"\r\n", "\r"} {
			if other := Find(strings.ReplaceAll(text, "\n", lineEnd)); !reflect.DeepEqual(other, markers) {
				t.Errorf("%q gives %+v, but LF gives %+v", lineEnd, other, markers)
			}
		}
	})
}

func BenchmarkFind(b *testing.B) {
	for name, unit := range map[string]string{
		"no marker": "Some prose with a [link](url) in it.\n",
		"adjacent":  "[DONE:1][DONE:2]",
		"lines":     "[DONE:1]\n",
		"one line":  "Wired the router [DONE:1], and I will write [DONE:2] once it works. ",
		"wrapped":   "and so [DONE:1] on\n",
		"fences":    "```\n[DONE:1]\n```\n",
		"unclosed":  "[DONE:",
	} {
		for _, size := range []int{1 << 20, 16 << 20} {
			b.Run(fmt.Sprintf("%s/%dMiB", name, size>>20), func(b *testing.B) {
				text := strings.Repeat(unit, size/len(unit))
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					Find(text)
				}
			})
		}
	}
}

func BenchmarkFindInMessage(b *testing.B) {
	for name, text := range map[string]string{
		"sentence": "Added the cache. [DONE:2]",
		"subject":  "Add the cache [DONE:2]",
		"prose":    "The queue no longer blocks when it is full, and callers must check the error [DONE:4]",
		"promise":  "I will write [DONE:1] once the tests pass.",
	} {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				Find(text)
			}
		})
	}
}
