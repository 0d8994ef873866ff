package outline

import "testing"

func TestNamesCriteria(t *testing.T) {
	for title, want := range map[string]bool{
		"Success criteria":                         true,
		"✅ ACCEPTANCE CRITERIA:":                   true,
		"**Acceptance criteria:**":                 true,
		"5. Verification":                          true,
		"Phase 2 Verification":                     true,
		"Testing & Validation":                     true,
		"Verification steps (post-implementation)": true,
		"Acceptance criteria for the parser":       true,
		"Definition of Done":                       true,
		"Done criteria":                            true,
		"Testing checklist":                        true,
		"功能验证":                                     true,
		"输入验证":                                     false,
		"Implementation checklist":                 false,
		"Criterios de aceptación":                  true,
		"完了条件":                                     true,
		"Task 3: Add the verification mail":        false,
		"Input validation":                         false,
		"Tests":                                    false,
		"Implementation plan":                      false,
		"":                                         false,
	} {
		if got := NamesCriteria(title); got != want {
			t.Errorf("NamesCriteria(%q) = %v", title, got)
		}
	}
}
