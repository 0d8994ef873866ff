package transcript

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/plan"
)

func TestCuttingAStringKeepsItValidAndItsMarkersExact(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{`\`, `\\\`, `"`, "é", "😀", "\x01", "x", "[DONE:", "[", "]", "1"}
	c := newCondenser()
	for range 60 {
		var text strings.Builder
		for step, size := 100, random.IntN(4*bufferSize); text.Len() < size; {
			text.WriteString(pieces[random.IntN(len(pieces))])
			if random.IntN(20) == 0 {
				step++
				fmt.Fprintf(&text, "[DONE:%d]", step)
			}
		}
		encoded, _ := json.Marshal(text.String())
		c.reset(strings.NewReader(string(encoded[1:])))
		var cut string
		if err := errors.Join(c.string(tightLimit, true), json.Unmarshal(c.out, &cut)); err != nil || !utf8.Valid(c.out) {
			t.Fatalf("%v in %.300s", err, c.out)
		}
		var got []int
		for _, m := range MarkersIn(gjson.ParseBytes(c.out)) {
			got = append(got, plan.Markers(m.Text)...)
		}
		slices.Sort(got)
		if want := slices.Sorted(slices.Values(plan.Markers(text.String()))); !slices.Equal(slices.Compact(got), want) {
			t.Fatalf("found %d markers of %d", len(got), len(want))
		}
	}
}

func TestCuttingAStringKeepsWhatItsMarkersMean(t *testing.T) {
	lines := func(size int) string { return strings.Repeat("Some more output.\n", size/len(`Some more output.\n`)) }
	long, longLine := lines(3*bufferSize), strings.Repeat("and so on ", bufferSize/3)
	texts := []string{
		long + "\nWire the router [DONE:1,2]\n\nAdd the cache [DONE:auth:T002]\n\n[DONE:what]\n" + long,
		long + "\nI will write [DONE:1] later.\n\n> [DONE:2]\n\n- [ ] A [DONE:3]\n",
		"```\n" + long + "[DONE:1]\n" + long + "```\n\nShipped [DONE:2]\n",
		"Built [DONE:1]\n\n" + long + "```go\n" + long + "[DONE:2]\n```\n" + long + "\nTested [DONE:3]",
		"I will run ```a```:\n" + long + "```\n" + long + "\n[DONE:1]\n",
		"> " + longLine + "[DONE:1]\n\n- [ ] " + longLine + "[DONE:2]",
	}
	// These put the end of a piece at each place near the markers.
	for shift := range 120 {
		texts = append(texts, lines(bufferSize-9100)+strings.Repeat("x", shift)+"\n\n```\n"+lines(9000)+"[DONE:1]\n```\n\nI will write [DONE:2] later.\n\nShipped [DONE:3]\n\n"+long)
	}
	meaning := func(markers []marker.Marker) (said []string) {
		for _, m := range markers {
			if !isReport(m) {
				m.Words = ""
			}
			said = append(said, fmt.Sprintf("%+v", m))
		}
		return said
	}
	c := newCondenser()
	for i, text := range texts {
		encoded, _ := json.Marshal(text)
		c.reset(bytes.NewReader(encoded[1:]))
		if err := c.string(tightLimit, true); err != nil {
			t.Fatal(err)
		}
		cut := gjson.ParseBytes(c.out)
		if got, want := meaning(MarkersIn(cut)), meaning(marker.Find(text)); !slices.Equal(got, want) || len(TextOf(cut)) > 2*tightLimit {
			t.Errorf("text %d:\ngot  %q\nwant %q", i, got, want)
		}
	}
}

// FuzzCondense holds the condenser to encoding/json, on values too small to cut.
func FuzzCondense(f *testing.F) {
	f.Add(`{"type": "message", "message": {"content": [{"type": "text", "text": "a \"b\" \\"}, 1.5, null]}}`)
	f.Add(`{"details": {"tasks": [{"id": 1}], "other": [[], {}]}, "done": true}`)
	c := newCondenser()
	f.Fuzz(func(t *testing.T, line string) {
		got, err := c.line(strings.NewReader(line))
		var want bytes.Buffer
		if len(line) < tightLimit && json.Compact(&want, []byte(line)) == nil {
			if err != nil || string(got) != want.String() {
				t.Fatalf("got %q (%v)", got, err)
			}
		}
	})
}
