package match

import "testing"

// checkInPlace puts each text in the other's place, in both directions.
func checkInPlace(t *testing.T, same bool, pairs [][2]string) {
	t.Helper()
	want := []int{1, 0, 3}
	if same {
		want[1] = 2
	}
	for _, p := range pairs {
		checkEdits(t, []edit{
			{p[0] + " to " + p[1], "First|" + p[0] + "|Last", "First|" + p[1] + "|Last", want},
			{p[0] + " from " + p[1], "First|" + p[1] + "|Last", "First|" + p[0] + "|Last", want},
		})
	}
}

func TestAResultWrittenIntoAStep(t *testing.T) {
	checkInPlace(t, true, [][2]string{
		{"Tests for Cart (at least 5)", "Tests for Cart (31, all pass) ✅"},
		{"Tests for Cart (at least 5)", "Tests for Cart (31 cases)"},
		{"Tests for Cart (5+ cases)", "Tests for Cart — done, with fixtures for coupons"},
		{"Shrink the image (<50 MB)", "Shrink the image ✅ 41 MB after the move to Alpine"},
		{"Deploy (blocked by the freeze)", "Deploy (done on Monday, after sign-off)"},
		{"Bump coverage to 80%", "Bump coverage to 87% (done)"},
		{"Deploy - pending", "Deploy - completed"},
		{"Add search (80% coverage)", "Add search [checkpoint: 4c1d78a]"},
		{"Add search (optional)", "Add search 4c1d78a"},
		{"[TODO] Add search", "[DONE] Add search"},
		{"Lint", "Lint: two warnings remain in generated code, both known upstream and harmless"},
		{"Deploy", "Deploy (tests passed)"},
		{"Send mail through the relay (host from an environment variable)", "Send mail through the relay (see ops/smtp.md, last table, port column)"},
	})
	checkInPlace(t, false, [][2]string{
		{"Tests for Cart (at least 5)", "Tests for Checkout (31, all pass) ✅"},
		{"Run the suite (Chrome)", "Run the suite (Safari)"},
		{"Run the suite (Chrome)", "Run the suite (Safari) ✅"},
		{"Smoke (Chrome, passed)", "Smoke (Safari, passed)"},
		{"Smoke (passed on Chrome)", "Smoke (passed on Safari)"},
		{"List (pending orders)", "List (completed orders)"},
		{"Task: Complete the migration", "Task: Pass tokens to clients"},
		{"Task: Add pending orders", "Task: Fix failing builds"},
		{"Smoke: login passes", "Smoke: password reset fails"},
		{"Roll out to 10%", "Roll out to 50% (Europe)"},
		{"Errors (404)", "Errors (500) ✅"},
		{"Handle errors (404)", "Handle errors (500)"},
		{"Migrate (shard 17)", "Migrate (shard 18) ✅"},
		{"Test: login passes", "Test: logout fails"},
		{"Backend - 404 page", "Backend - done button"},
		{"Revert 4c1d78a", "Revert 9be02f1"},
		{"Cache", "Cache: tests"},
		{"Add a form (name and address fields)", "Add a form (card number, expiry date)"},
	})
	checkEdits(t, []edit{
		{"in every step", "Tests for Cart (at least 5)|Tests for Order (at least 3)|Tests for Tax (at least 2)",
			"Tests for Tax (4, all pass) ✅|Tests for Cart (31, all pass) ✅", []int{3, 1}},
		{"in a repeated text", "# One|A|Test (at least 5)|# Two|B|Test (at least 5)",
			"# Two|B|Test (9 pass)|# One|A|Test (31 pass)", []int{3, 4, 1, 2}},
		{"in another section", "# One|A|Test (at least 5)|# Two|B", "# One|A|# Two|B|Test (31 pass)", []int{1, 3, 0}},
		{"names in brackets", "Login A|Form B|Page C|Login form page (dark theme)", "Login A|Form B|Page C|Login form page (print layout)", []int{1, 2, 3, 0}},
		{"split in two", "Tests for Cart (at least 5)", "Tests for Cart (9 pass, unit)|Tests for Cart (2 pass, browser)", []int{0, 0}},
		{"in a heading", "# Search [pending]|Commit|# Login [pending]|Commit", "# Login [pending]|Commit|# Search [complete]|Commit", []int{2, 1}},
	})
}

func TestAnotherOpeningVerb(t *testing.T) {
	checkInPlace(t, true, [][2]string{
		{"Show the total", "Display the total"},
		{"Save drafts", "Persist drafts"},
		{"Validate the token", "Check the token"},
		{"Investigate the leak", "Research the leak"},
		{"Set up logging", "Configure logging"},
		{"Write the changelog", "Wrote the changelog"},
		{"Keep the old URLs", "Preserve the old blog URLs"},
		{"Create the user model", "Define the user model"},
		{"Add the retry policy", "Extend the retry policy"},
		{"T004 [P] [US1] Compute totals", "T004 [P] [US1] Calculate totals"},
	})
	checkInPlace(t, false, [][2]string{
		{"Add the cache", "Configure the cache"},
		{"Add the token bucket", "Remove the token bucket"},
		{"Add the token bucket", "Review the token bucket"},
		{"Add the token bucket", "Validate the token bucket"},
		{"Define the token bucket", "Wire the token bucket into the router"},
		{"Enable dark mode", "Disable dark mode"},
		{"Import user data", "Export user data"},
		{"Load drafts", "Save drafts"},
		{"Show the total", "Display the date"},
		{"Show the cart total", "Display the order total"},
		{"Define the user model", "Write tests for the user model"},
		{"Login page layout", "Signup page layout"},
	})
	checkEdits(t, []edit{
		{"in another section", "# One|A|Show the total|# Two|B", "# One|A|# Two|B|Display the total", []int{1, 3, 0}},
		{"of another family, elsewhere", "Define the user model|A|B", "A|B|Implement the user model", []int{2, 3, 0}},
		{"two candidates", "Show the total", "Display the total|Render the total", []int{0, 0}},
	})
}

