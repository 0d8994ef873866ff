package pitodos

import (
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/match"
	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/provider"
)

// These limits, in characters, keep a todo far below the size that is read.
const (
	maxText    = 10_000
	maxHeading = 500
	maxDetails = 500_000
)

// A desired is what an item's todo should say.
type desired struct {
	record
	content string // of the block
}

func desiredTodos(list *provider.List, root string, shortTitles bool) []desired {
	all := make([]desired, len(list.Items))
	origin := originOf(list)
	for i := range list.Items {
		item, d := &list.Items[i], &all[i]
		d.record = record{
			kind: list.Kind, source: list.ID, root: root, number: item.Number, state: item.State,
			text: oneLine(item.Text, maxText), alias: oneLine(item.Alias, maxText),
			heading: oneLine(item.Heading, maxHeading), key: oneLine(item.Key, maxHeading),
		}
		if d.state == "" {
			d.state = provider.Open
		}
		if shortTitles && !list.Verbatim {
			d.title = shortTitleOf(item, d.text, d.heading)
		}
		d.content = blockContent(origin, d.heading, item)
		d.sum = checksum(d.content)
	}
	return all
}

// keepFormerContent leaves a block as format version 1 wrote it, until its step
// changes. Otherwise an upgrade alone would outdate todos, and fail "check".
func (d *desired) keepFormerContent(list *provider.List, item *provider.Item, b *block) {
	if list.Kind != provider.Plan || b.sum == d.sum || !b.closed || b.state != d.state {
		return
	}
	content := blockContent(originOf(list), d.heading, &provider.Item{Details: item.Details})
	hasNewFacts := len(item.Substeps) > 0 || len(item.BlockedBy) > 0 || item.SectionText != "" || item.Optional
	if hasNewFacts && b.text == d.text && checksum(content) == b.sum {
		d.content, d.sum = content, b.sum
	}
}

// numberRepeats records which of several equal texts each item is.
func numberRepeats(all []desired) {
	first := make(map[string]int, len(all))
	seen := make([]int, len(all))
	for i := range all {
		if all[i].state == provider.Dropped {
			continue
		}
		identity := match.Identity(all[i].text)
		if at, repeated := first[identity]; repeated {
			seen[at]++
			all[at].nth, all[i].nth = 1, seen[at]+1
		} else {
			first[identity] = i
		}
	}
}

func oneLine(s string, limit int) string {
	if len(s) > limit {
		s = text.Shorten(s, limit)
	}
	return text.Trim(text.Line(s))
}

func originOf(list *provider.List) string {
	name := "`" + inline(strings.ReplaceAll(list.ID, "`", "'")) + "`"
	switch list.Kind {
	case provider.Plan:
		return "A step of " + name
	case provider.Session:
		return "A task of the agent session " + name
	}
	return "A task of the list " + name
}

// blockContent leaves out the item's number, so that a move does not outdate it.
func blockContent(origin, heading string, item *provider.Item) string {
	var out strings.Builder
	out.Grow(len(origin) + len(heading) + len(item.Details) + 32)
	out.WriteString("\n")
	out.WriteString(origin)
	if heading != "" {
		out.WriteString(", under: ")
		out.WriteString(inline(heading))
	}
	out.WriteString("\n")

	if done := progress.OfSubsteps(item); done != "" {
		out.WriteString("\nSub-steps " + done + openSubsteps(item) + "\n")
	}

	// As a quotation, no fence or comment in the details reaches past them.
	if details := text.Trim(item.Details + "\n\n" + item.SectionText); details != "" {
		out.WriteString("\n")
		for line := range strings.SplitSeq(withoutComments(text.Lines(text.Shorten(details, maxDetails))), "\n") {
			out.WriteString(strings.TrimRight("> "+line, " "))
			out.WriteString("\n")
		}
	}
	blockers := make([]string, len(item.BlockedBy))
	for i, number := range item.BlockedBy {
		blockers[i] = strconv.Itoa(number)
	}
	optional := ""
	if item.Optional {
		optional = "the plan is finished without it"
	}
	gap := "\n"
	for _, fact := range [...][2]string{
		{"While active", item.ActiveForm}, {"Owner", item.Owner}, {"Blocked by", strings.Join(blockers, ", ")}, {"Note", item.Note},
		{"Optional", optional},
	} {
		if fact[1] != "" {
			out.WriteString(gap + "- " + fact[0] + ": " + inline(text.Shorten(fact[1], maxText)) + "\n")
			gap = ""
		}
	}
	out.WriteString("\n")
	return out.String()
}

// openSubsteps gives the addresses of the sub-steps whose boxes the details show as open.
func openSubsteps(item *provider.Item) string {
	const listed = 20
	var open []string
	for i := range item.Substeps {
		if sub := &item.Substeps[i]; progress.IsOpen(sub) && len(open) <= listed {
			open = append(open, sub.Address)
		}
	}
	if len(open) == 0 {
		return ""
	}
	if len(open) > listed {
		open[listed] = "…"
	}
	return "; open: " + strings.Join(open, ", ")
}

func inline(s string) string { return withoutComments(text.Line(s)) }

func withoutComments(s string) string { return strings.ReplaceAll(s, "<!--", `<\!--`) }
