package pitodos

import (
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/title"
	"github.com/todosync/todosync/provider"
)

// maxDetails, in characters, keeps a todo far below the size that is read.
const maxDetails = 500_000

// Describe implements [mirror.Driver].
func (d *driver) Describe(list *provider.List, items []reconcile.Item) {
	source := sourceLine(list)
	for i := range items {
		item := &items[i]
		if d.shortTitles && !list.Verbatim {
			item.Title = title.Short(&list.Items[i], item.Text, item.Heading)
		}
		item.Content = blockContent(source, item.Heading, &list.Items[i])
		item.Sum = checksum(item.Content)
	}
}

// keepFormerContent leaves a block as format version 1 wrote it, until its step
// changes. Otherwise an upgrade alone would outdate todos, and fail "check".
func keepFormerContent(wanted *reconcile.Item, list *provider.List, item *provider.Item, b *block) {
	if list.Kind != provider.Plan || b.Sum == wanted.Sum || !b.closed || b.State != wanted.State {
		return
	}
	content := blockContent(sourceLine(list), wanted.Heading, &provider.Item{Details: item.Details})
	hasNewFacts := len(item.Substeps) > 0 || len(item.BlockedBy) > 0 || item.SectionText != "" || item.Optional
	if hasNewFacts && b.Text == wanted.Text && checksum(content) == b.Sum {
		wanted.Content, wanted.Sum = content, b.Sum
	}
}

func sourceLine(list *provider.List) string {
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
func blockContent(source, heading string, item *provider.Item) string {
	var out strings.Builder
	out.Grow(len(source) + len(heading) + len(item.Details) + 32)
	out.WriteString("\n")
	out.WriteString(source)
	if heading != "" {
		out.WriteString(", under: ")
		out.WriteString(inline(heading))
	}
	out.WriteString("\n")

	if done := progress.OfSubsteps(item); done != "" {
		out.WriteString("\nSub-steps " + done + openSubsteps(item) + "\n")
	}

	// The details are quoted, so that a code fence left open in them ends with the quotation.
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
			out.WriteString(gap + "- " + fact[0] + ": " + inline(text.Shorten(fact[1], reconcile.MaxText)) + "\n")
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
