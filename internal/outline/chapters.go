package outline

import "slices"

// discusses reports whether a title may name a part of the document that is about the work.
func (n name) discusses() bool {
	return !n.isAction && (n.role == roleSummary || n.role == roleDesign || n.role == roleBackground || n.role == roleAside)
}

// isChapters reports whether headings divide the document and not the work, as
// "1. Background", "2. Design" and "3. Steps" do.
func isChapters(s *series) bool {
	isTitles := s.level > 0 || s.form == numberedBold
	if !isTitles || s.class == unitWord || s.form >= numberedBold && s.role.isWork() {
		return false
	}
	discussions := 0
	for i, m := range s.members {
		n := m.name
		opensWithDiscussion := i == 0 && s.form >= numberedBold && s.in.isTop && n.isPure && n.discusses()
		if n.isPure && n.role.isWork() || opensWithDiscussion {
			return true
		}
		if n.discusses() {
			discussions++
		}
	}
	if s.form < numberedBold || !s.in.isTop || s.isActions() {
		return false // unitsOf leaves out their discussions
	}
	// A writer who numbers only the work leaves "Context" without a number.
	if s.in.headings == len(s.members) && slices.ContainsFunc(withoutClosing(s), func(m member) bool { return m.name.discusses() }) {
		return true
	}
	return discussions > 1 && 3*discussions >= len(s.members)
}

// unitsOf returns the members of a series of titles without those that are no work.
func unitsOf(s *series) []member {
	switch {
	case s.form == plainHeadings, s.form == plainBold:
		return slices.DeleteFunc(slices.Clone(s.members), func(m member) bool { return isNoUnit(m, s) })
	case s.form >= numberedBold && s.class != unitWord:
		return withoutClosing(s)
	}
	return s.members
}

// isNoUnit reports whether an unnumbered title is a remark among the units, such as "Notes" or "No changes needed".
func isNoUnit(m member, s *series) bool {
	switch n := m.name; {
	case n.isAction, n.role == roleUnknown:
		return false
	case s.in.isTop:
		return true
	case n.role == roleChecks && s.role.isWork():
		return m.namesCriteria // "Tests" are written, and "Verification" is run
	default:
		return n.isPure || n.opensAside || n.role == roleFiles || n.role == roleAside && n.mentionsWork
	}
}

// withoutClosing cuts off numbered titles such as "6. Risks" that follow the work.
// "6. Verification" is a step, unless such a title shows that the numbers count chapters.
func withoutClosing(s *series) []member {
	end, hasChapter := len(s.members), false
	for ; end > 1; end-- {
		n := s.members[end-1].name
		isChapter := n.discusses() || n.role == roleFiles && !n.isAction
		if !s.in.isTop {
			isChapter = n.isPure && !n.isAction && (n.role == roleAside || n.role == roleSummary)
		}
		if !isChapter && (n.role != roleChecks || !n.isPure || n.isAction) {
			break
		}
		hasChapter = hasChapter || isChapter && n.isPure
	}
	if hasChapter {
		return s.members[:end]
	}
	return s.members
}
