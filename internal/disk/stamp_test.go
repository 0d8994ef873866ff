package disk

import (
	"testing"
	"time"
)

func TestAFileHasNoStampWhileAnotherWriteCouldShareItsTime(t *testing.T) {
	for _, c := range []struct {
		changed time.Time
		age     time.Duration
		want    uint64
	}{
		{time.Unix(100, 5), 10 * time.Millisecond, 0},
		{time.Unix(100, 5), -time.Hour, 0},
		{time.Unix(100, 5), time.Second, 7},
		{time.Unix(100, 0), 2 * time.Second, 0},
		{time.Unix(100, 0), 4 * time.Second, 7},
	} {
		if got := (Status{Stamp: 7, changed: c.changed}).StampSince(c.changed.Add(c.age)); got != c.want {
			t.Errorf("%+v gave %d", c, got)
		}
	}
}
