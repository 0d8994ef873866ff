package app

// isDue reports whether the work tree is on the branch that a message was written for.
// A session's message is also due once that branch is gone, and its markers then wait.
func (r *run) isDue(m *message) bool {
	if m.Commits != nil {
		return r.repo != nil && r.repo.Reaches(r.ctx, m.Commits.Head)
	}
	return m.Branch == "" || m.Branch == r.catalog.Branch() || m.Speech != nil && r.catalog.IsBranchGone(m.Branch)
}

// passOver lets a session go on without a message that waits for another branch.
func (r *run) passOver(m *message, later []*message) error {
	if m.Speech == nil {
		return nil
	}
	isOvertaken := false
	for _, other := range later {
		if other.Speech != nil && other.Speech.ID == m.Speech.ID && r.isDue(other) {
			isOvertaken, other.Speech.Mentions = true, append(other.Speech.Mentions, r.plansNamedBy(m.Speech.Markers)...)
		}
	}
	if !isOvertaken || m.IsOvertaken {
		return nil
	}
	if err := r.saveDecision(m); err != nil {
		return err
	}
	if m.IsOvertaken = true; m.Decision != nil {
		m.Decision.Session = nil // it is saved, and must not replace a newer record
	}
	return queue.Save(r.state, m.key, *m)
}
