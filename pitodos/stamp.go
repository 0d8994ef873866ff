package pitodos

import (
	"time"

	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/provider"
)

// stampLayout always has three fraction digits, because pi sorts stamps as text.
const stampLayout = "2006-01-02T15:04:05.000Z"

func formatStamp(t time.Time) string { return t.UTC().Format(stampLayout) }

// parseStamp returns the zero time for a stamp that cannot be put in order.
func parseStamp(stamp string) time.Time {
	t, err := time.Parse(time.RFC3339, stamp)
	if err != nil || t.Year() < 1000 || t.Year() > 9000 {
		return time.Time{}
	}
	return t.Add(time.Millisecond - 1).Truncate(time.Millisecond)
}

func isCanonical(stamp string) bool {
	return len(stamp) == len(stampLayout) && stamp[len(stamp)-1] == 'Z'
}

// restamp moves a created_at only forward, because pi-todos deletes closed todos that are old.
func restamp(stamp string, notBefore time.Time) string {
	if notBefore.IsZero() {
		return stamp
	}
	switch t := parseStamp(stamp); {
	case t.Before(notBefore):
		return formatStamp(notBefore)
	case !isCanonical(stamp):
		return formatStamp(t)
	}
	return stamp
}

// risingStamps returns the stamps of the open todos, changed as little as it takes for
// them to rise in order. A zero stamp stands for a new todo, which gets a time just before
// the next existing todo if there is room, so that the todos after it need no rewrite.
func risingStamps(stamps []time.Time, now time.Time) []time.Time {
	out := make([]time.Time, len(stamps))
	var previous time.Time
	for i, nextOld := 0, 0; i < len(stamps); i++ {
		for nextOld < len(stamps) && (nextOld < i || stamps[nextOld].IsZero()) {
			nextOld++
		}
		stamp := stamps[i]
		if stamp.IsZero() {
			stamp = now
			if nextOld < len(stamps) {
				if slot := stamps[nextOld].Add(-time.Duration(nextOld-i) * time.Millisecond); slot.After(previous) && slot.Before(now) {
					stamp = slot
				}
			}
		}
		if !stamp.After(previous) {
			stamp = previous.Add(time.Millisecond)
		}
		out[i], previous = stamp, stamp
	}
	return out
}

// timeFor is the time of a sync, a millisecond later for each item.
func (d *driver) timeFor(item *reconcile.Item) time.Time {
	return d.start.Add(time.Duration(item.Index) * time.Millisecond)
}

// order finds for each open todo the earliest created_at that keeps it in its item's place.
func (d *driver) order(m *reconcile.Matching) {
	d.notBefore = make([]time.Time, len(m.Updates))
	open, stamps := make([]int, 0, len(m.Updates)), make([]time.Time, 0, len(m.Updates))
	for i := range m.Updates {
		switch u := &m.Updates[i]; {
		case u.State == provider.Dropped:
		case u.Found() != nil:
			if !reconcile.IsClosed(u.Status(u.Found())) {
				open, stamps = append(open, i), append(stamps, parseStamp(u.Found().Created))
			}
		case len(m.Todos) > 0 && m.NeedsTodo(u) && u.State != provider.Done && !u.Close:
			open, stamps = append(open, i), append(stamps, time.Time{})
		}
	}
	for i, stamp := range risingStamps(stamps, d.start) {
		d.notBefore[open[i]] = stamp
	}
}
