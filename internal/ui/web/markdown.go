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

// maxMarkdown, in bytes, bounds the work on one text. A longer one is shown as it was written.
const maxMarkdown = 32 << 10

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
			htmlrenderer.WithExtensions(extension.NewGFMHTMLRenderer()),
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
	if len(s) > maxMarkdown || !strings.ContainsAny(s, "*_`[<~\\&") {
		return html.EscapeString(s)
	}
	return strings.TrimSuffix(strings.TrimPrefix(m.render(m.line, s), "<p>"), "</p>\n")
}

func (m *markdown) block(s string) string {
	switch s = text.Lines(s); {
	case strings.TrimSpace(s) == "":
		return ""
	case len(s) > maxMarkdown:
		return "<pre>" + html.EscapeString(s) + "</pre>"
	}
	return m.render(m.blocks, s)
}

func (m *markdown) render(p parser.Parser, s string) string {
	var out bytes.Buffer
	source := []byte(s)
	if err := m.renderer.Render(&out, source, p.Parse(source)); err != nil {
		return html.EscapeString(s)
	}
	return out.String()
}
