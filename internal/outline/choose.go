package outline

// outermost scores the series, and returns those that may be the work and are not the details of another.
func outermost(all []*series, blocks int) (kept []*series) {
	for _, s := range all {
		if isChapters(s) {
			continue
		}
		if units := unitsOf(s); len(units) > 0 {
			s.members, s.actions = nil, 0
			for _, m := range units {
				s.append(m)
			}
			s.score = score(s)
		}
	}
	isDetail := make([]bool, blocks)
	for i, s := range all {
		if s.score == 0 || isDetail[s.start()] || onlyGroups(s, all[i+1:]) {
			continue
		}
		kept = append(kept, s)
		for _, m := range s.members {
			for block := m.block; block < m.end; block++ {
				isDetail[block] = true
			}
		}
	}
	return kept
}

// onlyGroups reports whether titles group the work and are not its units: a lone
// "Phase 1" over a list, or "Backend" and "Frontend" over numbered steps.
func onlyGroups(s *series, later []*series) bool {
	isLone := len(s.members) == 1
	switch {
	case s.level == 0:
		return false
	case s.form == numberedHeadings && !isLone:
		return holdsTheSteps(s, later)
	}
	end, holders := s.members[len(s.members)-1].end, 0
	for _, inner := range later {
		if inner.start() >= end {
			break
		}
		switch {
		case inner.score == 0 || len(inner.members) == 1 && !isLone:
		case isLone && s.label.word != "step" && inner.form >= numberedItems && inner.score >= s.score,
			isLone && s.in.block < 0 && headingOf(inner.in).block > s.start(): // the plan's title over its sections
			return true
		case inner.form >= numberedItems && inner.in != inner.lastIn, inner.form == numberedHeadings && inner.class == unitWord:
			return true
		case inner.form == numberedHeadings, inner.form == numberedBold && s.class != unitWord:
			holders++
		}
	}
	return holders > 0 && (isLone || !s.isActions())
}

// holdsTheSteps reports whether numbered topics have one stronger series inside,
// such as the order of the work. If several topics have one, those are their details.
func holdsTheSteps(s *series, later []*series) bool {
	stronger := 0
	for _, inner := range later {
		if inner.start() >= s.members[len(s.members)-1].end {
			break
		}
		if inner.score > s.score && inner.role == roleSteps {
			stronger++
		}
	}
	return stronger == 1 && s.class != unitWord && !s.isActions()
}

// choose returns the series with the highest score, or the longest such, and the parts of its outline.
func choose(candidates []*series) (best *series, parts []*series) {
	for _, s := range candidates {
		if best == nil || s.score > best.score || s.score == best.score && len(s.members) > len(best.members) {
			best = s
		}
	}
	for _, s := range candidates {
		if s == best || areParts(best, s) {
			parts = append(parts, s)
		}
	}
	return best, parts
}

// areParts reports whether two series stand in sections side by side that each hold
// a part of the work, as "Backend changes" and "Frontend changes" do.
func areParts(a, b *series) bool {
	switch {
	case !areSideBySide(a, b) || a.label.word != b.label.word:
		return false
	case a.in.isTopic() && b.in.isTopic() && a.level > 0 && a.level == b.level:
		return (a.form == b.form || b.isActions()) && (a.isActions() || a.class == unitWord || a.role.isWork())
	}
	isPart := func(s *series) bool {
		return s.role == s.in.role && (s.in.isPartial || s.role.isWork() && s.role == s.in.parent.role && !s.in.name.isPure ||
			s.in.isTopic() && (s.class == unitWord || s.isActions()))
	}
	return a.kind == b.kind && isPart(a) && isPart(b) && (a.level > 0 || a.role == b.role)
}

func areSideBySide(a, b *series) bool { return a.in != b.in && a.in.parent == b.in.parent }
