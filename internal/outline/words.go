package outline

import (
	"strings"
	"sync"
)

// roleWords lists the words that name sections: English first, then the languages
// that plans are most often written in. A final "*" stands for any ending.
//
//nolint:misspell // most of the words are not English
var roleWords = [...]string{
	roleFiller: `a an the of to for and or in on by with this we be is it s vs what
		proposed recommended suggested planned required detailed key main core high level full overall final
		technical specific concrete exact new root open known potential critical relevant important expected
		needed list executive statement success automated unit integration end state
		create created modify modified changed edit touch touched add delete deleted
		de del la el los las do da dos das du des le les d l à y e et und der die di van и по
		propuest* propost* proposé* の と 与 和 及 및 内容 詳細 详细 具体 主要 技术 技術 一覧 列表 清单 路径 建议 상세 내용 사항 목록`,
	roleSummary: `summary overview tl dr tldr scope description introduction status details detail
		resumen resumo résumé aperçu riepilogo panoramica zusammenfassung überblick übersicht alcance escopo périmètre
		обзор резюме описание 概要 概述 概览 摘要 总结 總結 まとめ サマリー 范围 スコープ 개요 요약 범위`,
	roleDesign: `design architect* structure rollout deployment roadmap
		diseño arquitect* arquitet* conception architett* architektur entwurf дизайн архитектур* 設計 设计 架构 架構 アーキテクチャ 설계 아키텍처`,
	roleApproach: `approach solution* strategy proposal recommendation* deliverables improvements migration refactor*
		enfoque solución solução abordagem estrategia estratégia stratégie approche approccio soluzione ansatz lösung* aanpak oplossing
		重构 подход решение рішення rozwiązanie çözüm solusi 方針 方案 思路 アプローチ 解決策 解决 対策 접근 방안 해결 방향`,
	roleWork: `implement* change changes edits modifications fix fixes plan work execution updates
		cambios modificaciones ejecución plano alterações mudanças correç* execução changements modifiche piano mise œuvre oeuvre
		umsetzung* änderung* vorgehen* wijzigingen uitvoering zmiany wdrożeni* změny ändringar uygulama değişiklik* perubahan rencana
		реализаци* изменени* план исправлени* реалізаці* зміни
		実装 変更 修正 改修 対応 計画 作業 実施 实现 实施 實作 實現 實施 修改 改动 改動 变更 變更 修复 计划 計劃 計畫 执行 執行 开发 改造 구현 변경 수정 계획 작업 실행`,
	roleFiles: `file files archivos ficheros arquivos fichiers dateien bestanden pliki dosyalar файл* ファイル 文件 檔案 파일`,
	roleSteps: `step steps task tasks todo todos phase phases stage stages milestone* order sequence sequencing breakdown checklist
		workstream* actions subtask*
		paso pasos tarea tareas fase fases etapa etapas orden passo passos tarefa tarefas ordem étape* etape* tâche* ordre passi passaggi attività
		schritt* aufgabe* reihenfolge umsetzungsschritte implementierungsschritte arbeitsschritte stap stappen* taak
		krok kroki kroky etap etapy zadani* steg vaihe* adım* aşama* görev* langkah tahap tugas bước
		шаг шаги этап* задач* фаза фазы порядок крок* етап* завдання خطوة الخطوة خطوات الخطوات مرحله المرحلة שלב שלבים चरण ขั้นตอน*
		手順 ステップ タスク フェーズ 順序 段階 步骤 步驟 任务 任務 阶段 階段 顺序 단계 순서 태스크 절차`,
	roleBackground: `context background goal goals objective* motivation purpose problem problems cause causes symptom* diagnosis analysis
		findings investigation research audit current existing today implemented rationale requirement* prerequisite* constraint* assumption*
		decision* principles rules flow flows workflow behavior behaviour works dependencies contents issues gaps challenges notes note how progress before after
		notas hinweise заметки примечани* 备注 備考
		contexto objetivo* problema* causa* análisis análise actual atual requisitos decisión decisiones decisões flujo fluxo
		contexte objectif* problème* analyse actuel* décision* contesto obiettiv* analisi kontext hintergrund ziel ziele ursache* ausgangslage anforderung* entscheidung*
		doel achtergrond kontekst cel cele bağlam amaç konteks tujuan
		контекст цель цели проблем* причин* анализ текущ* требовани* мета
		背景 目的 目標 目标 原因 根因 問題 问题 課題 現状 现状 現狀 当前 现有 調査 调研 分析 要件 需求 前提 制約 约束 理由 決定 决策 原则 规则 フロー 流程 コンテキスト 仕様
		배경 목표 목적 원인 문제 현재 현황 분석 요구 결정 흐름`,
	roleChecks: `verif* vérif* validation test tests testing criteria acceptance qa checks manual
		prueba* validación validação testes criterios critérios critères prüfung testplan akzeptanz* weryfikacja testy doğrulama pengujian
		проверк* тест* критери* верификаци* перевірк*
		検証 テスト 確認 完了条件 基準 验证 驗證 测试 測試 验收 驗收 标准 검증 테스트 확인 기준`,
	roleAside: `risk* mitigation* option options alternative* considered considerations tradeoff* question* future later deferred followup*
		not non out unchanged rejected limitation* caveats gotchas pitfalls edgecase* why scenario* example* usage reproduc* repro rollback
		reference* benefits advantages pros cons impact outcome* result results estimate* effort appendix
		troubleshooting changelog learnings lessons comparison
		resultado* riesgo* risco* risque* rischi risiken risico* ryzyk* opción opciones opção opções optionen alternativ* pregunta* pergunta* fragen fuera fora hors futur* nicht consideraciones considerações
		риск* вариант* альтернатив* вопрос* ризик* результат*
		リスク 注意 懸念 代替 選択肢 今後 将来 対象外 スコープ外 参考 影響 効果 再現 考慮 风险 風險 备选 选项 后续 後續 未来 不做 非目标 不需要 结果 結果 影响 效果 预期 示例 리스크 위험 주의 대안 향후 참고 영향 고려 제외`,
}

