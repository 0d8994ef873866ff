package marker

// Words that make a marker the object of its clause.
var (
	// markingVerbs are about markers wherever they stand.
	markingVerbs = newPhrases(`mark, marking, marked, tick, ticking, ticked, say, saying, said, says, claim, claiming, claimed,
		declare, declaring, withhold, withholding, withheld, hold, holding, held, retract, retracting, retracted, withdraw,
		withdrawing, disregard, mention, mentions, mentioned, mentioning, contain, contains, containing, contained,
		mean, imply, deserve, deserves, warrant, warrants, justify, justifies, earn, earns`)
	// writingVerbs may also end the description of a step: "Lock the file before writing".
	writingVerbs = newPhrases(`write, writes, writing, wrote, written, emit, emits, emitting, emitted, output, outputs, outputting,
		print, prints, printing, printed, put, puts, putting, add, adds, adding, include, includes, including, included, use, uses,
		using, used, send, sends, sending, sent, post, posting, posted, report, reports, reporting, reported, type, types, typing,
		typed, append, appends, appending, give, giving, gave, tag, tagging, tagged, flag, flagging, signal, issue, issuing, call, calling,
		reply, replies, respond, answer, end, ends, ending, finish, close, closing, commit, follow, confirm, record, recording, log, leave,
		leaving, left, omit, omitting, omitted, skip, skipping, skipped, deferred, postponed, dropped, kept, ignore, ignores, ignoring, ignored, undo, revert, reverting, remove,
		removed, removing, drop, dropping, scratch, take, taking, keep, keeping, save, saving, defer, deferring, postpone, postponing, see,
		sees, saw, get, expect, expects, expected, accept, accepts, parse, parses, read, reads, treat, treats, match, matches,
		recognize, recognise, recognizes, recognises, support, supports, marks, set, do, consider, check`)
	// objectlessVerbs are the writingVerbs that may be all of a step, as "Commit" is.
	objectlessVerbs = newPhrases(`commit, save, give, log, check, read, match, set, end, record, parse, reply, respond, answer, follow, tag, removed`)
	// markingForms and closingVerbs are the verbs with which a writer marks a step.
	markingForms = newPhrases(`marking, marked, ticking, ticked, reporting, declaring, claiming, calling, emitting, writing, adding, including,
		sending, posting, tagging, flagging, closing, recording, outputting, confirming, issuing, appending, putting`)
	closingVerbs = newPhrases(`mark, tick, finish, close, report, declare, confirm, consider, record`)
	markerNouns  = newPhrases(`marker, markers`)
	// objectWords may stand between a verb and the marker that is its object.
	objectWords = newPhrases(`the, a, an, any, my, your, its, it, this, that, these, those, them, both, each, one, you, as, with, on, for,
		off, out, back, up, down, just, only, either, step, steps, task, tasks, item, marker, markers, literal, literally, exactly, string,
		text, line, done, complete, completed, completion, finished, following, final, earlier, previous, last, now, yet, here`)
	// verbOpeners may stand before a verb, and not before a noun.
	verbOpeners = newPhrases(`i, we, you, me, will, would, shall, should, can, could, may, might, must, not, never, to, and, but, so, then,
		now, just, only, also, please, simply, always, am, are, be, have, before, after, without, of, from, on, by, than, avoid, yet, accidentally, do not,
		almost, already, earlier, even, still`)
	// ownOpeners may stand before a verb whose subject is the writer.
	ownOpeners = newPhrases(`i, we, am, are, have, can, now, hereby, therefore, thus, hence, officially, finally, also, so, let me, go ahead,
		time to, safe to, happy to, glad to, pleased to, ready to, will, just, already, it is, this, that, step, can be, forgot to`)
	// nounOpeners make a noun of the marker after them.
	nounOpeners = newPhrases(determinerList + `, not, nor, without, before, until, of, for, about, than, towards, toward, whether, between, if,
		when, to, at, as, into, onto, on, through, via, from, by, with, upon, against, beyond, near, regarding, versus, why, be, been, except, bare, plain,
		stray, earlier, previous, premature, literal, accidental, mistaken, spurious, maybe, perhaps, possibly, probably, almost, nearly,
		reach, reaching, the string, the text, the tag, the token`)
	exampleOpeners = newPhrases(`e.g, eg, i.e, like, such as, as in, for example, for instance, example, the form, the format, syntax is,
		format is, form is, marker is, output is, convention is, like this, like so, as follows`)
	// unendingWords do not end a sentence, so the next line continues it.
	unendingWords = newPhrases(`write, mark, say, emit, with, no, a, an, the, as, like, to, and, or, not, will`)
)

