package plan

import (
	"strconv"
	"strings"
	"unicode"

	"github.com/todosync/todosync/internal/outline"
	"github.com/todosync/todosync/internal/text"
)

// maxBlocks bounds the memory for an outline. It is ample for MaxSteps steps with their details.
const maxBlocks = 5 * MaxSteps

// A place says where a block is in the plan.
type place struct {
	line int
	// start is the offset of the block's line, and text that of its text.
	start, text int
	// end is where the line ends, or for an underlined heading its underline.
	end int
	// touchesItem is true for a paragraph that Markdown would read as more of the item above it.
	touchesItem bool
}

// A blockReader lists the blocks of a plan that are not nested in a list item.
type blockReader struct {
	hider
	blocks []outline.Block
	places []place

	lineNumber      int
	inItem          bool
	itemIndent      int
	inParagraph     bool // a line of prose would continue the last block
	mayBeUnderlined bool // a rule would make a heading of the last block
	inTable         bool
}

// readBlocks returns the blocks with their places, or nothing if there are more than maxBlocks.
func readBlocks(doc string) (_ []outline.Block, _ []place, fits bool) {
	r, hiddenUntil := blockReader{hider: hider{doc: doc}}, frontMatter(doc).end
	for l := range lines(doc, 0) {
		r.lineNumber++
		if l.start < hiddenUntil {
			continue
		}
		opening, isFence := parseFence(l)
		r.read(l, isFence)
		if isFence {
			hiddenUntil = r.fenceEnd(opening, l.next)
		} else {
			hiddenUntil = r.commentEnd(l)
		}
		if len(r.blocks) > maxBlocks {
			return nil, nil, false
		}
	}
	return r.blocks, r.places, true
}

func (r *blockReader) read(l line, isFence bool) {
	indent, content := cutIndent(l.text)
	// These three describe the line above. Each case below sets them again for this line.
	inParagraph, mayBeUnderlined, inTable := r.inParagraph, r.mayBeUnderlined, r.inTable
	r.inParagraph, r.mayBeUnderlined, r.inTable = false, false, false
	if content == "" {
		return
	}
	prose := !isFence && isPlainProse(content)
	switch {
	case r.inItem && indent >= r.itemIndent+2:
		r.inParagraph = prose
		return
	case prose && inParagraph && !standsAlone(content, r.inItem):
		r.inParagraph = true
		return
	}
	touchesItem := r.inItem && inParagraph
	r.inItem = false
	title, level := heading(content)
	afterBullet, ordered, hasBullet := cutBullet(content)
	switch {
	case level > 0:
		r.add(l, content, outline.Block{Kind: outline.Heading, Level: level, Text: title})
	case mayBeUnderlined && isRule(content) && (content[0] == '=' || content[0] == '-'):
		last := len(r.blocks) - 1
		r.blocks[last].Kind, r.blocks[last].Level = outline.Heading, 1+strings.IndexByte("=-", content[0])
		r.places[last].end = l.offsetOf("")
	case prose:
		r.add(l, content, outline.Block{Kind: outline.Paragraph, Text: text.Trim(content)})
		r.places[len(r.places)-1].touchesItem = touchesItem && !isBoldLine(content)
		r.inParagraph, r.mayBeUnderlined = !isBoldLine(content), indent == 0
	case content[0] == '|':
		r.inTable = true
		if !inTable {
			r.add(l, content, outline.Block{Kind: outline.Table, Text: text.Trim(content)})
		}
	case hasBullet && !isRule(content):
		r.inItem, r.itemIndent, r.inParagraph = true, indent, !isFence
		item := outline.Block{Kind: outline.Bullet, Text: text.Trim(afterBullet)}
		if ordered {
			item.Kind = outline.Numbered
			item.Number, _ = strconv.Atoi(content[:len(content)-len(afterBullet)-1]) // at most nine digits
		}
		if startsWithBox(trimBlanks(afterBullet)) {
			item.Kind = outline.Box
		}
		if !isFence && item.Text != "" {
			r.add(l, trimBlanks(afterBullet), item)
		}
	}
}

func (r *blockReader) add(l line, from string, b outline.Block) {
	r.blocks = append(r.blocks, b)
	r.places = append(r.places, place{line: r.lineNumber, start: l.start, text: l.offsetOf(from), end: l.offsetOf("")})
}

// isPlainProse reports whether a line that opens no fence can be part of a paragraph.
func isPlainProse(content string) bool {
	_, level := heading(content)
	afterBullet, _, hasBullet := cutBullet(content)
	isItem := hasBullet && (startsBlank(afterBullet) || startsWithBox(afterBullet))
	return level == 0 && !isItem && !isRule(content) && !interruptsParagraph(content)
}

// standsAlone reports whether a line of prose is a block even with no blank line
// above it. Writers leave that line out before a bold title and a lead-in.
func standsAlone(content string, afterItem bool) bool {
	if strings.HasPrefix(content, "**") {
		return true
	}
	content = text.Trim(content)
	return (strings.HasSuffix(content, ":") || strings.HasSuffix(content, "：")) && (!afterItem || !startsLowerCase(content))
}

func startsLowerCase(s string) bool { return strings.IndexFunc(s, unicode.IsLower) == 0 }

// startsWithBox is true for a box and for a near miss such as "[]", but not for a tag such as "[P]".
func startsWithBox(s string) bool {
	b, found := cutItemBox(s)
	_, known := b.state()
	isTagRune := func(r rune) bool { return r != 'x' && (unicode.IsLetter(r) || unicode.IsDigit(r)) }
	return found && (known || !strings.ContainsFunc(b.inside, isTagRune))
}
