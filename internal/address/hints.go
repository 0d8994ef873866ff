package address

import (
	"strings"

	"github.com/todosync/todosync/internal/text"
)

// AllStepsHint is the remedy for a step that no plan has.
const AllStepsHint = `run "todosync status" to see the steps`

// StepsHint returns the remedy for an address that names no step of the plan.
func (b *Book) StepsHint() string {
	if b.argument == "" || b.argument == "PLAN.md" {
		return AllStepsHint
	}
	return `run "` + b.Command("status") + `" to see the steps`
}

// Command returns a command line that names the plan, or boxes of it.
func (b *Book) Command(verb string, addresses ...string) string {
	return Command(verb, b.argument, addresses...)
}

// Command returns a command line such as "todosync done auth:2". The plan may be empty.
func Command(verb, plan string, addresses ...string) string {
	return strings.TrimSuffix("todosync "+verb+" "+text.ShellArgument(inPlan(plan, strings.Join(addresses, ","))), " ''")
}

func inPlan(plan, address string) string {
	if plan == "" || address == "" {
		return plan + address
	}
	return plan + ":" + address
}