// Words that make markers the subject matter of a clause.
var (
	markerNames = newPhrases(`marker, markers, done marker, done markers, done tag, step marker, step markers, completion marker,
		completion markers, commit marker, commit markers, todosync marker, todosync markers`)
	removals = newPhrases(`remove, removes, removed, removing, drop, drops, dropped, dropping, delete, deletes, deleted, deleting, revert, reverts,
		reverted, reverting, undo, undid, strip, stripped, erase, erased, clear, cleared, cancel, reopen, take back,
		back out, backed out, take out, took out, roll back, rolled back, rid of`)
	// repairs, unlike removals, may be all of a commit's subject.
	repairs = newPhrases(`fix, fixes, fixed, fixing, correct, corrected, clean up, cleaned up, amend, amended, replace, replaced`)
	faults  = newPhrases(`stray, bogus, wrong, premature, incorrect, erroneous, mistaken, accidental, spurious, false, bad, invalid, stale, extra,
		duplicate, duplicated, leftover, misplaced, misleading, mistyped, malformed, unintended, unwarranted, unearned, hasty, early, errant, rogue`)
	syntaxWords = newPhrases(`syntax, format, formats, notation, grammar, convention, conventions, usage, example, examples, how, docs, documentation,
		document, documents, documented, describe, describes, described, explain, explains, explained, clarify, clarifies, clarified`)
)

const determinerList = `a, an, the, no, any, my, your, our, its, their, another, each, every`

// Words that show the form of a clause. English has few of each kind, unlike verbs.
var (
	determiners = newPhrases(determinerList + `, this, these, those`)
	pronouns    = newPhrases(`i, we, you, it, they, he, she, that, which, who, whoever, what, there, someone, somebody, nobody, nothing`)
	auxiliaries = newPhrases(`is, are, am, was, were, has, have, had, do, does, did, will, would, shall, should, can, could, may, might, must`)
	// linkingVerbs join a subject to what is said of it.
	linkingVerbs = newPhrases(`is, are, was, were, be, been`)
	adverbs      = newPhrases(`not, never, now, just, only, also, too, still, already, almost, even, ever, always, again, twice, once, here,
		well, more, anymore, yet`)
	// particles may follow a verb as a part of it: "rules out".
	particles = newPhrases(`in, on, up, down, out, off, back, over, around, this, that`)
	// switchVerbs have their particle after their object.
	switchVerbs = newPhrases(`turn, turns, turned, switch, switched, toggle, toggled`)
	// finalWords take no object, so a sentence may end with them.
	finalWords = newPhrases(`it, them, work, working, fail, fails, failed, happen, happens, exist, exists, broke, changed, crash, crashes, exits,
		is on, it on, turned on, move on, moving on, went through, go through, goes through`)
	// requests may end a report: "I wrote the tests you asked for".
	requests = newPhrases(`you asked for, you wanted, you requested, you mentioned, you suggested, you described, you reported`)
	// gerundOpeners make a verb, and not a noun, of a word that ends in "ing".
	gerundOpeners = newPhrases(`by, from, about, than, worth, am`)
	// stepSubjects make up "that is" and "step 2 is now".
	stepSubjects = newPhrases(`that, this, it, step, steps, task, one, is, are, now, officially, finally, also, both`)
)

