package web

import (
	"bytes"
	"html"
	"io"
	"net/url"
	"slices"
	"strings"

	"github.com/yuin/goldmark/v2/ast"
	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	"github.com/yuin/goldmark/v2/renderer"
	htmlrenderer "github.com/yuin/goldmark/v2/renderer/html"
	"github.com/yuin/goldmark/v2/util"

	"github.com/todosync/todosync/internal/text"
)

// A text beyond either bound is shown as it was written.
const (
	// maxMarkdown, in bytes, bounds the work on one text.
	maxMarkdown = 32 << 10
	// maxNesting spares the browser, which lays out elements by recursion.
	maxNesting = 40
)

// A markdown renders with goldmark, which escapes all text. Its parsers of HTML are left
// out, so a tag is text too. An image is shown by its words, and only a link to the web is one.
type markdown struct {
	blocks, line parser.Parser
	renderer     htmlrenderer.Renderer
}

func newMarkdown() *markdown {
	newParser := func(more ...parser.Option) parser.Parser {
		return parser.New(append(more,
			parser.WithDefaultParsers(false),
			parser.WithBlockParsers(util.Prioritized(parser.NewParagraphParser(), 1000)),
			parser.WithInlineParsers(
				util.Prioritized(parser.NewCodeSpanParser(), 100), util.Prioritized(parser.NewLinkParser(), 200),
				util.Prioritized(parser.NewAutoLinkParser(), 300), util.Prioritized(parser.NewEmphasisParser(), 500),
			),
			parser.WithExtensions(extension.NewStrikethroughParser()),
		)...)
	}
	return &markdown{
		line: newParser(),
		blocks: newParser(
			parser.WithBlockParsers(
				util.Prioritized(parser.NewSetextHeadingParser(), 100), util.Prioritized(parser.NewThematicBreakParser(), 200),
				util.Prioritized(parser.NewListParser(), 300), util.Prioritized(parser.NewListItemParser(), 400),
				util.Prioritized(parser.NewCodeBlockParser(), 500), util.Prioritized(parser.NewATXHeadingParser(), 600),
				util.Prioritized(parser.NewFencedCodeBlockParser(), 700), util.Prioritized(parser.NewBlockquoteParser(), 800),
			),
			parser.WithExtensions(extension.NewTableParser(), extension.NewTaskListItemParser(), extension.NewLinkifyParser()),
		),
		renderer: htmlrenderer.New(
			htmlrenderer.WithExtensions(
				// The page's policy refuses the style attribute, which is the default way to align a cell.
				extension.NewTableHTMLRenderer(extension.WithTableCellAlignMethod(extension.TableCellAlignAttribute)),
				extension.NewStrikethroughHTMLRenderer(), extension.NewTaskListItemHTMLRenderer(),
			),
			htmlrenderer.WithNodeRendererDecorators(map[ast.NodeKind]htmlrenderer.NodeRendererDecorator{
				ast.KindImage: keepWebLinks, ast.KindLink: keepWebLinks, ast.KindAutoLink: keepWebLinks,
			}),
		),
	}
}

// keepWebLinks renders a link to the web, and of any other link or an image, only the words.
func keepWebLinks(next htmlrenderer.NodeRenderer) htmlrenderer.NodeRenderer {
	return htmlrenderer.NodeRendererFunc(func(w io.Writer, source []byte, node ast.Node, entering bool, c renderer.Context) (ast.WalkStatus, error) {
		destination, words := "", ""
		switch n := node.(type) {
		case *ast.Link:
			destination = n.Destination.Value(source)
		case *ast.AutoLink:
			destination, words = n.Destination.Value(source), n.Label.Value(source)
		}
		if u, err := url.Parse(destination); err == nil && slices.Contains([]string{"http", "https"}, u.Scheme) && u.Host != "" {
			return next.Render(w, source, node, entering, c)
		}
		if entering {
			_, _ = io.WriteString(w, html.EscapeString(words)) // it is a buffer
		}
		return ast.WalkContinue, nil
	})
}

// inline renders one line, in which a leading "#" or "1." is text.
func (m *markdown) inline(s string) string {
	if strings.ContainsAny(s, "*_`[<~\\&") {
		if rendered, ok := m.render(m.line, s); ok {
			return strings.TrimSuffix(strings.TrimPrefix(rendered, "<p>"), "</p>\n")
		}
	}
	return html.EscapeString(s)
}

func (m *markdown) block(s string) string {
	s = text.Lines(s)
	if strings.TrimSpace(s) == "" {
		return ""
	}
	if rendered, ok := m.render(m.blocks, s); ok {
		return rendered
	}
	return "<pre>" + html.EscapeString(s) + "</pre>"
}

func (m *markdown) render(p parser.Parser, s string) (rendered string, ok bool) {
	if len(s) > maxMarkdown || mayHaveSparseTable(s) {
		return "", false
	}
	var out bytes.Buffer
	source := []byte(s)
	document := p.Parse(source)
	if isDeeperThan(document, maxNesting) || m.renderer.Render(&out, source, document) != nil {
		return "", false
	}
	return out.String(), true
}

// mayHaveSparseTable reports whether s could have more cells than bytes. Short
// rows are filled up, so a few kilobytes of table could make millions of cells.
func mayHaveSparseTable(s string) bool {
	columns, cells := 0, 0
	for line := range strings.Lines(s) {
		switch rest := strings.Trim(line, "> \t\n"); {
		case strings.TrimSpace(line) == "":
			columns = 0
		case strings.Trim(rest, "|-: \t") == "":
			columns = max(columns, strings.Count(rest, "|"))
		}
		cells += columns
	}
	return cells > len(s)
}

func isDeeperThan(node ast.Node, levels int) bool {
	for child := node.FirstChild(); child != nil; child = child.NextSibling() {
		if levels == 0 || isDeeperThan(child, levels-1) {
			return true
		}
	}
	return false
}
