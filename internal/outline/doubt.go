package outline

// Scores that decide a doubt.
const (
	// sure is the least score of a series that is named or labelled as the work. Any other
	// series is taken to repeat that work, so it raises a doubt only if it has the same score.
	sure = 14
	// lead is how far a weaker winner must be ahead of every other series.
	lead = 3
)

// findSecond returns the first block of a series that is as likely as the winner, or -1.
func findSecond(best *series, candidates []*series) int {
	for _, s := range candidates {
		if s != best && !areParts(best, s) && isClose(best, s) {
			return s.start()
		}
	}
	return -1
}

// isWhole reports whether a series' form or name says that it is all of the work.
func isWhole(s *series) bool {
	switch where := settingOf(s); {
	case where >= inWork, s.form == numberedItems && s.role != roleUnknown && s.isActions():
		return true
	case where == inPartial && s.form != numberedHeadings && s.class != unitWord:
		return false
	}
	return s.score >= sure
}

// findLeftOut returns a heading whose work would get no box, or -1. A winner that
// may be only a part must account for most of the headings that may hold work.
func findLeftOut(best *series, parts []*series, sections []*section) int {
	// In a language without known names, every heading would seem to hold work.
	if isWhole(best) || best.form == numberedHeadings && best.in.isTopic() && best.in.parent.unnamed == best.in.parent.headings {
		return -1
	}
	isCovered, units := make([]bool, len(sections)), 0
	for _, s := range parts {
		for _, m := range s.members {
			for block := m.block; block < m.end; block++ {
				isCovered[block] = true
			}
			for in := sections[m.block]; in.block >= 0; in = in.parent {
				isCovered[in.block] = true
			}
			units++
		}
	}
	var leftOut []int
	for block, s := range sections {
		isOpen := s.role == roleUnknown || s.role.isWork() && !best.role.isWork() || s.isPartial && s.role.isWork()
		if s.block == block && s.level < boldLevel && !s.isTop && isOpen && !isCovered[block] {
			leftOut = append(leftOut, block)
		}
	}
	if len(leftOut) > 1 && 3*len(leftOut) >= units || len(leftOut) == 1 && settingOf(best) == inPartial && best.form < numberedItems {
		return leftOut[0]
	}
	return -1
}

// isClose reports whether the winner has no clear lead over another series.
func isClose(best, s *series) bool {
	switch {
	case best.score >= sure:
		return s.score == best.score && 2*len(s.members) > len(best.members)
	case s.form == tableRows, s.role == roleFiles, best.role == roleFiles:
		return s.score == best.score // a table or a list of files only repeats the work
	}
	return best.score-s.score < lead
}