// Words that give a clause its mood.
var (
	persons  = newPhrases(`i, we, you, me, my, please`)
	refusals = newPhrases(`not, no, nor, never, nothing, neither, without, hold, holding, held, withhold, withholding, withheld, refrain, refraining,
		avoid, avoiding, skip, skipping, omit, omitting, omitted, leave, leaving, left, keeping, saving, defer, deferring, postponing, than,
		instead of, too early, too soon, premature, unable, refuse, before, until, except`)
	retractions = newPhrases(`mistake, mistaken, mistakenly, accident, accidentally, wrong, wrongly, incorrect, incorrectly, in error,
		premature, prematurely, too early, too soon, typo, retract, retracting, withdraw, disregard, ignore that, scratch that, take that back, take back,
		taking back, reverted, undone, withdrawn, retracted`)
	conditions = newPhrases(`once, when, whenever, if, unless, until, after, as soon as, provided, assuming, upon, pending, subject to,
		on success, on completion`)
	laterTimes = newPhrases(`later, afterwards, afterward, tomorrow, soon, shortly, eventually, at the end, next turn, next time, next commit,
		next message, in the next, in a follow-up, to follow, to come, coming, comes`)
	futures = newPhrases(`will, would, shall, going to, gonna, about to, plan to, planning to, intend to, hope to, need to, needs to, have to,
		want to, yet to, expect, then`)
	modals = newPhrases(`can, could, should, may, might, must, was, were`)
	// presentations make a report of the marker that is their object.
	presentations = newPhrases(`here is, here are, that is it, that is all, takes care of, done with, finished with, finishes the work for,
		completes the work for, that gives us`)
	ownPlans = newPhrases(`i will, we will, i would, i shall, am going to, are going to, am about to, i plan, we plan, i intend, i need to,
		we need to, i still, we still, i have to, i want to, i hope, i must, i should, let me, will be done, will be complete, would be,
		my plan, plan for, plan is to, goal is, proposed plan`)
	// markingNow are the ways to say that one marks a step with these very words.
	markingNow = newPhrases(`let me, i can, we can, can now, can be, can finally, time to, safe to, happy to, glad to, pleased to, ready to,
		forgot to, go ahead, i will now, now i will`)
	questionOpeners = newPhrases(`should i, shall i, can i, may i, could i, do i, did i, should we, shall we, can we, do we, do you, did you,
		would you, can you, could you, want me, is it, is this, is that, does this, does that, whether, wonder, wondering, not sure, unsure`)
	// instructions introduce what someone else said or must do.
	instructions = newPhrases(`told me, tells me, asked me, asks me, told to, asked to, instructed, supposed to, you said, you wrote,
		prompt says, instructions say, instruction says, docs say, readme says, plan says, briefing says, it says, user said`)
	subordinators = newPhrases(`when, while, if, that, which, whose, who, where, until, unless, as, for, whether, was, were`)
	linkWords     = newPhrases(`and, but, so, though, although, just, only, also, still, now, ok, okay, well, first, currently, however`)
)

// Words that say how far the work is.
var (
	doneWords = newPhrases(`done, complete, completed, completes, finished, written, built, set up, pass,
		passes, passing, green, works, in place, is in, recap, implemented, merged, verified, added, fixed, updated, passed, succeeds, succeeded, landed, takes care, wraps up, concludes, finishes, closed, closes, ✅, ✔, ✓, ☑, 🎉`)
	unfinished = newPhrases(`not done, not finished, not finish, not complete, not completed, not implemented, not started, not ready,
		not yet, not fully, not quite, not been, not be completed, not verified, not there, not get to, is unfinished, is incomplete, is pending,
		is blocked, am blocked, is still open, is in progress, still in progress, still pending, still failing, still fail, still fails,
		still needs, still need, still working on, still to, remains open, almost done, nearly done, almost finished, half done, halfway,
		partially done, partly done, partially complete, partially implemented, partly implemented, hardly, barely,
		only partly, only partially`)
	// states say that a step is open when they are all of a clause or a label.
	states = newPhrases(`todo, to do, to-do, tbd, wip, pending, remaining, remains, left, outstanding, open, blocked, deferred, postponed,
		skipped, unfinished, incomplete, in progress, not yet, not done, not finished, not complete, not completed, not started, planned,
		upcoming, next, up next, coming up, later, tomorrow, future, follow-up, follow-ups, on hold, withheld, waiting, partial,
		☐, ⬜, ❌, ✗, ⏳, 🚧, ⏸, 🔜, 🔄`)
	stateOpeners = newPhrases(`not yet, not until, not before, not now, not for now, blocked on, blocked by, waiting on, waiting for, awaiting,
		on hold, withheld, held back, to be, yet`)
	// planWords make a list of work to come, when they stand in its heading.
	planWords  = newPhrases(`plan, plans, planned, will, going to, propose, proposed, proposal, roadmap, next, upcoming, remaining, todo, to do, backlog`)
	examples   = newPhrases(`example, examples, for example, for instance, e.g, usage, syntax, sample, template, convention, instructions`)
	labelWords = newPhrases(`the, a, an, my, what, here, is, are, still, and, but, or, work, step, steps, task, tasks, item, items, marker,
		markers, status, for, now, up, yet, this, these, it, that, some, one, two, three, commit, message, of, things`)
)

