package outline

// A setting is a column of the scores: the sort of section that a series is in.
type setting uint8

const (
	inUnknown setting = iota
	inDesign
	inFiles
	inTop // directly under the plan's title
	inApproach
	inPartial // "Backend changes"
	inWork
	inSteps
	settings
)

// A rank is the score of a series, and the score if most of its members are things to do.
// A series with 0 is not the work.
type rank struct{ plain, actions int }

// scores gives the rank of each form in each setting. Numbers and headings count
// for more than bullets, and a name for the work for more than any other name.
var scores = [...][settings]rank{
	// The columns: unknown, design, files, top, approach, partial, work, steps.
	tableRows:        {{0, 0}, {0, 0}, {0, 0}, {0, 0}, {0, 0}, {0, 0}, {1, 1}, {7, 7}},
	bullets:          {{0, 0}, {0, 0}, {0, 0}, {0, 2}, {0, 4}, {0, 5}, {9, 9}, {12, 12}},
	plainBold:        {{0, 0}, {0, 0}, {0, 6}, {0, 0}, {0, 6}, {0, 7}, {10, 10}, {13, 13}},
	plainHeadings:    {{0, 3}, {0, 7}, {0, 11}, {0, 7}, {0, 11}, {11, 11}, {13, 13}, {14, 14}},
	numberedItems:    {{0, 3}, {0, 4}, {2, 6}, {7, 8}, {8, 10}, {8, 10}, {14, 14}, {16, 16}},
	numberedBold:     {{3, 8}, {5, 9}, {12, 15}, {11, 15}, {12, 15}, {15, 15}, {18, 18}, {19, 19}},
	numberedHeadings: {{6, 12}, {9, 13}, {17, 17}, {15, 17}, {15, 17}, {17, 17}, {21, 21}, {22, 22}},
}

// Scores outside the table.
const (
	lastResort = 2  // wins only if nothing else reads as work
	issues     = 6  // "Bug 1" outside a section of work
	lone       = 7  // the most for a series of one
	unitItems  = 8  // the least for "- Step 1"
	unitTitles = 16 // the least for "## Step 1"
)

// score says how strongly a series' form and its section's name mark it as the work.
func score(s *series) int {
	if len(s.members) == 1 {
		return min(lone, scoreOfForm(s))
	}
	return scoreOfForm(s)
}

func scoreOfForm(s *series) int {
	switch {
	case s.class == asideWord:
		return 0
	case s.role >= roleBackground:
		return scoreInBackground(s)
	case s.form == tableRows && s.members[0].name.mentionsWork && s.members[0].name.role != roleFiles:
		return max(1, scores[tableRows][settingOf(s)].plain)
	case s.class == unitWord:
		return scoreOfUnits(s)
	}
	where := settingOf(s)
	r := scores[s.form][where]
	switch {
	case len(s.members) == 1 && !mayStandAlone(s, where):
		return 0
	case s.class == issueWord && where < inApproach:
		return issues
	case s.isActions():
		return r.actions
	case s.class == otherWord && where == inUnknown:
		return 0
	}
	return r.plain
}

// scoreInBackground lets "### Task 1" count where a writer left out the heading
// above it. A test has steps and phases too, but no tasks.
func scoreInBackground(s *series) int {
	switch isLone := len(s.members) == 1; {
	case s.form != numberedHeadings || s.class != unitWord:
		return 0
	case s.label.word == "task" && !isLone:
		return unitTitles
	case s.role == roleBackground && (s.label.word == "step" || !isLone):
		return lastResort
	}
	return 0
}

// scoreOfUnits scores a series whose labels, such as "Step 1", name it as the work.
func scoreOfUnits(s *series) int {
	r := scores[s.form][settingOf(s)]
	switch {
	case len(s.members) == 1 && s.form != numberedHeadings && s.label.word != "step":
		return 0
	case s.form == numberedItems:
		return max(unitItems, r.actions)
	case s.form == numberedBold:
		return max(unitTitles-2, r.actions+1)
	}
	return max(unitTitles, r.actions+1)
}

// mayStandAlone reports whether a series of one member may be the work, or a part of it.
func mayStandAlone(s *series, where setting) bool {
	switch s.form {
	case plainBold, plainHeadings:
		return s.isActions() && (where == inFiles || where >= inPartial)
	case numberedItems:
		return where == inTop || where >= inPartial
	}
	return where == inFiles || where >= inPartial
}

func settingOf(s *series) setting {
	switch {
	case s.role == roleFiles:
		return inFiles
	case s.role.isWork() && s.role == s.in.role && s.in.isTopic() && s.in.parent.holdsWork:
		return inUnknown // "Interfaces" beside "Changes", both under "Plan"
	case s.role.isWork() && s.in.isPartial && s.role == s.in.role && s.in.parent.role == roleDesign:
		return inDesign // "API changes" is one part of a design
	case s.role.isWork() && s.in.isPartial && s.role == s.in.role:
		return inPartial
	case s.role == roleSteps:
		return inSteps
	case s.role == roleWork:
		return inWork
	case s.in.isTop && s.in.headings == 0 && s.in.name.isPure && s.in.name.role.isWork():
		return inWork // the list under a lone "# Tasks"
	case s.role == roleApproach:
		return inApproach
	case s.role == roleDesign:
		return inDesign
	case s.in.isTop && s.level == 0 && s.form <= numberedItems && s.in.unnamed > 0:
		return inUnknown // a list that introduces the sections below it
	case s.in.isTop:
		return inTop
	}
	return inUnknown
}
