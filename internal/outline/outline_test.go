package outline

import (
	"slices"
	"strconv"
	"strings"
	"testing"
)

// blocksOf reads blocks parted by ";". Those that begin with ">" are the units to find.
func blocksOf(source string) (blocks []Block, units []int) {
	for i, s := range strings.Split(source, ";") {
		s, isUnit := strings.CutPrefix(strings.TrimSpace(s), ">")
		if isUnit {
			units = append(units, i)
		}
		mark, text, _ := strings.Cut(s, " ")
		number, err := strconv.Atoi(strings.TrimSuffix(mark, "."))
		switch {
		case mark[0] == '#':
			blocks = append(blocks, Block{Kind: Heading, Level: len(mark), Text: text})
		case mark == "-":
			blocks = append(blocks, Block{Kind: Bullet, Text: text})
		case mark == "|":
			blocks = append(blocks, Block{Kind: Table, Text: s})
		case err == nil:
			blocks = append(blocks, Block{Kind: Numbered, Number: number, Text: text})
		default:
			blocks = append(blocks, Block{Text: s})
		}
	}
	return blocks, units
}

func TestFind(t *testing.T) {
	for name, source := range map[string]string{
		"numbered headings":            "## Changes; >### 1. Store; >### 2. Router; ## Verification; 1. Run the tests",
		"step headings":                "# T; ## Context; 1. a; 2. b; >## Step 1: A; 1. a; 2. b; >## Step 2: B",
		"the outer level":              "# T; >## Phase 1: A; ### 1.1 a; ### 1.2 b; >## Phase 2: B; ### 2.1 c",
		"a lone step":                  "# T; ## Context; >### Step 1: A; 1. a; 2. b",
		"a lone step as the title":     ">## Step 1: A; Text; ### Why",
		"a lone phase":                 "# Phase 1: X; >1. A; # 2. Risks",
		"a title with a label":         "# Step 4: Final checks; ## Goal; ## Tasks; >- A; >- B",
		"no heading":                   "Text; >1. A; >2. B",
		"one item":                     "Plan:; >1. A",
		"a lone title":                 "# Fix the test runner; >1. A; >2. B",
		"a sentence before a list":     "Here is a plan for the problem:; >1. A; >2. B",
		"a list under work":            "# T; ## Problem; 1. a; 2. b; ## Implementation; >1. A; >2. B; ## Risks; 1. r; 2. s",
		"bullets under work":           "# T; ## Summary; - a; - b; ## Key changes; >- A; >- B; ## Test plan; - c",
		"bold headings":                "**Summary**; - a; - b; **Implementation**; >- A; >- B; **Tests**; - c",
		"bold paragraphs":              "# T; ## Plan; >**1. A**; **Why:**; - a; >**2. B** in short; **Verification**; **1. Run**; **2. Look**",
		"plain headings":               "# T; ## Changes; >### Store; 1. a; 2. b; >### Router; >### Tests; ### No changes elsewhere; ### Verification",
		"plain bold lines":             "# T; ## Changes; >**`a.go`**; - a; **Before:**; >**`b.go`** gets a flag",
		"headings that are commands":   "# T; ## Context; >## Add the store; >## Wire it in; ## Verification",
		"files in two sections":        "# T; ## Files to create; >### `a.go`; ## Files to modify; >### `b.go`; >### `c.go`",
		"parts that count anew":        "# T; ## Backend changes; >1. A; >2. B; ## Frontend changes; >1. C",
		"numbers that run on":          "# T; ## Changes; ### Backend; >1. A; >2. B; ### Frontend; >3. C",
		"groups of headings":           "# T; ## Plan; ### Server; >#### 1. A; >#### 2. B; ### Client; >#### 1. C",
		"chapters":                     "# T; ## 1. Background; ## 2. Design; ### 2.1 a; ### 2.2 b; ## 3. Steps; >1. A; >2. B",
		"closing chapters":             "# T; >## 1. Store; >## 2. Router; ## 3. Verification; ## 4. Risks",
		"a check among the steps":      "# T; ## Steps; >### 1. Store; >### 2. Verification",
		"options":                      "# T; ## Option A: x; ### Steps; 1. a; 2. b; ## Option B: y; ## Implementation; >1. A; >2. B",
		"a fix under its cause":        "# T; ## Root cause; 1. a; 2. b; ### Fix; >1. A; >2. B",
		"bugs with their fixes":        "# T; >## Bug 1: x; ### Fix; 1. a; 2. b; >## Bug 2: y; ### Fix",
		"bugs before the work":         "# T; ## Bug 1: x; ## Bug 2: y; ## Changes; >- A; >- B",
		"tasks without their heading":  "# T; ## Risks; >### Task 1: A; >### Task 2: B",
		"headings before an order":     "# T; ## Changes; >### 1. A; >### 2. B; ## Order; 1. a; 2. b",
		"commands under any heading":   "# T; ## Context; ## Cache; >1. Add a store; >2. Wire it in",
		"labelled bullets":             "# T; ## Context; ## Cache; >- Phase 1: A; >- Phase 2: B",
		"Spanish":                      "# T; ## Causa; 1. a; 2. b; ## Cambios propuestos; >1. A; >2. B; ## Verificación; 1. c",
		"German":                       "# T; ## Ziel; >## Schritt 1: A; >## Schritt 2: B",
		"Russian":                      "# T; ## Проблема; 1. a; 2. b; ## Реализация; >1. A; >2. B",
		"Japanese":                     "# T; ## 原因; 1. a; 2. b; ## 実装手順; >1. A; >2. B; ## 検証手順; 1. c; 2. d",
		"Chinese":                      "# T; ## 一、背景; ## 二、实施步骤; >### 第一步：甲; >### 第二步：乙",
		"Korean":                       "# T; ## 배경; >## 1단계: 가; >## 2단계: 나",
		"a label after a number":       "# T; ## 1. Today; >## 2. Phase 1: A; - a; >## 3. Phase 2: B; ## 4. Access",
		"a phase's criteria":           "# T; >## Phase 1: A; >## Phase 2: B; ## Phase 2 exit criteria",
		"a lone phase before an order": "# T; ## Phase 0: X; >### 0.1 A; >### 0.2 B; ## Implementation order",
		"a topic beside the changes":   "# T; ## Plan; ### Changes; >- A; >- B; ### Interfaces; - c; - d",
		"topics that are parts":        "# T; ## Goal; ## Server; >### 1. Add a; >### 2. Add b; ## Client; >### `c.ts`; >### `d.ts`",
		"lists in topics":              "# T; ## Server; >1. Add a; >2. Add b; ## Client; >1. Add c; >2. Add d",
		"topics with an order":         "# T; ## 1. Speed; ## 2. Size; ## 3. Ranking; ### Order; >1. A; >2. B",
		"one part of a design":         "# T; ## Design; ### API changes; #### 1. a; #### 2. b; ## Order; >1. A; >2. B",
		"the longer of two":            "# T; ## Steps; 1. a; 2. b; ## Tasks; >1. A; >2. B; >3. C; >4. D",
		"one file's edits":             "# T; ## Fix; ### `a.go`; >1. Add a; >2. Add b",
		"details after the approach":   "# T; ## Approach; >1. A; >2. B; ## Implementation details; - a; - b",
		"an opening command":           "# T; ## Approach; >- Add a; >- Warm it; >- Expire it",
		"labelled items":               "# T; ## Server; ## Client; ## Rollout; >1. PR 1: a; >2. PR 2: b",
		"a language without words":     "# T; ## Tausta; ## Muutokset; >### 1. A; >### 2. B; ## Tarkistus; 1. a; 2. b",
	} {
		blocks, want := blocksOf(source)
		if got := Find(blocks); !slices.Equal(got.Units, want) || got.Doubt != 0 || got.At != want[0] {
			t.Errorf("%s: found %+v, want %v", name, got, want)
		}
	}
}

