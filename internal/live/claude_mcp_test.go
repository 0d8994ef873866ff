package live_test

import (
	"fmt"
	"strings"
	"testing"
)

func TestClaudeIsGivenALineForAnUpdateToALongList(t *testing.T) {
	t.Parallel()
	c := newClaude(t)
	create := []string{"task", "create"}
	for i := range 30 {
		create = append(create, fmt.Sprintf("Move table %d to the new schema", i+1))
	}
	c.Run("todosync", create...)
	script := c.callMCP(object{"action": "update", "id": 7, "status": "completed"})
	requests := c.prompt("Finish task 7", append(script, say("Done."))...).in(mainLane)
	last := requests[len(requests)-1]
	c.wantText("the request after the update", last.text(), "Updated:\n- #7 Move table 7 to the new schema (completed)\n1 of 30 completed.")
	if n := strings.Count(last.text(), "to the new schema"); n != 1 {
		t.Errorf("the model was shown %d tasks", n)
	}
}
