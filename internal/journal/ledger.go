package journal

import (
	"slices"
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/marker"
	"github.com/todosync/todosync/internal/memory"
)

// The ledger has a line for each marker that has been dealt with: its key, then
// the quoted plan that it was resolved to, if any. Format version 1 kept the same
// keys, without plans, under version1LedgerName.
const (
	ledgerName         = "markers-1"
	version1LedgerName = "markers"
	// maxLedger bounds the ledger, in bytes; the oldest markers go first.
	maxLedger = 2 << 20
)

// Key names a marker in the ledger, after the message or commit that holds it.
// A promise has another name than the report that may follow it.
func Key(holder string, m marker.Marker) string {
	if m.NoReport != "" {
		return memory.Digest(holder, m.Spelling(), "no report")
	}
	return memory.Digest(holder, m.Spelling())
}

// Handled reports whether a marker has been dealt with under one of its keys,
// and the plan that it was resolved to, if that is known.
func (j *Journal) Handled(keys ...string) (plan string, handled bool) {
	ledger := j.loadLedger()
	for _, key := range keys {
		if at := strings.Index(ledger, key); at >= 0 {
			rest, _, _ := strings.Cut(ledger[at+len(key):], "\n")
			plan, _ = strconv.Unquote(strings.TrimSpace(rest))
			return plan, true
		}
	}
	return "", false
}

// HasAll reports whether the ledger has a marker under each of its keys.
func (j *Journal) HasAll(keys []string) bool {
	return !slices.ContainsFunc(keys, func(key string) bool { return !strings.Contains(j.loadLedger(), key) })
}

// Remember adds markers to the ledger: for each key, its plan or "".
func (j *Journal) Remember(plans map[string]string) error {
	var added strings.Builder
	for key, plan := range plans {
		if _, handled := j.Handled(key); handled {
			continue
		}
		line := key
		if plan != "" {
			line += " " + strconv.Quote(plan)
		}
		added.WriteString(line + "\n")
	}
	if added.Len() == 0 {
		return nil
	}
	ledger := j.loadLedger()
	if excess := len(ledger) - maxLedger; excess > 0 {
		_, ledger, _ = strings.Cut(ledger[excess:], "\n")
	}
	ledger += added.String()
	if err := j.state.Write(ledgerName, []byte(ledger)); err != nil {
		return err
	}
	j.ledger = &ledger
	j.state.KeepSpare(ledgerName, []byte(ledger))
	return nil
}

func (j *Journal) loadLedger() string {
	if j.ledger == nil {
		data := j.state.Read(ledgerName)
		if data == nil {
			data = j.state.Version1Record(ledgerName) // the copy that KeepSpare left in the todo directory
		}
		if data == nil {
			data = j.state.Version1Record(version1LedgerName)
		}
		j.ledger = new(string(data))
	}
	return *j.ledger
}
