package transcript

import (
	"bytes"
	"io"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/todosync/todosync/internal/text"
)

// headSize is how much of a transcript shows how it was saved.
const headSize = 4096

// Sniff reports whether the first bytes of a file look like JSON or JSON Lines, rather than
// like a plan or prose. It allows one other line first, such as an agent's banner or the end
// of a cut entry. If such a file were read as prose, every marker in it would count.
func Sniff(head []byte) bool {
	decoded := decodeHead(head)
	first, rest, _ := strings.Cut(decoded, "\n")
	second, _, _ := strings.Cut(rest, "\n")
	isEntry := strings.HasPrefix(second, `{"`) && (strings.Contains(second, `"type":`) || strings.Contains(second, `"sessionId":`))
	isExport := strings.HasPrefix(strings.Join(strings.Fields(rest), ""), `{"info":{`)
	opensFence := strings.HasPrefix(first, "```") || strings.HasPrefix(first, "~~~")
	return startsAsJSON(decoded) || (isEntry || isExport) && !opensFence && !hasListItem(decoded)
}

// hasListItem is true if a line begins as an item of a Markdown list does. No
// line of JSON begins so.
func hasListItem(text string) bool {
	for line := range strings.Lines(text) {
		bullet, _, _ := strings.Cut(strings.TrimSpace(line), " ")
		number := strings.TrimRight(bullet, ".)")
		isNumbered := number != bullet && number != "" && strings.Trim(number, "0123456789") == ""
		if bullet == "-" || bullet == "*" || bullet == "+" || isNumbered {
			return true
		}
	}
	return false
}

func startsAsJSON(head string) bool {
	rest, inArray := strings.CutPrefix(head, "[")
	rest, inObject := strings.CutPrefix(strings.TrimSpace(rest), "{")
	rest = strings.TrimSpace(rest)
	if !inObject {
		return inArray && rest == "]"
	}
	return rest == "" || rest[0] == '"' || rest[0] == '}'
}

// decodeHead returns the first bytes as text, from the first that is not blank.
func decodeHead(head []byte) string {
	decoded, _ := io.ReadAll(text.NewReader(bytes.NewReader(head)))
	return strings.TrimLeft(string(decoded), text.BOM+" \t\r\n")
}

// isDocument is true for JSON that is not one entry a line: an export, or
// entries that were indented, put in an array or ended with lone CRs.
func isDocument(head string) bool {
	first, _, _ := strings.Cut(head, "\n")
	first = strings.TrimSpace(first)
	return startsAsJSON(head) && (first == "{" || first[0] == '[' || strings.Contains(first, "\r") ||
		gjson.Get(first, "messages").IsArray())
}
