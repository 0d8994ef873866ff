package bridge

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/todosync/todosync/internal/app"
	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/progress"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/internal/ui/panel"
	"github.com/todosync/todosync/internal/view"
	"github.com/todosync/todosync/provider"
)

const (
	// maxShownLines keeps a long plan from pushing the conversation out of sight.
	maxShownLines = 60
	maxLabel      = 100
)

// A completion is one argument that /todosync offers.
type completion struct {
	Value       string `json:"value"`
	Label       string `json:"label"`
	Description string `json:"description"`
}

var completions = []completion{
	{"use", "use [PLAN]", "Choose the plan for this branch"},
	{"done", "done [STEP...]", "Tick steps of the plan"},
	{"hide", "hide", "Hide the widget"},
	{"show", "show", "Show the widget again"},
}

// A question is a dialog. The extension sends the chosen option's params as another command.
type question struct {
	Title   string   `json:"title"`
	Options []option `json:"options"`
}

type option struct {
	Label  string        `json:"label"`
	Params commandParams `json:"params"`
}

type commandParams struct {
	// Args is what follows /todosync.
	Args string `json:"args"`
	// Step is the text of the step that the user picked, which Args must still address.
	Step string `json:"step,omitempty"`
}

// runCommand carries out /todosync. A failure is told each time, since the user has asked.
func (h *handler) runCommand(ctx context.Context) {
	var params commandParams
	err := json.Unmarshal(h.in.Params, &params)
	verb, rest, _ := strings.Cut(strings.TrimSpace(params.Args), " ")
	switch rest = strings.TrimSpace(rest); {
	case err != nil:
	case verb == "":
		err = h.showPlan(ctx)
	case verb == "use" && rest == "":
		err = h.askForPlan(ctx, "")
	case verb == "use":
		err = h.usePlan(ctx, rest)
	case verb == "done" && rest == "":
		err = h.askForStep(ctx)
	case verb == "done":
		err = h.tickSteps(ctx, rest, params.Step)
	case verb == "hide" && rest == "":
		h.out.State.IsHidden, h.out.Say = true, "The widget is hidden until /todosync show."
	case verb == "show" && rest == "":
		h.out.State.IsHidden, h.out.Say = false, "The widget is shown when it has something to show."
	default:
		err = problem.New("unknown arguments %q", text.Shorten(params.Args, maxLabel)).Hint("type /todosync alone, or with use, done, hide or show")
	}
	if err != nil {
		h.out.tell(err.Error(), problem.HintOf(err))
	}
}

func (h *handler) showPlan(ctx context.Context) error {
	snapshot, err := h.app.ShowPlan(ctx, "")
	if problem.ChoicesOf(err) != nil {
		return h.askForPlan(ctx, "No plan is current. ")
	}
	if err == nil {
		h.out.Say = strings.Join(panel.Render([]*view.Source{h.forWidget(snapshot.Sources[0])}, h.panelOptions(maxShownLines)), "\n")
	}
	return err
}

func (h *handler) askForPlan(ctx context.Context, reason string) error {
	plans, _, err := h.app.Plans(ctx)
	if err != nil {
		return err
	}
	var options []option
	for _, p := range slices.DeleteFunc(plans, func(p view.Plan) bool { return p.Finished }) {
		label := fmt.Sprintf("%s  %d/%d done", text.Line(p.ID), p.Done, p.Total)
		if p.Current {
			label += " · current"
		}
		options = append(options, option{label, commandParams{Args: "use " + filepath.Join(h.app.Root, p.ID)}})
	}
	return h.ask(reason+"Use which plan?", options, problem.New("no unfinished plan was found").Hint("type /todosync use and the plan's path"))
}

func (h *handler) usePlan(ctx context.Context, name string) error {
	// pi completes a path after an @, and quotes one that has a space.
	snapshot, _, err := h.app.Use(ctx, strings.Trim(strings.TrimPrefix(name, "@"), `"`))
	if err == nil {
		h.out.Say = "Using " + h.summary(snapshot.Sources[0])
	}
	return err
}

func (h *handler) askForStep(ctx context.Context) error {
	snapshot, err := h.app.ShowPlan(ctx, "")
	if err != nil {
		return err
	}
	plan := snapshot.Sources[0]
	return h.ask("Tick which step of "+text.Line(plan.List.ID)+"?", openSteps(plan, plan.List.Items),
		problem.New("%s has no open step", plan.List.ID))
}

func openSteps(plan *view.Source, items []provider.Item) (options []option) {
	for i := range items {
		item := &items[i]
		if progress.IsOpen(item) {
			label := strings.Repeat("  ", item.Depth) + text.Line(plan.Title(item.Number, text.Shorten(item.Text, maxLabel)))
			options = append(options, option{label, commandParams{Args: "done " + plan.Lead(item.Number), Step: item.Text}})
		}
		options = append(options, openSteps(plan, item.Substeps)...)
	}
	return options
}

func (h *handler) tickSteps(ctx context.Context, steps, pickedText string) error {
	if pickedText != "" {
		snapshot, err := h.app.ShowPlan(ctx, "")
		if err != nil {
			return err
		}
		plan, picked := snapshot.Sources[0], commandParams{Args: "done " + steps, Step: pickedText}
		if !slices.ContainsFunc(openSteps(plan, plan.List.Items), func(o option) bool { return o.Params == picked }) {
			return problem.New("the plan has changed since its steps were listed, so nothing was ticked").Hint("type /todosync done again")
		}
	}
	request := app.StepRequest{Steps: splitWords(steps), Becomes: provider.Done}
	if !request.NamesSteps() {
		return problem.New("no step is named").Hint("type /todosync done alone to pick one")
	}
	snapshot, err := h.app.Handle(ctx, app.Event{Steps: &request})
	var lines []string
	for _, s := range snapshot.Sources {
		for _, step := range s.Marked {
			lines = append(lines, "✓ "+text.Line(s.Title(step.Number, text.Shorten(step.Text, maxLabel))))
		}
		lines = append(lines, h.summary(s))
	}
	h.out.Say = strings.Join(lines, "\n")
	h.call.Warn(snapshot)
	return err
}

// splitWords splits at blanks outside double quotes, which a heading's label or a plan's name may need.
func splitWords(args string) []string {
	isQuoted := false
	words := strings.FieldsFunc(args, func(r rune) bool {
		isQuoted = isQuoted != (r == '"')
		return !isQuoted && unicode.IsSpace(r)
	})
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], `"`, "")
	}
	return words
}

// ask opens a dialog, or fails with ifNone. Where pi has no UI, it lists the options.
func (h *handler) ask(title string, options []option, ifNone error) error {
	switch {
	case len(options) == 0:
		return ifNone
	case h.in.hasUI():
		h.out.Ask = &question{title, options}
	default:
		h.out.Say = title
		for _, o := range options {
			h.out.Say += "\n" + o.Label
		}
	}
	return nil
}

func (h *handler) summary(s *view.Source) string {
	return text.Line(panel.Name(s.List) + "  " + panel.Summary(s, h.in.Session.ID))
}
