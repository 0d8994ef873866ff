package marker

import "strings"

const maxMarkers = 50_000

// Find returns the markers of text in order.
func Find(text string) []Marker {
	if start, _ := nextOpening(text); start < 0 {
		return nil
	}
	var markers []Marker
	seen := map[string]int{}
	fenced := false
	for line := range strings.Lines(strings.ReplaceAll(text, "\r", "\n")) {
		line = strings.TrimSpace(line)
		if strings.HasPrefix(line, "```") {
			fenced = !fenced
		}
		from := 0
		for m, ok := nextMarker(line, 0); ok && len(markers) < maxMarkers; m, ok = nextMarker(line, from) {
			before := line[max(from, m.start-240):m.start]
			from = m.end
			m.Words = strings.Clone(strings.ToValidUTF8(strings.Trim(before, " ,.-"), ""))
			switch {
			case fenced:
				m.NoReport = "it stands in a code fence"
			case strings.HasPrefix(line, ">"):
				m.NoReport = "it stands in a quotation"
			case strings.HasPrefix(line, "- [ ]"):
				m.NoReport = "its line has an open box"
			case strings.Contains(before, "will "), strings.Contains(before, "holding back"):
				m.NoReport = "its sentence promises it"
			}
			if at, found := seen[m.Spelling()]; !found {
				seen[m.Spelling()] = len(markers)
				markers = append(markers, m.Marker)
			} else if markers[at].NoReport != "" && m.NoReport == "" {
				markers[at] = m.Marker
			}
		}
	}
	return markers
}
