package ticks

import (
	"fmt"
	"strconv"
	"strings"
)

// A report is one marker, and what its writer meant by it.
type report struct {
	step *step
	// seen is the version from which the writer took the address.
	seen            *version
	address, marker string
	// sentence is the marker with the words around it.
	sentence  string
	isPromise bool
	// path is where the writer had the plan.
	path string
	// reopenedAt is the step's last reopening that the writer's branch had.
	reopenedAt int
	// isReopeningUntraced is set if an editor took back a tick that was never committed.
	// No journal and no commit shows that, so another work tree may still apply the report.
	isReopeningUntraced bool

	// One of session and commit is set.
	session *session
	commit  *commit
	// current is the plan that was current when a session wrote the marker.
	current *plan
}

func (r *report) String() string { return fmt.Sprintf("%q, meaning %s", r.sentence, r.step) }

// A wording is what a writer must put in a marker to be understood.
type wording struct {
	needsName, needsWords, needsLabel bool
}

// newReport writes a marker for a step of a version.
func (h *history) newReport(tr *tree, seen *version, s *step, w wording) *report {
	at, today := seen.index(s), tr.files[s.plan]
	r := &report{step: s, seen: seen, address: strconv.Itoa(at + 1), path: today.path, reopenedAt: tr.branch.reopenedAt[s]}
	if label := seen.label(at); label != "" && (w.needsLabel || !h.oneIn(3)) {
		r.address = strings.TrimSuffix(label, ".")
	}
	keyword := pick(h, []string{"DONE:", "DONE:", "DONE:", "done: "})
	r.marker = "[" + keyword + r.address + "]"
	isNamed := w.needsName || h.oneIn(6)
	if isNamed {
		r.marker = "[" + keyword + today.name() + ":" + r.address + "]"
	}
	switch {
	case h.oneIn(10):
		r.isPromise, r.sentence = true, fmt.Sprintf(pick(h, []string{"I will write %s once the tests pass.", "Not marking %s yet."}), r.marker)
	case w.needsWords && !isNamed || h.oneIn(3):
		r.sentence = seen.lines[at].text + " " + r.marker
	default:
		r.sentence = pick(h, []string{"", "Finished. "}) + r.marker
	}
	return r
}

// A delivery is a marker's first arrival in a work tree, which owes it an outcome.
type delivery struct {
	*report
	branch *branch
	// older holds the ids of the entries that the journal had before.
	older map[string]bool
	// isDelayed is set while a later hook call may still have to deal with the marker.
	isDelayed bool
	// sawTick is set once todosync has ticked any step since the marker came.
	sawTick bool
	// excuse is set if the design does not apply the report here.
	excuse outcome
}

func (h *history) deliver(tr *tree, r *report) *delivery {
	d := &delivery{report: r, branch: tr.branch, older: map[string]bool{}}
	if r.commit != nil {
		d.excuse = r.commit.excuse
	}
	for _, e := range tr.journal {
		d.older[e.ID] = true
	}
	tr.received, tr.unsettled = append(tr.received, r), append(tr.unsettled, d)
	return d
}