// phrases are read as the one word after them, because their own words would mislead.
var phrases = [...][2]string{
	{"edge case", "edgecase"}, {"follow-up", "followup"}, {"follow up", "followup"}, {"trade-off", "tradeoff"}, {"to-do", "todo"}, {"to do", "todo"},
	{"work items", "tasks"}, {"action items", "tasks"}, {"action plan", "steps"}, {"migration path", "plan"},
	{"build order", "order"}, {"build sequence", "order"}, {"build plan", "plan"}, {"next steps", "rollout"},
	{"definition of done", "criteria"}, {"done when", "criteria"}, {"what to build", "work"}, {"what i'll do", "work"},
	{"bối cảnh", "context"}, {"mục tiêu", "goal"}, {"thay đổi", "changes"}, {"triển khai", "work"}, {"kiểm tra", "tests"}, {"rủi ro", "risks"},
}

func joinPhrases(title string) string {
	for _, phrase := range phrases {
		title = strings.ReplaceAll(title, phrase[0], phrase[1])
	}
	return title
}

type wordRoles struct {
	words, stems map[string]role
	verbs        map[string]bool
}

// vocabulary is built on first use, since most runs read no outline.
var vocabulary = sync.OnceValue(func() wordRoles {
	v := wordRoles{map[string]role{}, map[string]role{}, map[string]bool{}}
	for verb := range strings.FieldsSeq(changeVerbs) {
		v.verbs[verb] = true
	}
	for r, words := range roleWords {
		for word := range strings.FieldsSeq(words) {
			if stem, found := strings.CutSuffix(word, "*"); found {
				v.stems[stem] = role(r)
			} else {
				v.words[word] = role(r)
			}
		}
	}
	return v
})
