package view

import (
	"testing"

	"github.com/todosync/todosync/plan"
)

func TestDetailsRepeatASubstepOnlyAboveItsOwnDetails(t *testing.T) {
	for name, c := range map[string]struct{ under, want string }{
		"bare sub-steps":              {"  - [ ] A\n\n  * [x] B\n    1. [ ]* C\n", ""},
		"the step's own words":        {"\n  Mind the cache.\n  - [x](https://example.com)\n  - [ ] A\n  - [ ] B\n", "Mind the cache.\n- [x](https://example.com)"},
		"one with details":            {"  - [ ] A\n  - [ ] B\n\n    Use a bucket.\n  - [ ] C\n", "- [ ] B\n\n  Use a bucket."},
		"a deep one's details":        {"  - [ ] A\n    - [ ] B\n    - [ ] C\n      - quickly\n", "- [ ] A\n  - [ ] C\n    - quickly"},
		"details after a child":       {"  - [ ] A\n    - [ ] B\n    - _Needs 1.2_\n", "- [ ] A\n  - [ ] B\n  - _Needs 1.2_"},
		"text between them":           {"\n  Front:\n  - [ ] A\n\n  Back:\n  - [ ] B\n", "Front:\n- [ ] A\n\nBack:\n- [ ] B"},
		"in a group":                  {"  - Group\n    - [ ] A\n", "- Group\n  - [ ] A"},
		"a box in a sub-step's fence": {"  - [ ] A\n    ```\n    - [ ] Sample\n     ```\n  - [ ] B\n", "- [ ] A\n  ```\n  - [ ] Sample\n   ```\n- [ ] B"},
		"a box in a fence":            {"  - [ ] A\n  ```\n  - [ ] Sample\n  ```\n", "- [ ] A\n```\n- [ ] Sample\n```"},
	} {
		p, err := plan.Parse([]byte("- [ ] Step\n"+c.under), plan.Options{})
		if err != nil {
			t.Fatal(err)
		}
		if got := Details(&p.Steps[0].Item); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
