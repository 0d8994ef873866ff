package outline

import "testing"

func TestIsFinished(t *testing.T) {
	for want, texts := range map[bool][]string{
		true: {
			"✅ Build", "Step 1: ✅ Build", "**1. Build** ✔️", "Build ✅ DONE (2026-01-02)", "Build ✅ (#12)", "Phase 1: Build (base) - COMPLETE",
			"Build (done)", "[DONE] Build", "~~Build~~ — done 2026-01-02", "构建（已完成）",
		},
		false: {
			"Build", "Done", "Mark it as done", "Build (not done)", "Build (50% done)", "Build (done?)", "Show a ✅ beside the name", "Print `✅`", "Show ❌ or ✅",
			"Complete the form", "[Done](u) page", "Link to [done](u)", "Step 5: Done", "~~Build~~", "Build ✅ (partly)", "Add a state (open, done)",
		},
	} {
		for _, text := range texts {
			if IsFinished(text) != want {
				t.Errorf("IsFinished(%q) = %v", text, !want)
			}
		}
	}
}
