package engine

import (
	"slices"
	"strconv"
	"strings"

	"github.com/todosync/todosync/internal/problem"
	"github.com/todosync/todosync/internal/text"
	"github.com/todosync/todosync/plan"
)

// How to read a bare number.
const (
	ByPosition = "position"
	ByLabel    = "label"
)

const stepsHint = `run "todosync status" to see the steps`

// A stepFinder turns what the user typed into step numbers.
type stepFinder struct {
	plan   *plan.Plan
	name   string
	by     string
	todos  map[string]int   // todo id to step number
	labels map[string][]int // in upper case
}

func newStepFinder(p *plan.Plan, name, by string, todos map[string]int) stepFinder {
	f := stepFinder{plan: p, name: name, by: by, todos: todos, labels: map[string][]int{}}
	for i := range p.Steps {
		if step := &p.Steps[i]; step.Label != "" && !step.Example {
			label := strings.ToUpper(step.Label)
			f.labels[label] = append(f.labels[label], step.Number)
		}
	}
	return f
}

// splitSteps accepts "1,3" and "step 1" as well as "1 3".
func splitSteps(args []string) []string {
	words := strings.Fields(strings.ReplaceAll(strings.Join(args, " "), ",", " "))
	return slices.DeleteFunc(words, func(word string) bool { return strings.EqualFold(word, "step") })
}

// asTodoID reads an id as pi does, with or without "#" and "TODO-".
func asTodoID(word string) (string, bool) {
	id := strings.TrimPrefix(strings.ToLower(strings.TrimPrefix(word, "#")), "todo-")
	return id, len(id) == 8 && strings.Trim(id, "0123456789abcdef") == ""
}

func (f stepFinder) findAll(words []string) ([]int, error) {
	var numbers []int
	for _, word := range words {
		found, err := f.find(word)
		if err != nil {
			return nil, err
		}
		numbers = append(numbers, found...)
	}
	return numbers, nil
}

func (f stepFinder) find(word string) ([]int, error) {
	if id, ok := asTodoID(word); ok {
		if number, found := f.todos[id]; found {
			return []int{number}, nil
		}
		return nil, problem.New("%s has no step with the todo %s", f.name, id).Hint(stepsHint)
	}
	from, to, isRange := strings.Cut(word, "-")
	if !isRange || from == "" || to == "" {
		number, err := f.one(word)
		if err == nil {
			_, err = f.plan.Step(number)
		}
		return []int{number}, err
	}
	first, err := f.one(from)
	if err != nil {
		return nil, err
	}
	last, err := f.one(to)
	if err != nil {
		return nil, err
	}
	if first > last {
		return nil, problem.New("the range %s runs backwards", word).Hint("write it as %s-%s", to, from)
	}
	var numbers []int
	for n := first; n <= last; n++ {
		if _, err = f.plan.Step(n); err == nil {
			numbers = append(numbers, n)
		}
	}
	if len(numbers) == 0 {
		return nil, err
	}
	return numbers, nil
}

// one returns the number that a position or a label stands for.
func (f stepFinder) one(word string) (int, error) {
	word = strings.TrimSuffix(strings.TrimPrefix(word, "#"), ".")
	labelled := f.labels[strings.ToUpper(word)]
	position, err := strconv.Atoi(word)
	if err != nil || f.by == ByLabel {
		switch {
		case f.by == ByPosition:
			return 0, problem.New("%q is not a position", word).Hint("leave out --by position to name a step by its label")
		case len(labelled) == 0:
			return 0, problem.New("%s has no step %q", f.name, word).Hint("%s; an item nested under a step is not one", stepsHint)
		case len(labelled) > 1:
			return 0, problem.New("%d steps of %s have the label %s, among them %s and %s", len(labelled), f.name, word, f.describe(labelled[0]), f.describe(labelled[1])).
				Hint("name the step by its number")
		}
		return labelled[0], nil
	}
	inRange := position >= 1 && position <= len(f.plan.Steps)
	switch {
	case f.by == ByPosition || len(labelled) != 1 || labelled[0] == position:
	case !inRange:
		return labelled[0], nil
	default:
		return 0, problem.New("%s is ambiguous: by position it is %s, by label %s", word, f.describe(position), f.describe(labelled[0])).
			Hint("add --by position or --by label")
	}
	if !inRange {
		_, err = f.plan.Step(position)
	}
	return position, err
}

func (f stepFinder) describe(number int) string {
	return `"` + text.Shorten(f.plan.Steps[number-1].Text, 60) + `" (step ` + strconv.Itoa(number) + ")"
}
