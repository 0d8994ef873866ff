package live_test

import "testing"

func TestNextFindsTheProjectFromCodexsSandboxInASubdirectory(t *testing.T) {
	t.Parallel()
	c := startCodex(t, "")
	c.mirrorPlan()
	c.write("src/main.go", "")
	c.Dir = c.Path("src")
	last := c.prompt("Carry on", c.shell("todosync next; todosync done 1"), say("So far.")).last()
	c.wantText("the commands' output", last, "1. Add the store", "it is read-only")
	c.wantNoText("the commands' output", last, "no plan is mirrored")
}
