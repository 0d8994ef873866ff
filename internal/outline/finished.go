package outline

import (
	"strings"
	"unicode"
)

const checkMarks = "✅✓✔☑"

// IsFinished reports whether a unit's text marks it as done: with a check mark at
// either end, or with a word such as "done" that is set off from the rest.
// "Parser (done)" is finished. "Mark it as done" and "Parser (not done)" are not.
func IsFinished(text string) bool {
	if len(text) > 2000 {
		return false
	}
	text = withoutCode(text)
	_, title := cutLabel(text)
	if strings.ContainsAny(decorationOf(text)+decorationOf(title), checkMarks) {
		return true
	}
	if tag, _, found := strings.Cut(strings.TrimLeft(title, "*_ "), "]"); found && strings.HasPrefix(tag, "[") && !strings.Contains(title, "](") && saysDone(tag) {
		return true
	}
	if at := strings.LastIndexAny(text, checkMarks); at >= 0 {
		beforeAside, _, _ := strings.Cut(text[at:], "(")
		return saysDone(beforeAside) || saysDone(text[at:]) || strings.IndexFunc(text[at:], unicode.IsLetter) < 0 && !strings.ContainsAny(text, "❌✗✘⏳")
	}
	for _, separator := range [...]string{"(", "（", "[", "【", " - ", " -- ", "–", "—"} {
		if at := strings.LastIndex(text, separator); at > 0 && saysDone(text[at:]) {
			return true
		}
	}
	return false
}

// decorationOf returns what stands before the first letter or digit.
func decorationOf(s string) string { return s[:len(s)-len(trimDecoration(s))] }

// saysDone reports whether s holds no word but one for "done". A date may stand beside it.
func saysDone(s string) bool {
	if strings.ContainsAny(s, "%/?") { // "(50% done)", "(2/5 done)"
		return false
	}
	word := strings.ToLower(strings.TrimFunc(s, func(r rune) bool { return !unicode.IsLetter(r) }))
	switch strings.TrimPrefix(word, "already ") {
	case "done", "complete", "completed", "finished", "implemented", "shipped", "merged",
		"erledigt", "fertig", "abgeschlossen", "terminé", "terminée", "fait", "hecho", "completado", "completada",
		"concluído", "concluída", "feito", "completato", "fatto", "готово", "выполнено", "сделано",
		"完了", "済", "済み", "実装済み", "完成", "已完成", "완료":
		return true
	}
	return false
}
