package live_test

import (
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/todosync/todosync/internal/testkit"
)

func TestPiPaysUnder400TokensARequestForOurToolAndPrompt(t *testing.T) {
	t.Parallel()
	p := newPi(t)
	count := func() int {
		body := p.print("Hello", say("Hello.")).exchange[0].body
		cmd := p.command(testkit.Node(t), filepath.Join(testkit.Root(), "testdata", "pi", "count-tokens.ts"))
		cmd.Stdin = strings.NewReader(body.Get("tools").Raw + body.Get("messages").Raw)
		out, err := cmd.Output()
		tokens, _ := strconv.Atoi(strings.TrimSpace(string(out)))
		if err != nil || tokens == 0 {
			t.Fatalf("cannot count the tokens: %v: %s", err, out)
		}
		return tokens
	}
	without := count()
	p.Run("todosync", "hook", "install", "pi")
	added := count() - without
	t.Logf("todosync adds %d tokens to %d", added, without)
	if added <= 0 || added >= 400 {
		t.Errorf("todosync adds %d tokens to each request", added)
	}
}