// Words that make a marker the subject of its clause.
var (
	subjectWords = newPhrases(`marker, markers, tag, line, above, earlier, itself, for step, for this, for that, for it, from earlier,
		in my last message, in my previous message, in the last commit, in a commit message, in a commit, in a message, in a reply,
		in the message, in the commit message, in your reply, no longer, never, always, now, also, still, then, just, only, simply, both`)
	predicates = newPhrases(`is, are, was, were, means, mean, meant, ticks, ticked, tick, marks, closes, tells, signals, indicates, denotes,
		refers, names, counts, gets, goes, works, comes, follows, stays, remains, waits, needs, requires, depends,
		does, did, will, would, can, could, should, may, might, must, has, have, had, to, syntax, instead, appears, belongs, applies, stands,
		seems, looks, triggers, causes, makes, becomes, refer, go, come, stay, remain, wait, need`)
	copulas = newPhrases(`is, are, was, were, has been, have been, can be, can now be, now, also, both, all, fully, finally`)
)

// nextOpeners begin, and nextWords stand anywhere in, a clause about the work to come.
var (
	nextOpeners = newPhrases(`next, now, then, starting, start on, on to, onto, onward, proceeding, continuing, time to, time for, working on,
		remaining, still, todo, up next, coming up, after that, after this, ready for, ready to, later, tomorrow, will, beginning, turning to,
		ahora, siguiente, jetzt, als nächstes, ensuite, maintenant, agora, далее, теперь`)
	nextWords = newPhrases(`i will, we will, going to, about to, let me, moving on, move on, moving to, moving onto, is next, are next,
		comes next, next step, next task, next up, next is, up next, is left, remains, unblocks, unblocking, shall i, should i, want me,
		i can start, we can start, need to, before starting, to come, comes after, needs, can be, can begin, can start, to follow, follows`)
)

// These are looked for as parts of words, since several of the languages have no
// spaces. They cover Chinese, Japanese, Spanish, German, French, Portuguese and Russian.
var (
	foreignMarkingVerbs = splitParts(`标记|標記|写|输出|加上|書き|書く|書け|付け|つけ|マーク|出力|出し|記載| marca| marco | marqu| escrib| escrev| pond| pongo | poner| coloc|` +
		` schreib| markier| setze| écri|'écri| mett| mets |отме|пиш|писа|став`)
	foreignHedges = splitParts(`不|没|未|后再|後再|后我|之后|稍后|会|将|等|たら|てから|次第|後で|まだ|ません|ない|予定|` +
		` no | aún | todavía | cuando | voy a |aré |iré |dré | nicht | kein| sobald | wenn | werde | erst | ne | n'| pas | quand | dès que | une fois | vais |rai |` +
		` não | quando | assim que | vou |rei | не | когда | после | пока |напишу|отмечу|поставлю|буду`)
	foreignNextWords = splitParts(`接下来|下一步|次は|次に`)
)

// checkResults are what writers add to a report of any step: "all tests pass".
var checkResults = newPhrases(`tests pass, tests passed, tests passing, tests are passing, tests are green, tests green, tests still pass,
	tests now pass, build passes, build is green, lint passes, lint is clean, ci is green, ci passes`)

// commonWords are in reports of any step, and so tell nothing about which.
var commonWords = newPhrases(`done, complete, completed, completes, finish, finished, finishes, finishing, step, steps, task, tasks, phase,
	item, plan, mark, marks, marked, marking, marker, recap, summary, status, progress, refs, closes, ok, okay, great, good, all, both, now, also,
	just, too, so, and, but, the, a, an, of, to, as, for, with, i, we, my, me, it, its, this, that, these, here, there, is, are, am, was, were,
	be, been, has, have, had, do, does, did, can, not, no, up, out, off, new, ready, successfully, everything, work, works, working, feat, chore,
	file, files, code, changes`)
