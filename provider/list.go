package provider

// Kind is the sort of a source.
type Kind string

// The kinds of source.
const (
	Plan     Kind = "plan"    // a Markdown checklist
	Session  Kind = "session" // the task list inside an agent's transcript
	TaskList Kind = "list"    // a task list that todosync keeps
)

// State is an item's progress in its source.
type State string

// The states of an item.
const (
	Open   State = "open"
	Active State = "active"
	Done   State = "done"
	// Dropped marks an item that its source has cancelled. It gets no todo,
	// and the todo that it had is dropped rather than matched to another item.
	Dropped State = "dropped"
)

// An Item is a plan's step or an agent's task. Its text is its identity; its
// number is only an address, and may differ from one sync to the next.
type Item struct {
	Number int
	Text   string
	State  State

	// Key is the source's own id for the item, if it has ids. It helps to
	// follow a rewording, but never pairs unrelated texts: ids get reused.
	Key string
	// Alias is the text that another mirror gives the item, if that differs.
	Alias string

	Heading string
	Details string // Markdown

	ActiveForm string // the label to show while the item is active
	Note       string
	Owner      string
	BlockedBy  []int // item numbers

	// Address is how commands and markers name a plan's step or sub-step.
	Address string
	// Substeps are the boxes nested under a step, at any Depth from 1, in the file's
	// order. Their numbers go on from the last step's. They get no todos.
	Substeps []Item
	Depth    int
	// SectionText is the Markdown under the heading of a step that repeats that heading.
	SectionText string
	// Optional marks a step that may stay open in a finished plan.
	Optional bool
	// Criterion marks a step that judges the work, such as one under "Success criteria".
	Criterion bool
}

// A List is everything that one source holds, in order. An empty list drops
// every todo of the source, so a source that cannot be read must yield no List.
type List struct {
	Kind Kind
	// ID is a plan's path from the project root with forward slashes, a
	// session's id, or a task list's name.
	ID    string
	Items []Item
	// Name is the plan's name in a marker, as in [DONE:auth:2]. It is empty if markers need none.
	Name string

	// Examples are boxes that another tool, such as plannotator, takes for items, though
	// they are not. They get no todo, and a todo that the other tool made is left alone.
	Examples []Item
	// Verbatim titles a todo "<number>. <text>" even if the text already
	// begins with that number.
	Verbatim bool
}

// Progress counts the items that are done and all that are not dropped.
func (l List) Progress() (done, total int) {
	for i := range l.Items {
		switch l.Items[i].State {
		case Dropped:
		case Done:
			done++
			total++
		default:
			total++
		}
	}
	return done, total
}
