package match

import (
	"slices"
	"strings"
)

// A verbFamily holds the verbs that writers exchange at the start of a step
// without meaning other work. Verbs for another stage of the work ("review",
// "deploy") and verbs with a close opposite ("enable", "import") are in none.
type verbFamily uint8

const (
	noFamily verbFamily = iota
	making
	defining
	configuring
	connecting
	changing
	removing
	checking
	running
	showing
	storing
	keeping
	moving
	describing
	exploring
	choosing
	computing
	fetching
	fixing
)

// builds is true for the families that bring a thing about or develop it.
func (f verbFamily) builds() bool { return f >= making && f <= changing }

// familyOf takes a root that [classify] gave.
func familyOf(root string) verbFamily {
	switch root {
	case "add", "wrot", "built", "provid", "includ", "develop", "establish", "generat", "author", "support": //nolint:misspell // These are roots, without their endings.
		return making
	case "defin", "declar", "specify":
		return defining
	case "configur", "set", "setup", "initializ", "initialis":
		return configuring
	case "wir", "integrat", "connect", "hook":
		return connecting
	case "updat", "modifi", "extend", "expand", "enhanc", "improv", "refin", "revis", "rework", "rewrit", "refactor", "adapt", "amend":
		return changing
	case "remov", "dropp", "eliminat", "strip", "prun", "retir":
		return removing
	case "verify", "verifi", "validat", "assert", "prov":
		return checking
	case "run", "ran", "perform", "conduct", "invok":
		return running
	case "show", "display", "render", "surfac":
		return showing
	case "stor", "sav", "persist", "record", "register":
		return storing
	case "keep", "preserv", "retain", "maintain":
		return keeping
	case "mov", "relocat", "migrat":
		return moving
	case "doc", "describ", "explain":
		return describing
	case "investigat", "research", "explor", "analyz", "analys", "evaluat", "assess", "examin":
		return exploring
	case "choos", "pick", "select", "decid", "determin":
		return choosing
	case "comput", "calculat", "deriv":
		return computing
	case "fetch", "get", "retriev", "load", "read":
		return fetching
	case "fix", "resolv", "correct", "address":
		return fixing
	}
	return noFamily
}

// isTag is true for the words of "[P] [US1]" and "Task:", which tools put first.
func isTag(root string) bool {
	return root == "p" || root == "task" || root != "us" && strings.TrimRight(root, digits) == "us"
}

// A clause is a text's words, parted at its opening verb.
type clause struct {
	tags, verb, object []int32
	family             verbFamily
}

func (v *vocabulary) clauseOf(b *bag) clause {
	words := b.inOrder
	at := slices.IndexFunc(words, func(id int32) bool { return !isTag(v.words[id].root) })
	if at < 0 {
		return clause{}
	}
	end := at + 1
	if end < len(words) && v.words[words[end]].root == "up" {
		end++
	}
	return clause{words[:at], words[at:end], words[end:], familyOf(v.words[words[at]].root)}
}

// evidenceOfVerbs finds two texts that do the same to one object in other words.
func (v *vocabulary) evidenceOfVerbs(x, y *bag) evidence {
	from, to := v.clauseOf(x), v.clauseOf(y)
	isKin := from.family == to.family || from.family.builds() && to.family.builds()
	if from.family == noFamily || !isKin || slices.Equal(from.verb, to.verb) {
		return noEvidence
	}
	reworded := v.bagOf(slices.Concat(to.tags, from.verb, to.object))
	l := v.compare(x, &reworded)
	shared := v.sharedSubjects(from.object, y)
	if !l.extended || l.otherActivity || shared == 0 {
		return noEvidence
	}
	isSameObject := shared == v.sharedSubjects(from.object, x) && shared == v.sharedSubjects(to.object, y)
	switch {
	case from.family == to.family && isSameObject:
		return strong
	// "Add the cache" and "Configure the cache" can be two steps of one plan, so
	// verbs of two families take a longer object.
	case from.family == to.family, isSameObject && shared >= 2:
		return weak
	}
	return noEvidence
}

// sharedSubjects counts the distinct subjects among words that b holds.
func (v *vocabulary) sharedSubjects(words []int32, b *bag) (count int) {
	for _, id := range distinct(words) {
		if w := &v.words[id]; isName(w.root, w.role) && b.has(id) {
			count++
		}
	}
	return count
}
