package outline

// outermost scores the series, and returns those that may be the work and are not the details of another.
func outermost(all []*series, blocks int) (kept []*series) {
	for _, s := range all {
		if isChapters(s) {
			continue
		}
		if units := unitsOf(s); len(units) > 0 {
			s.members = units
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
	if s.level == 0 || s.form == numberedHeadings && !isLone {
		return false
	}
	end, holders := s.members[len(s.members)-1].end, 0
	for _, inner := range later {
		if inner.start() >= end {
			break
		}
		switch {
		case inner.score == 0 || len(inner.members) == 1 && !isLone:
		case isLone && s.class == unitWord && s.label.word != "step" && inner.form >= numberedItems,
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

// choose returns the series with the highest score, with those that are parts of
// the same outline. If another is as likely, it returns that one too.
func choose(candidates []*series) (parts []*series, second *series) {
	var best *series
	for _, s := range candidates {
		if best == nil || s.score > best.score {
			best = s
		}
	}
	for _, s := range candidates {
		switch {
		case s == best || areParts(best, s):
			parts = append(parts, s)
		case s.score == best.score && second == nil:
			second = s
		}
	}
	return parts, second
}

// areParts reports whether two series of one kind stand in sections side by side
// that each hold a part of the work, as "Backend changes" and "Frontend changes" do.
func areParts(a, b *series) bool {
	isPart := func(s *series) bool {
		return s.role == s.in.role && (s.in.isPartial || s.role.isWork() && s.role == s.in.parent.role && !s.in.name.isPure ||
			s.class == unitWord && s.in.name.role == roleUnknown && !s.in.isTop)
	}
	return a.kind == b.kind && a.in != b.in && a.in.parent == b.in.parent && isPart(a) && isPart(b) &&
		(a.level > 0 || a.role == b.role)
}
