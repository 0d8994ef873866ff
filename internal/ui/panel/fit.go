package panel

import (
	"cmp"
	"fmt"
	"slices"
)

// briefHeight is the most lines that a folded source takes: its header and its claims.
const briefHeight = 4

// A placedRow is a row of the whole panel, and the header and the heading that it stands under.
type placedRow struct {
	row     row
	context []row
}

// layOutWhole lays the sections out with no limit to the height.
func layOutWhole(sections []section, counts []row) (rows []placedRow) {
	for i, sec := range sections {
		if i > 0 && (!sections[i-1].isBrief || !sec.isBrief) {
			rows = append(rows, placedRow{})
		}
		rows = append(rows, sec.rows(sec.size())...)
	}
	if len(counts) > 0 && len(sections) > 0 && !sections[len(sections)-1].isBrief {
		rows = append(rows, placedRow{})
	}
	for _, count := range counts {
		rows = append(rows, placedRow{row: count})
	}
	return rows
}

func rowsOf(placed []placedRow) (rows []row) {
	for _, p := range placed {
		rows = append(rows, p.row)
	}
	return rows
}

// fit lays the sections out within the height. It gives up the blank lines
// first, then notes, then the items far from the one in flight.
func fit(sections []section, counts []row, opts Options) []row {
	if rows := layOutWhole(sections, counts); opts.Height <= 0 || len(rows) <= opts.Height {
		return rowsOf(rows)
	}
	counts = counts[:min(len(counts), max(opts.Height/4, opts.Height-3*len(sections)))]

	// If there are too many sources, keep one for every three lines, the highest ranks first.
	height := opts.Height - len(counts)
	keep := max(opts.Height/3, 3)
	if opts.Short || height <= keep {
		keep = max(height-1, 1)
	}
	if len(sections) > keep+1 || len(sections) > height {
		sections = slices.Clone(sections)
		slices.SortStableFunc(sections, func(a, b section) int { return cmp.Compare(b.rank, a.rank) })
		if height > 1 {
			counts = slices.Insert(counts, 0, row{{Grey, fmt.Sprintf("… %d more sources", len(sections)-keep)}})
			height--
		}
		sections = sections[:min(keep, height)]
	}
	var rows []row
	for i, lines := range shareLines(sections, height) {
		rows = append(rows, rowsOf(sections[i].rows(lines))...)
	}
	return append(rows, counts...)
}

// shareLines returns the height of each section. It hands out one line at a time, in three rounds:
// a few to the sources with work in flight or claims, then to the unfinished sources, then to all.
func shareLines(sections []section, height int) []int {
	heights := slices.Repeat([]int{1}, len(sections))
	left := height - len(sections)
	for _, round := range []struct {
		least rank
		limit int
	}{{inFlight, briefHeight}, {stale, height}, {finished, height}} {
		limits := make([]int, len(sections))
		for i, sec := range sections {
			if sec.rank >= round.least {
				limits[i] = min(sec.size(), round.limit)
			}
		}
		for dealt := true; dealt; {
			dealt = false
			for i := range sections {
				if left > 0 && heights[i] < limits[i] {
					heights[i]++
					left--
					dealt = true
				}
			}
		}
	}
	return heights
}

// size is the most lines that the section can use.
func (sec section) size() int {
	size, heading := 1, ""
	for _, item := range sec.items {
		size += headingRows(heading, item.heading) + item.height() + len(item.details)
		heading = item.heading
	}
	if sec.isBrief {
		return min(size, briefHeight)
	}
	return size
}

// height counts an item's main row and its remedy, which are always shown together.
func (item itemRows) height() int {
	if item.remedy != nil {
		return 2
	}
	return 1
}

