package plan

import (
	"math"
	"strconv"
	"strings"
)

const markerOpening = "[done:"

// Markers returns n for each [DONE:n] in text, in order and without repeats.
// Letter case does not matter, and blanks may follow the colon. A number too
// large to be a step is given as math.MaxInt32.
func Markers(text string) []int {
	var steps []int
	seen := map[int]bool{}
	for {
		start := strings.IndexByte(text, '[')
		if start < 0 || len(text)-start < len(markerOpening) {
			return steps
		}
		opening := text[start : start+len(markerOpening)]
		if !strings.EqualFold(opening, markerOpening) {
			text = text[start+1:]
			continue
		}
		number := strings.TrimLeftFunc(text[start+len(markerOpening):], isBlank)
		text = strings.TrimLeft(number, "0123456789")
		if len(text) == len(number) || !strings.HasPrefix(text, "]") {
			continue
		}
		n, err := strconv.ParseInt(number[:len(number)-len(text)], 10, 32)
		if err != nil {
			n = math.MaxInt32
		}
		if !seen[int(n)] {
			seen[int(n)] = true
			steps = append(steps, int(n))
		}
	}
}
