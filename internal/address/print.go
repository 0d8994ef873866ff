package address

import (
	"slices"
	"strconv"
	"strings"
)

// Address returns how to name a box: a step by its label if every step has a
// unique one, else by its position; a sub-step by its label if that is unique,
// else as PARENT.k.
func (b *Book) Address(number int) string { return b.addresses[number-1] }

// Position returns a step's position, as "3", or as "@3" if "3" is also a label.
func (b *Book) Position(number int) string {
	plain := strconv.Itoa(number)
	if len(b.stepLabels)+len(b.substepLabels)+len(b.sectionLabels) == 0 || b.boxes[number-1].IsExample || b.meansOnly(plain, number) {
		return plain
	}
	return "@" + plain
}

// Lead returns the address with which a list shows a box. It is a step's position
// unless the plan's labels read better.
func (b *Book) Lead(number int) string {
	if number > b.steps || b.labelsLead {
		return b.Address(number)
	}
	return b.Position(number)
}

// Title puts an address before a text, unless the text begins with it.
func Title(address, boxText string) string {
	if strings.Trim(address, "@"+digits) == "" {
		return address + ". " + strings.TrimPrefix(boxText, address+". ")
	}
	if word, _, _ := strings.Cut(boxText, " "); word == address || word == address+"." {
		return boxText
	}
	return address + " " + boxText
}

func (b *Book) chooseAddresses() {
	b.addresses = make([]string, len(b.boxes))
	allLabelled := true
	for n := 1; n <= b.steps && allLabelled; n++ {
		b.addresses[n-1] = b.byLabel(n)
		allLabelled = b.addresses[n-1] != "" || b.boxes[n-1].IsExample
	}
	for n := 1; n <= b.steps; n++ {
		if !allLabelled || b.boxes[n-1].IsExample {
			b.addresses[n-1] = b.Position(n)
		} else if !b.labelsLead {
			b.labelsLead = b.Position(n)[0] == '@'
		}
	}
	for n := b.steps + 1; n <= len(b.boxes); n++ {
		if b.addresses[n-1] = b.byLabel(n); b.addresses[n-1] != "" {
			continue
		}
		b.addresses[n-1] = b.Address(b.Parent(n)) + "." + b.ordinal(n)
		if strings.Contains(b.addresses[n-1], "..") || !b.meansOnly(b.addresses[n-1], n) {
			b.addresses[n-1] = "@" + b.path(n)
		}
	}
}

// byLabel returns a box's label as an address, or "" if the label cannot name it.
func (b *Book) byLabel(number int) string {
	label := b.boxes[number-1].Label
	switch {
	case label == "" || len(b.labelled(label)) > 1 || !fitsMarker(label):
		return ""
	case b.meansOnly(label, number) && !IsTodoID(label):
		return label
	case b.meansOnly(label+".", number):
		return label + "."
	}
	return ""
}

// fitsMarker is false for the labels that a marker reads otherwise: "TASK001" as
// a word and a number, and "N1" as a placeholder.
func fitsMarker(label string) bool {
	word := strings.ToLower(strings.TrimRight(label, digits))
	return word != "n" && !IsStepWord(word) && len(label) <= maxLabel
}

// IsTodoID reports whether a word has the form of a todo's id, which a command tries first.
func IsTodoID(word string) bool {
	id := strings.TrimPrefix(strings.ToLower(word), "todo-")
	return len(id) == 8 && strings.Trim(id, digits+"abcdef") == ""
}

func (b *Book) meansOnly(address string, number int) bool {
	// Some readers take a bare number only for a position, so it may name no other box.
	if position, err := strconv.Atoi(address); err == nil && (position != number || number > b.steps) {
		return false
	}
	found, _ := b.Meanings(address, "")
	return len(found) == 1 && found[0].First == number && found[0].Last == number
}

func (b *Book) ordinal(substep int) string {
	at, _ := slices.BinarySearch(b.children[b.Parent(substep)], substep)
	return strconv.Itoa(at + 1)
}

// path names a box by positions alone, as in "2.1.3".
func (b *Book) path(number int) string {
	if b.Parent(number) == 0 {
		return strconv.Itoa(number)
	}
	return b.path(b.Parent(number)) + "." + b.ordinal(number)
}
