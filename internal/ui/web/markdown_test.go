package web

import (
	"encoding/xml"
	"html"
	"regexp"
	"strings"
	"testing"
)

var markdownCases = []struct{ text, inline, block string }{
	{"plain < & >", "plain &lt; &amp; &gt;", ""},
	{"**a** _b_ `<c>` ~~d~~", "<strong>a</strong> <em>b</em> <code>&lt;c&gt;</code> <del>d</del>", ""},
	{"# a *b*", "# a <em>b</em>", "<h1>a <em>b</em></h1>"},
	{"1. *a*", "1. <em>a</em>", "<ol><li><em>a</em></li></ol>"},
	{"<script>alert(1)</script>", "&lt;script&gt;alert(1)&lt;/script&gt;", ""},
	{"Vec<T> <!-- a -->", "Vec&lt;T&gt; &lt;!-- a --&gt;", ""},
	{"&lt;b&gt;", "&lt;b&gt;", ""},
	{"[a](https://example.com/?b&c)", `<a href="https://example.com/?b&amp;c">a</a>`, ""},
	{`[a](https://example.com '" onclick="b')`, `<a href="https://example.com" title="&quot; onclick=&quot;b">a</a>`, ""},
	{"https://example.com", "https://example.com", `<p><a href="https://example.com">https://example.com</a></p>`},
	{"[a](javascript:alert(1)) [b](JaVa&#115;cript:c) [c](data:text/html,d)", "a b c", ""},
	{"[a](//example.com) [b](../events) [c](#d) [d](http:e) [e](file:///f)", "a b c d e", ""},
	{"<javascript:alert(1)>", "javascript:alert(1)", ""},
	{"![a *b*](https://example.com/c.png)", "a <em>b</em>", ""},
	{"[![a](https://example.com/b.png)](https://example.com)", `<a href="https://example.com">a</a>`, ""},
	{"```\"><b\n<c>\n```", "", `<pre><code class="language-&quot;&gt;&lt;b">&lt;c&gt;</code></pre>`},
	{"- [x] a", "", `<ul><li><input checked="" disabled="" type="checkbox"> a</li></ul>`},
	{"|a|\n|-|\n|b|", "", "<table><thead><tr><th>a</th></tr></thead><tbody><tr><td>b</td></tr></tbody></table>"},
	// The page's policy refuses a style attribute.
	{"|a|\n|-:|", "", `<table><thead><tr><th align="right">a</th></tr></thead></table>`},
}

func TestMarkdown(t *testing.T) {
	m := newMarkdown()
	for _, test := range markdownCases {
		if got := m.inline(test.text); test.inline != "" && got != test.inline {
			t.Errorf("inline %q:\n got %s\nwant %s", test.text, got, test.inline)
		}
		if test.block == "" {
			test.block = "<p>" + test.inline + "</p>"
		}
		if got := strings.ReplaceAll(m.block(test.text), "\n", ""); got != test.block {
			t.Errorf("block %q:\n got %s\nwant %s", test.text, got, test.block)
		}
	}
}

// harmlessTag is every tag that may reach the page.
var harmlessTag = regexp.MustCompile(`</?(p|h[1-6]|em|strong|del|code|pre|ul|ol|li|blockquote|table|thead|tbody|tr|th|td|a|br|hr)>` +
	`|<a href="(?i:https?)://[^"<>]*"( title="[^"<>]*")?>|<code class="language-[^"<>]*">|<ol start="\d+">` +
	`|<t[hd] align="(left|center|right)">|<input (checked="" )?disabled="" type="checkbox">`)

func FuzzMarkdown(f *testing.F) {
	for _, test := range markdownCases {
		f.Add(test.text)
	}
	m := newMarkdown()
	f.Fuzz(func(t *testing.T, text string) {
		for _, rendered := range []string{m.inline(text), m.block(text)} {
			if strings.ContainsAny(harmlessTag.ReplaceAllString(rendered, ""), "<>") {
				t.Errorf("%q gives %q", text, rendered)
			}
		}
	})
}

// pathological holds texts of just under maxMarkdown that are hard on a parser or a browser.
func pathological() map[string]string {
	fill := func(piece string) string { return strings.Repeat(piece, (maxMarkdown-10)/len(piece)) }
	half := func(piece string) string { return strings.Repeat(piece, (maxMarkdown/2-10)/len(piece)) }
	return map[string]string{
		"nested quotes":   fill(">") + "a",
		"nested lists":    fill("- ") + "a",
		"nested emphasis": half("*") + "a" + half("*"),
		"nested links":    half("[") + "a" + half("]"),
		"nested images":   half("![[") + "a" + half("](b)"),
		"open links":      fill("[a]("),
		"open angles":     fill("[a](<"),
		"mixed emphasis":  fill("*a_ "),
		"backticks":       fill("`a``"),
		"addresses":       fill("a@b."),
		"a sparse table":  strings.Repeat("|a", 2000) + "\n" + strings.Repeat("|-", 2000) + "\n" + strings.Repeat("b\n", 2000),
		"a quoted one":    "> " + strings.Repeat("|a", 2000) + "\n> " + strings.Repeat("|:-", 2000) + "\n" + strings.Repeat("> b\n", 2000),
		"too long":        strings.Repeat("*a* ", maxMarkdown),
	}
}

func TestPathologicalMarkdownStaysSmallAndShallow(t *testing.T) {
	m := newMarkdown()
	for name, text := range pathological() {
		for _, rendered := range []string{m.inline(text), m.block(text)} {
			if len(rendered) == 0 || len(rendered) > 12*len(text) || depthOf(rendered) > 100 {
				t.Errorf("%s: %d bytes give %d, nested %d deep", name, len(text), len(rendered), depthOf(rendered))
			}
		}
	}
	if long := pathological()["too long"] + "<b>"; m.block(long) != "<pre>"+html.EscapeString(long)+"</pre>" {
		t.Error("a long text is not shown as it was written")
	}
}

func depthOf(rendered string) (deepest int) {
	decoder, depth := xml.NewDecoder(strings.NewReader(rendered)), 0
	for token, err := decoder.RawToken(); err == nil; token, err = decoder.RawToken() {
		switch token.(type) {
		case xml.StartElement:
			depth++
		case xml.EndElement:
			depth--
		}
		deepest = max(deepest, depth)
	}
	return deepest
}

func BenchmarkPathologicalMarkdown(b *testing.B) {
	m := newMarkdown()
	for name, text := range pathological() {
		b.Run(name, func(b *testing.B) {
			for b.Loop() {
				m.block(text)
			}
		})
	}
}
