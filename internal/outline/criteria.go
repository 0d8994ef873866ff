// Package outline tells a plan's units of work from the rest of its text. It is pure.
package outline

import (
	"strings"
	"unicode"

	"github.com/todosync/todosync/internal/match"
)

// NamesCriteria reports whether a heading says that what follows judges the work
// and is not the work: "Success criteria" and "5. Verification" do, and "Task 3:
// Add the verification mail" does not. Every word must be one of criteriaWords.
func NamesCriteria(title string) bool {
	if len(title) > 200 {
		return false
	}
	title = strings.TrimLeftFunc(title, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	_, title = match.CutLabel(title)
	if aside := strings.IndexAny(title, "(（"); aside > 0 {
		title = title[:aside]
	}
	title = strings.Replace(strings.ToLower(title), "definition of done", "criteria", 1)
	if at := strings.Index(title, "criteria for "); at > 0 {
		title = title[:at+len("criteria")]
	}
	isNamed := false
	for word := range strings.FieldsFuncSeq(title, func(r rune) bool { return !unicode.IsLetter(r) }) {
		names, isKnown := criteriaWord(word)
		if !isKnown {
			return false
		}
		isNamed = isNamed || names
	}
	return isNamed
}

// criteriaWord reports whether a word names criteria, and whether it may stand beside one that does.
func criteriaWord(word string) (names, isKnown bool) {
	switch word {
	case "criteria", "criterion", "verification", "verifications", "validation", "acceptance", "dod",
		"criterios", "critérios", "critères", "criteri", "verificación", "verificação", "vérification", "verifica",
		"validación", "validação", "akzeptanzkriterien", "abnahmekriterien", "erfolgskriterien", "verifizierung",
		"критерии", "проверка", "верификация", "검증", "기준", "조건",
		"検証", "検証方法", "検証手順", "動作確認", "完了条件", "完了基準", "成功基準", "受け入れ基準", "受け入れ条件", "受入条件",
		"验证", "验证方法", "验证方式", "验证步骤", "验收", "验收标准", "成功标准", "完成标准", "驗證", "驗收標準":
		return true, true
	case "success", "completion", "exit", "final", "manual", "automated", "automatic", "overall", "post", "implementation", "after",
		"checklist", "checks", "steps", "plan", "strategy", "test", "tests", "testing", "review", "quality", "phase", "task", "and", "of", "the",
		"de", "di", "d", "aceptación", "aceitação", "aceite", "acceptation", "accettazione", "éxito", "sucesso", "succès", "réussite", "manuelle",
		"приемки", "приёмки", "успеха", "готовности", "완료", "성공", "수용", "방법":
		return false, true
	}
	return false, false
}
