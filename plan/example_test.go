package plan_test

import (
	"context"
	"fmt"
	"log"
	"os"
	"path/filepath"

	"github.com/todosync/todosync/plan"
)

func ExampleParse() {
	p, err := plan.Parse([]byte(`# Rate limiting
- [x] Add the token bucket
- [ ] Wire it into
  the router
  - [ ] A nested box is a detail
`), plan.Options{Name: "PLAN.md"})
	if err != nil {
		log.Fatal(err)
	}
	for _, step := range p.Steps {
		fmt.Println(step.Number, step.State, step.Text)
	}
	// Output:
	// 1 done Add the token bucket
	// 2 open Wire it into the router
}

func ExampleEdit() {
	dir, _ := os.MkdirTemp("", "plan")
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "PLAN.md")
	_ = os.WriteFile(path, []byte("- [ ] Build\n- [ ] Ship\n"), 0o666)

	err := plan.Edit(context.Background(), path, func(data []byte) ([]byte, error) {
		p, err := plan.Parse(data, plan.Options{Name: "PLAN.md"})
		if err != nil {
			return nil, err
		}
		return p.Tick(plan.Markers("It builds. [DONE:1]")...)
	})
	if err != nil {
		fmt.Println(err)
	}
	data, _ := os.ReadFile(path)
	fmt.Print(string(data))
	// Output:
	// - [x] Build
	// - [ ] Ship
}

func ExampleMarkers() {
	fmt.Println(plan.Markers("[done:1] [DONE: 2] step 3 is not done"))
	// Output: [1 2]
}
