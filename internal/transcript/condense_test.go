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
			if step := plan.Markers(m.Text); len(step) == 1 && !slices.Contains(got, step[0]) {
				got = append(got, step[0])
			}
		}
		if want := plan.Markers(text.String()); !slices.Equal(got, want) {
			t.Fatalf("found %d markers of %d", len(got), len(want))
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
