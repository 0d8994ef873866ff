package marker

import (
	"strings"

	"github.com/todosync/todosync/internal/text"
)

// Write returns the marker for an address. The plan's name may be empty.
func Write(plan, address string) string {
	if plan != "" {
		address = PlanName(plan) + ":" + address
	}
	return "[DONE:" + address + "]"
}

// PlanName spells a plan's name without what would end a marker, or make it a placeholder.
func PlanName(name string) string {
	return strings.NewReplacer("[", "(", "]", ")", "<", "(", ">", ")", "{", "(", "}", ")").Replace(text.Line(name))
}
