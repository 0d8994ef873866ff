package app

import (
	"strconv"

	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/problem"
)

// decideText reads the markers of a plain text, in which a number is a position in today's plan.
func (d *decider) decideText() error {
	for _, rep := range d.reports() {
		if rep.Addresses == nil && !d.isUsable(rep, true) {
			continue
		}
		plans, _, err := d.plansMeant(rep)
		if err != nil {
			return err
		} else if len(plans) == 0 {
			continue
		}
		c, err := d.candidate(plans[0])
		if err != nil {
			return err
		}
		c.Seen, c.ByPosition = []*marker.Version{c.Today}, true
		verdict := marker.Resolve(rep.Marker, []marker.Candidate{c}, nil)
		if verdict.Chosen != nil || len(verdict.Doubt) > 0 {
			if !d.isUsable(rep, true) {
				continue
			}
			d.warnOfLabels(rep, c.Today)
		}
		d.record(rep, []marker.Candidate{c}, verdict)
	}
	return nil
}

func (d *decider) warnOfLabels(rep report, today *marker.Version) {
	for _, address := range rep.Addresses {
		if number, err := strconv.Atoi(address); err == nil && today.Book.CheckPosition(number) == nil && today.Book.Position(number)[0] == '@' {
			d.snapshot.Warn(today.Name, problem.New("%s is read as a position, though %s is also a label", rep.Text, address).
				Hint(`if the label was meant, run "todosync undo", and write it as [DONE:%s.]`, address))
		}
	}
}
