package outline

import (
	"strings"
	"unicode"
)

// changeVerbs begin a thing to do to a code base. Verbs that as often say what a
// program does, such as "read", "check" and "send", are left out.
const changeVerbs = `add adjust apply build bump change clean configure convert create define delete deprecate disable document drop edit
	enable enhance ensure expose extend extract fix implement improve install integrate introduce keep make merge migrate modify move port
	refactor register remove rename replace restructure rewrite rework scaffold set simplify split swap switch teach update upgrade wire write
	agregar añadir crear actualizar modificar eliminar implementar adicionar criar atualizar remover ajustar configurar corrigir corregir
	ajouter créer modifier supprimer implémenter mettre aggiungere creare aggiornare
	erstellen hinzufügen anpassen ergänzen entfernen implementieren erweitern aktualisieren
	добавить создать обновить удалить изменить исправить реализовать заменить додати створити оновити
	新增 添加 新建 创建 修改 删除 更新 实现 重构 移除 增加 调整 替换 追加 作成 削除 修正 実装 変更 추가 생성 수정 삭제 구현 변경`

// isCommand reports whether a title in lower case begins with one of changeVerbs.
// German, Japanese and Korean put the verb last.
func isCommand(title string) bool {
	head, tail := cutClause(title)
	return startsWithVerb(head) || startsWithVerb(tail) || endsWithVerb(strings.TrimSuffix(strings.TrimRight(head, "*。. "), "する"))
}

func startsWithVerb(s string) bool {
	if end := strings.IndexFunc(s, isNoLetter); end >= 0 {
		s = s[:end]
	}
	const twoHan = len("新增")
	return vocabulary().verbs[s] || len(s) > twoHan && s[0] >= 0xE0 && vocabulary().verbs[s[:twoHan]]
}

func endsWithVerb(s string) bool {
	const twoHan = len("追加")
	if last := s[strings.LastIndexByte(s, ' ')+1:]; strings.HasSuffix(last, "en") {
		return vocabulary().verbs[last]
	}
	return len(s) > twoHan && s[len(s)-twoHan] >= 0xE0 && vocabulary().verbs[s[len(s)-twoHan:]]
}

// namesFile reports whether one of a title's first words is a file's name, such as "store.go".
func namesFile(title string) bool {
	words := 0
	for word := range strings.FieldsSeq(title) {
		words++
		if words > 5 {
			break
		}
		word = strings.TrimRightFunc(word, func(r rune) bool { return r > unicode.MaxASCII || !unicode.IsLetter(r) })
		if dot := strings.LastIndexByte(word, '.'); dot > 1 && len(word)-dot <= len(".svelte") && strings.IndexFunc(word[dot+1:], isNoLetter) < 0 {
			return true
		}
	}
	return false
}
