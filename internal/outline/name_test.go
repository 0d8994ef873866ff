package outline

import "testing"

func TestReadName(t *testing.T) {
	for title, want := range map[string]role{
		"🛠️ Proposed changes": roleWork, "Changes to the login flow": roleWork, "Implementation and tests": roleWork, "Backend: steps": roleSteps,
		"Implementation risks": roleAside, "Steps to reproduce": roleAside, "Test plan": roleChecks, "Current implementation": roleBackground,
		"Summary of changes": roleApproach, "Files to change": roleFiles, "`plan.go`": roleUnknown, "test_plan.md": roleUnknown,
		"No schema changes": roleAside, "Mudanças no backend": roleWork,
		"実装方針": roleWork, "変更対象外": roleAside, "구현 단계": roleSteps,
	} {
		if got := readName(title).role; got != want {
			t.Errorf("%q has role %d, want %d", title, got, want)
		}
	}
}

func TestActions(t *testing.T) {
	for title, want := range map[string]bool{
		"Add the store": true, "Server: wire it in": true, "`src/store.go` (new)": true, "新增接口": true, "フラグを追加する": true, "Speicher anpassen": true,
		"Address book": false, "Fix": false, "It reads the key, e.g. at start": false, "Version 1.2": false,
	} {
		if got := readName(title).isAction; got != want {
			t.Errorf("%q is an action: %v", title, got)
		}
	}
}