func TestAnotherClosingDetail(t *testing.T) {
	checkInPlace(t, true, [][2]string{
		{"Add CSV export for accountants", "Add CSV export with quoted fields and a header row"},
		{"Create parser.go with a hand-made lexer", "Create parser.go using text/scanner"},
		{"Add CSV export and a download button", "Add CSV export using the streaming encoder"},
	})
	checkInPlace(t, false, [][2]string{
		{"Add CSV export for unpaid invoices", "Add CSV export for new customers"},
		{"Add rate limits to login", "Add rate limits for uploads"},
		{"Test checkout flow with expired coupons", "Test checkout flow on small phones"},
		{"Add CSV export and a download button", "Add CSV export that mails weekly totals"},
		{"Add a page for invoices", "Add a page with contact details"},
	})
}

func TestARewriteInPlace(t *testing.T) {
	// Words that other steps share weigh too little to pair two texts by themselves.
	const others = "Draw the editor|Log input|List bindings|"
	const earlier, later = "Wire editor input bindings in keymap.go", "Editor input bindings are handled by scenes"
	checkEdits(t, []edit{
		{"alone between two steps", others + earlier, others + later, []int{1, 2, 3, 4}},
		{"beside a new step", others + earlier, others + later + "|Ship", []int{1, 2, 3, 0, 0}},
		{"beside a replaced step", others + earlier + "|Lint", others + later + "|Ship", []int{1, 2, 3, 4, 0}},
		{"in that step's place", others + earlier + "|Lint", others + "Ship|" + later, []int{1, 2, 3, 0, 0}},
		{"like a step that stayed", "Editor input is handled by scenes|" + earlier, "Editor input is handled by scenes|" + later, []int{1, 2}},
		{"two names and the verb", "A|Run backup jobs and see that v4 is current", "A|Run the backup script to prove how v4 breaks our new contract", []int{1, 2}},
		{"two names and another verb", "A|Define the token bucket", "A|Wire the token bucket into the router", []int{1, 0}},
		{"names that every step has",
			"Lint each skill|Sort each skill|Pack each skill|Sign each skill|Ship each skill|Add a rule that keeps each skill short",
			"Lint each skill|Sort each skill|Pack each skill|Sign each skill|Ship each skill|Add each skill to our public online index",
			[]int{1, 2, 3, 4, 5, 0}},
		{"tests of it", others + "Editor input bindings in keymap.go", others + "Test editor input bindings", []int{1, 2, 3, 0}},
	})
	for _, tc := range []struct {
		name, before, after string
		want                bool
	}{
		{"another pattern", earlier, later, true},
		{"a subject exchanged", "Create user model with cached lookups", "Create order item model with cached totals", false},
		{"another ending", "Wire editor input bindings in keymap", "Wire editor input bindings in a brand new touch panel", false},
		{"undone", earlier, "Remove all old and unused editor input bindings", false},
		{"audited", earlier, "Audit all old and unused editor input bindings", false},
		{"only a path in common", "Retry in src/api/client.go", "Log each very slow request in src/api/client.go", false},
	} {
		v := vocabulary{ids: map[string]int32{}}
		x, y := v.add(Identity(tc.before)), v.add(Identity(tc.after))
		v.weigh()
		if got := v.isRewrite(Identity(tc.before), &x, &y); got != tc.want {
			t.Errorf("%s: isRewrite(%q, %q) = %v", tc.name, tc.before, tc.after, got)
		}
	}
}

func TestAStatusTag(t *testing.T) {
	checkInPlace(t, true, [][2]string{
		{"2.1 Ship", "3.4 **UPDATED** Ship"},
		{"Show the total", "**UPDATED** Display the total"},
		{"Show the total", "[Revised] Display the total"},
		{"Show the total", "**Changed:** Display the total"},
		{"Add CSV export for accountants", "**UPDATED** Add CSV export with quoted fields and a header row"},
		{"Bundle fonts (serif, mono and symbols)", "**REMOVED** ~~Bundle fonts~~ - browsers now fetch whatever they need"},
	})
	checkInPlace(t, false, [][2]string{
		{"Create the user model", "**UPDATED** Create the order model"},
		{"**UPDATED** Add login", "**UPDATED** Add invoices"},
		{"**Pending** orders", "**Completed** orders"},
		{"Show the total", "**NEW** Display the total"},
		{"[done]", "[blocked]"},
	})
	checkEdits(t, []edit{{"steps that differ only in it", "A|✅ Badge|❌ Badge|B", "A|❌ Badge|✅ Badge|B", []int{1, 3, 2, 4}}})
}
