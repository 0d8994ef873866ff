package marker

import (
	"fmt"
	"strings"
	"testing"
)

func TestChoose(t *testing.T) {
	const none = -1
	// Readings are parted by "|". "~" makes one weak, and "x=" gives it a Target.
	for _, tt := range []struct {
		words, readings string
		want            int
	}{
		{"", "Add the cache", 0},
		{"Something else", "x=|x=Add the cache", 0},
		{"", "Add the cache|Write tests", none},
		{"Router wired", "Add the token bucket|Wire the router", 1},
		{"Cache", "Add the cache|Write tests", 0},
		{"Test", "Add the cache|Write tests", 1},
		{"Styles", "2. Tokens|3. Styles", 1},
		{"Recap: login", "Add login|Add invoices", 0},
		{"Documented it", "Write docs|Ship", 0},
		{"Retried", "Add retries|Ship", 0},
		{"Shipped", "Add retries|Ship", 1},
		{"Order model created", "Create the user model|Create the order model", 1},
		{"Cache tests", "Add the cache|Test the cache", 1},
		{"Cache", "Add the cache|Test the cache", none},
		{"Model created", "Create the user model|Create the order model", none},
		{"Add refunds", "Add login|Add invoices", none},
		{"Removed it", "Remove the flag|Add invoices", none},
		{"Tests for the router", "Wire the router|Write tests", none},
		{"Cache headers for the login", "Add cache headers|Login form with validation and a reset link", none},
		{"Task 2 is complete", "Write it|Task 2: Parser", 1},
		{"Task 2 is complete", "Task 1: Lexer|Task 2: Read the config file into typed settings", 1},
		{"Step 2 done", "Write it|Task 2: Parser", none},
		{"Step 2 done", "Step 2: Parser|Step 1: Lexer", none},
		{"T002", "T002 Parser|Lexer", none},
		{"Reworked the session handling so that the config is read once", "Move billing config into its own package with defaults|Ship", none},
		{"Parser written and all tests pass", "Add the grammar|Write tests", none},
		{"Tests pass", "Add the cache|Write tests", none},
		{"Router wired, tests are green", "Wire the router|Write tests", 0},
		{"Wired the router into main with the new middleware chain", "Wire the router|Add the token bucket", 0},
		{"已添加缓存", "添加缓存|编写测试", 0},
		{"已完成", "完成缓存|编写测试", none},
		{"ルーターを接続しました", "テストを書く|ルーターの接続", 1},
		{"Cache", "x=Add the store|Write tests|x=Add the cache", 2},
		{"Cache", "|Add the cache", 1},
		{"Cache", "|Write tests", none},
		{"", "~Add login", none},
		{"Login", "~Add login", 0},
		{"Login", "~", none},
		{"", "~Add login|Add invoices", 1},
		{"Refunds", "~Add login|Add invoices", 1},
		{"Recap: login", "Add invoices|~Add login", 1},
		{"Recap: I reworked login and polished several rough edges", "Add invoices|~Add login", none},
		{"Tests", "Write tests|~Write tests", none},
		{"Invoice tests", "Test invoices|~Write tests", 0},
		{"Run the tests", "Run the tests|Run the tests again", 0},
		{"Run the tests again", "Run the tests|Run the tests again", 1},
		{"run the tests", "Run the tests again|**Run** the `tests`.", 1},
		{"Run the tests", "2.1 Run the tests|2.2 Run the tests again", 0},
		{"Run the tests", "Run the tests again|~Run the tests", 1},
		{"Run the tests", "x=Run the tests|Run the tests again|x=Run the tests", 0},
		{"Run the tests", "Run the tests|Run the tests again|Run the tests!", none},
		{"Run the tests", "2. Run the tests|5. Run the tests", none},
		{"5. Run the tests", "2. Run the tests|5. Run the tests", 1},
		{"Write", "Write docs|Write", 1},
		{"?", "|Write", none},
	} {
		var readings []Reading
		for i, text := range strings.Split(tt.readings, "|") {
			r := Reading{Target: fmt.Sprint(i)}
			r.Text, r.Weak = strings.CutPrefix(text, "~")
			if target, rest, found := strings.Cut(r.Text, "="); found {
				r.Target, r.Text = target, rest
			}
			readings = append(readings, r)
		}
		if got, ok := Choose(tt.words, readings); ok != (tt.want != none) || ok && got != tt.want {
			t.Errorf("%q among %q: got %d, %v, want %d", tt.words, tt.readings, got, ok, tt.want)
		}
	}
	if _, ok := Choose("Cache", nil); ok {
		t.Error("chose among no readings")
	}
}

func TestChooseAmongMany(t *testing.T) {
	var readings []Reading
	for i := range 100 {
		readings = append(readings, Reading{Target: fmt.Sprint(i), Text: fmt.Sprintf("Handle status %d", 400+i), Weak: i%2 == 0})
	}
	if got, ok := Choose("Status 404 is handled", readings); !ok || got != 4 {
		t.Errorf("got %d, %v, want 4", got, ok)
	}
}
