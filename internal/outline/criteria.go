package outline

import (
	"strings"
	"unicode"

	"github.com/todosync/todosync/internal/match"
)

// NamesCriteria reports whether a heading says that what follows judges the work
// and is not the work: "Success criteria" and "5. Verification" do, and "Task 3:
// Add the verification mail" does not. Every word must be known to criteriaWord.
func NamesCriteria(title string) bool {
	if len(title) > 200 {
		return false
	}
	title = strings.TrimLeftFunc(title, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	_, title = match.CutLabel(title)
	if aside := strings.IndexAny(title, "(（"); aside > 0 {
		title = title[:aside]
	}
	title = strings.ToLower(title)
	for _, phrase := range [...]string{"definition of done", "done checklist", "done when", "testing checklist", "test checklist", "qa checklist"} {
		title = strings.Replace(title, phrase, "criteria", 1)
	}
	if at := strings.Index(title, "criteria for "); at > 0 {
		title = title[:at+len("criteria")]
	}
	isNamed := false
	for word := range strings.FieldsFuncSeq(title, func(r rune) bool { return !unicode.IsLetter(r) }) {
		for word != "" {
			names, length := criteriaPrefix(word)
			if length == 0 {
				return false
			}
			isNamed, word = isNamed || names, word[length:]
		}
	}
	return isNamed
}

// criteriaPrefix reads a whole word, or the first word of a script that has no spaces.
func criteriaPrefix(s string) (names bool, length int) {
	for length = len(s); length > 0; length-- {
		if names, isKnown := criteriaWord(s[:length]); isKnown {
			return names, length
		}
		if s[0] < 0xE0 {
			break
		}
	}
	return false, 0
}

// criteriaWord reports whether a word names criteria, and whether it may stand beside one that does.
func criteriaWord(word string) (names, isKnown bool) {
	switch word {
	case "criteria", "criterion", "verification", "verifications", "validation", "acceptance", "dod",
		"criterios", "critérios", "critères", "criteri", "verificación", "verificação", "vérification", "verifica",
		"validación", "validação", "akzeptanzkriterien", "abnahmekriterien", "erfolgskriterien", "verifizierung",
		"критерии", "проверка", "верификация", "검증", "기준", "조건",
		"検証", "動作確認", "完了条件", "完了基準", "成功基準", "受け入れ基準", "受け入れ条件", "受入条件",
		"验证", "验收", "成功标准", "完成标准", "驗證", "驗收":
		return true, true
	case "success", "completion", "exit", "final", "manual", "automated", "automatic", "overall", "post", "implementation", "after",
		"done", "release", "functional", "technical", "end", "to",
		"checklist", "checks", "steps", "plan", "strategy", "test", "tests", "testing", "review", "quality", "phase", "task", "and", "of", "the",
		"de", "di", "d", "aceptación", "aceitação", "aceite", "acceptation", "accettazione", "éxito", "sucesso", "succès", "réussite", "manuelle",
		"приемки", "приёмки", "успеха", "готовности", "완료", "성공", "수용", "방법",
		"方法", "手順", "項目", "計画", "手動", "テスト", "と", "方式", "方案", "步骤", "步驟", "标准", "標準", "计划", "清单", "检查", "功能", "手动", "测试", "与", "和":
		return false, true
	}
	return false, false
}
