package match

// An evidence is how surely the form of two texts makes them one item.
type evidence uint8

const (
	noEvidence evidence = iota
	weak                // enough between the same two paired items
	strong              // enough anywhere in the section
)

// How alike two texts count as for their form, whatever else they hold.
const (
	alikeByWeakForm   = 0.62
	alikeByStrongForm = 0.85
)

// maxReread bounds the work on one very long text, in bytes.
const maxReread = 1000

// reread raises l if the form of two texts shows more than their shared words
// do: they differ only in a remark, a closing detail or the opening verb, or
// one is the other rewritten in its very place.
func (r *rewording) reread(b, a int, l likeness) likeness {
	bagX, bagY := &r.bagsBefore[b], &r.bagsAfter[a]
	x, y := bagX.wording, bagY.wording
	if l.alike == 0 || len(x) > maxReread || len(y) > maxReread {
		return l
	}
	from, to := r.placesBefore[b], r.placesAfter[a]
	inStretch := from.previous == to.previous && from.next == to.next
	found := max(
		r.words.evidenceOfRemarks(x, y, bagY, l), evidenceOfFigure(x, y), evidenceOfFigure(y, x),
		evidenceOfLead(x, y), r.words.evidenceOfVerbs(bagX, bagY),
	)
	switch {
	case found == strong:
		l.alike, l.siblings = max(l.alike, alikeByStrongForm), false
	case found == weak && inStretch:
		l.alike, l.siblings = max(l.alike, alikeByWeakForm), false
	case from == to && from.ahead+from.behind < maxStretch && !l.otherActivity && r.words.isRewrite(x, bagX, bagY):
		// The words must still be the closest, so their likeness is not raised.
		l.doubt, l.siblings, l.rewritten = 0, false, true
	}
	return l
}
