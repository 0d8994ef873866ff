package pitodos

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/adrg/frontmatter"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v3"

	"github.com/todosync/todosync/internal/reconcile"
	"github.com/todosync/todosync/internal/text"
)

// decodeResaved also reads a todo that an editor has saved in a form that
// pi-todos takes for an untitled one: with a byte order mark or blank lines
// first, in another encoding, or with a YAML header. Taking such a todo for
// missing would create a duplicate.
func decodeResaved(id, content string) (t todo, resaved, ok bool) {
	t, ok = decode(id, content)
	// A note appended in another encoding must not garble the text above it, which names the item.
	if ok && text.BeginsAsUTF8(content) {
		return t, false, true
	}
	file, err := text.Decode([]byte(content))
	if err != nil || ok && file.Text == content {
		return t, false, ok
	}
	content = strings.TrimLeftFunc(file.Text, text.IsSpace)
	if strings.HasPrefix(content, "---") {
		t, ok = decodeYAML(id, content)
	} else {
		t, ok = decode(id, content)
	}
	return t, ok, ok
}

// maxYAMLHeader bounds the parser, which needs a hundred times its input in memory.
const maxYAMLHeader = 64 << 10

func decodeYAML(id, content string) (todo, bool) {
	var header yaml.Node
	format := frontmatter.NewFormat("---", "---", func(data []byte, into any) error {
		if len(data) > maxYAMLHeader {
			return errNoHeader
		}
		return yaml.Unmarshal(data, into)
	})
	body, err := frontmatter.MustParse(strings.NewReader(content), &header, format)
	if err != nil || len(header.Content) == 0 || header.Content[0].Kind != yaml.MappingNode || hasAlias(&header) {
		return todo{}, false
	}
	t := todo{id: id, status: reconcile.StatusOpen, body: string(body)}
	for pairs := header.Content[0].Content; len(pairs) >= 2; pairs = pairs[2:] {
		var value any = pairs[1].Value
		if pairs[1].Tag != "!!timestamp" && pairs[1].Decode(&value) != nil {
			return todo{}, false
		}
		encoded, err := json.Marshal(value)
		if err != nil {
			return todo{}, false
		}
		t.set(pairs[0].Value, gjson.ParseBytes(encoded))
	}
	return t, true
}

// hasAlias reports whether decoding could multiply a node's size.
func hasAlias(node *yaml.Node) bool {
	return node.Kind == yaml.AliasNode || slices.ContainsFunc(node.Content, hasAlias)
}