func TestFindRefuses(t *testing.T) {
	for source, want := range map[string]Outline{
		"# T; Prose":    {},
		"# T; - a; - b": {},
		"# T; ## Context; ## Files; - `a.go`; - `b.go`":                  {Doubt: NotWork, At: 3},
		"# T; ## Fix; **Before:**; **After:**":                           {},
		"## Root cause; 1. The key is stale":                             {Doubt: NotWork, At: 1},
		"# T; ## Verification; ### Step 1: A; ### Step 2: B":             {Doubt: NotWork, At: 2},
		"# T; ## Option 1: A; ## Option 2: B":                            {Doubt: NotWork, At: 1},
		"# T; ## Approach; Flow:; 1. a; 2. b":                            {Doubt: NotWork, At: 3},
		"# T; ## Risks; 1. a; ## Startup; 1. It reads; 2. It runs":       {Doubt: NotWork, At: 4},
		"# T; ## Schema changes; - a; - b; ## Router; - c":               {Doubt: NotWork, At: 2},
		"# T; ## Steps; 1. a; 2. b; ## Tasks; 1. c; 2. d":                {Doubt: TwoOutlines, At: 2, Other: 5},
		"# T; ## Goal; ## Schema changes; - Add a; - Add b; ## Router":   {Doubt: PartOfWork, At: 3, Other: 5},
		"# T; ## Store; ### Strategy; 1. a; 2. b; ## Hooks; ## Settings": {Doubt: PartOfWork, At: 3, Other: 5},
		"# T; ## Step 1: Look; ## Implementation; ## Commit":             {Doubt: PartOfWork, At: 1, Other: 2},
		"# T; ## Design; ### 1. a; ### 2. b; ## Approach; 1. c; 2. d":    {Doubt: TwoOutlines, At: 2, Other: 5},
		"# T; ## Changes; 1. a; 2. b; ## Migration steps; 1. c; 2. d":    {Doubt: TwoOutlines, At: 2, Other: 5},
		"## A; ### PR 1; ### PR 2; ## B; ### Day 1; ### Day 2":           {Doubt: TwoOutlines, At: 1, Other: 4},
		"# T; ## 1. Idea; ## 2. Risks; ## 3. Data; ## 4. Costs":          {Doubt: NotWork, At: 1},
		"# T; 1. a; 2. b; ## Endpoints":                                  {Doubt: NotWork, At: 1},
		"# T; ## Approach; - `a.md`; - `b.md`":                           {Doubt: NotWork, At: 2},
		"# T; ## Steps; | a | b |":                                       {Doubt: InTable, At: 2},
		"# T; | Step | Owner |":                                          {Doubt: InTable, At: 1},
	} {
		blocks, _ := blocksOf(source)
		if got := Find(blocks); got.Units != nil || got.Doubt != want.Doubt || got.At != want.At || got.Other != want.Other {
			t.Errorf("%s: found %+v, want %+v", source, got, want)
		}
	}
}
