package panel

import (
	"cmp"
	"fmt"
	"slices"
)

// fit lays the sections out within the height. It gives up the blank lines
// first, then headings and notes, then the items far from the one in flight.
func fit(sections []section, opts Options) []row {
	var rows []row
	for i, sec := range sections {
		if i > 0 && !opts.Short {
			rows = append(rows, nil)
		}
		rows = append(rows, sec.rows(sec.size())...)
	}
	if opts.Height <= 0 || len(rows) <= opts.Height {
		return rows
	}

	// A crowd of sources gets a third of the lines, the liveliest first.
	var rest []row
	keep, height := max(opts.Height/3, 3), opts.Height
	if opts.Short || height <= keep {
		keep = max(height-1, 1)
	}
	if len(sections) > keep+1 || len(sections) > height {
		sections = slices.Clone(sections)
		slices.SortStableFunc(sections, func(a, b section) int { return cmp.Compare(b.liveliness(), a.liveliness()) })
		if height > 1 {
			rest, height = []row{{{Grey, fmt.Sprintf("… %d more sources", len(sections)-keep)}}}, height-1
		}
		sections = sections[:min(keep, height)]
	}
	rows = nil
	for i, lines := range share(sections, height) {
		rows = append(rows, sections[i].rows(lines)...)
	}
	return append(rows, rest...)
}

func (sec section) liveliness() int {
	switch {
	case sec.active:
		return 2
	case sec.focus >= 0:
		return 1
	}
	return 0
}

// share deals out the lines one at a time, to the liveliest sources first.
func share(sections []section, height int) []int {
	heights, sizes := make([]int, len(sections)), make([]int, len(sections))
	for i, sec := range sections {
		heights[i], sizes[i] = 1, sec.size()
	}
	left := height - len(sections)
	for liveliness := 2; liveliness >= 0; liveliness-- {
		for dealt := true; dealt; {
			dealt = false
			for i, sec := range sections {
				// The first round only brings the items in flight into view.
				if left > 0 && heights[i] < sizes[i] && sec.liveliness() >= liveliness && (liveliness < 2 || heights[i] < 3) {
					heights[i], left, dealt = heights[i]+1, left-1, true
				}
			}
		}
	}
	return heights
}

func (sec section) size() int {
	size := 1
	for _, item := range sec.items {
		if size += 1 + len(item.details); item.heading != nil {
			size++
		}
	}
	return size
}

// rows returns the section in at most height lines.
func (sec section) rows(height int) []row {
	rows := []row{sec.header}
	room, count := height-1, len(sec.items)
	if room >= count {
		whole, spare := height >= sec.size(), room-count
		for i, item := range sec.items {
			if whole && item.heading != nil {
				rows = append(rows, item.heading)
			}
			rows = append(rows, item.main)
			if whole || i >= sec.focus && len(item.details) <= spare {
				rows, spare = append(rows, item.details...), spare-len(item.details)
			}
		}
		return rows
	}

	focus := sec.focus
	if focus < 0 {
		focus = count - 1
	}
	shown := room
	if room >= 2 {
		shown-- // for the line that counts the rest
	}
	first := max(min(focus-shown/4, count-shown), 0)
	for _, item := range sec.items[first : first+shown] {
		rows = append(rows, item.main)
	}
	if room < 2 {
		return rows
	}
	rest := fmt.Sprintf("%d earlier, %d later", first, count-first-shown)
	if first == 0 {
		rest = fmt.Sprintf("%d more", count-shown)
	} else if first+shown == count {
		rest = fmt.Sprintf("%d earlier", first)
	}
	return append(rows, row{{Grey, "  … " + rest}})
}
