package panel

import "github.com/todosync/todosync/internal/view"

// A Page is the panel with nothing cut, of which a window shows a part.
type Page struct {
	rows []placedRow
	opts Options
}

// NewPage lays the sources out, whatever opts.Height is.
func NewPage(sources []*view.Source, opts Options) Page {
	return Page{layOutWhole(arrange(sources, opts)), opts}
}

// Len counts the page's lines.
func (p Page) Len() int { return len(p.rows) }

// Window returns height lines from top on. Its first lines are replaced by the source's
// header and the heading that the rest stand under, so that these stay in view.
func (p Page) Window(top, height int) []string {
	window := p.rows[min(top, len(p.rows)):min(top+height, len(p.rows))]
	rows := rowsOf(window)
	for covered := range min(len(window), MaxContext+1) {
		context := window[covered].context
		if len(context) > covered {
			continue
		}
		if len(context) < covered { // a new heading or source has almost reached the top
			context = window[covered-1].context
		}
		copy(rows[:covered], context)
		break
	}
	return render(rows, p.opts)
}

// MaxContext is how many of a window's lines a header and a heading can cover.
const MaxContext = 2