// rows returns the section in at most height lines. Each item that is shown has its heading above it,
// unless there is only room for the item itself.
func (sec section) rows(height int) []placedRow {
	rows := []placedRow{{row: sec.header}}
	shown, spare := sec.choose(height - 1)
	if len(shown) < len(sec.items) && height > 2 {
		// The line that counts the rest must not cost the only item its heading or its remedy.
		if fewer, left := sec.choose(height - 2); left >= 0 {
			shown, spare = fewer, left+1
		}
	}
	isCut := len(shown) < len(sec.items)
	hasRoomForDetails := height >= sec.size() && !sec.isBrief
	heading, context := "", []row{sec.header}
	for _, i := range shown {
		item := sec.items[i]
		if item.heading != heading {
			heading, context = item.heading, []row{sec.header}
			if heading != "" && spare >= 0 {
				rows = append(rows, placedRow{row{{Grey, "  " + heading}}, context})
				context = []row{sec.header, rows[len(rows)-1].row}
			}
		}
		rows = append(rows, placedRow{item.main, context})
		if item.remedy != nil && len(rows) < height {
			rows = append(rows, placedRow{item.remedy, context})
		}
		if hasRoomForDetails || !isCut && i >= sec.focus && len(item.details) <= spare {
			for _, detail := range item.details {
				rows = append(rows, placedRow{detail, context})
			}
			spare = max(spare-len(item.details), 0)
		}
	}
	if isCut && len(shown) > 0 && len(rows) < height {
		rows = append(rows, placedRow{row{{Grey, "  … " + sec.describeRest(shown)}}, context})
	}
	return rows
}

// choose returns the most important items that fit in room lines, in order, and the spare lines.
// spare is negative if even the first item does not fit with its heading and its remedy.
func (sec section) choose(room int) (shown []int, spare int) {
	if room <= 0 {
		return nil, 0
	}
	spare = room
	for _, i := range sec.byImportance(room) {
		at, isShown := slices.BinarySearch(shown, i)
		if isShown {
			continue
		}
		before, after := "", ""
		if at > 0 {
			before = sec.items[shown[at-1]].heading
		}
		if at < len(shown) {
			after = sec.items[shown[at]].heading
		}
		item := sec.items[i]
		cost := item.height() + headingRows(before, item.heading) + headingRows(item.heading, after) - headingRows(before, after)
		if cost > spare && len(shown) > 0 {
			break
		}
		shown = slices.Insert(shown, at, i)
		spare -= cost
	}
	return shown, spare
}

// headingRows counts the rows between an item under one heading and the next, under another.
func headingRows(above, below string) int {
	if below != above && below != "" {
		return 1
	}
	return 0
}

// byImportance lists the items in the order in which they get room, some of them twice: the focus,
// those with a remedy, the other pinned ones, and then a window around the focus.
func (sec section) byImportance(room int) (order []int) {
	count, focus := len(sec.items), sec.focus
	if room >= sec.size()-1 && !sec.isBrief {
		for i := range count {
			order = append(order, i)
		}
		return order
	}
	if focus < 0 {
		focus = count - 1
	}
	var pinned []int
	for i, item := range sec.items {
		if item.remedy != nil {
			order = append(order, i)
		} else if item.isPinned {
			pinned = append(pinned, i)
		}
	}
	if count > 0 {
		order = slices.Concat([]int{focus}, order, pinned)
	}
	// The window reaches three times as far ahead as back.
	for back, ahead := focus-1, focus+1; back >= 0 || ahead < count; {
		if ahead < count && (back < 0 || ahead-focus < 3*(focus-back)) {
			order = append(order, ahead)
			ahead++
		} else {
			order = append(order, back)
			back--
		}
	}
	return order
}

func (sec section) describeRest(shown []int) string {
	earlier, later := shown[0], len(sec.items)-1-shown[len(shown)-1]
	switch rest := len(sec.items) - len(shown); {
	case sec.isBrief:
		return fmt.Sprintf("%d more claimed", rest)
	case earlier == 0, earlier+later < rest:
		return fmt.Sprintf("%d more", rest)
	case later == 0:
		return fmt.Sprintf("%d earlier", earlier)
	}
	return fmt.Sprintf("%d earlier, %d later", earlier, later)
}
