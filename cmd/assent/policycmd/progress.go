package policycmd

import (
	"fmt"
	"io"
	"os"
	"time"

	"golang.org/x/term"

	"example.com/assent/engine/tools/proof"
)

const (
	progressInterval = 200 * time.Millisecond
	clearLine        = "\r\x1b[K"
)

// A progressLine shows on one line of a terminal how far some work has come. Quick work shows nothing.
type progressLine struct {
	terminal io.Writer // nil if there is none
	due      time.Time
	shown    bool
}

func newProgressLine(w io.Writer) *progressLine {
	if f, ok := w.(*os.File); !ok || !term.IsTerminal(int(f.Fd())) {
		return &progressLine{}
	}
	return &progressLine{terminal: w, due: time.Now().Add(progressInterval)}
}

func (l *progressLine) show(p proof.Progress) {
	if l.terminal == nil || time.Now().Before(l.due) {
		return
	}
	text := fmt.Sprintf("%d %s", p.Done, p.Unit)
	if p.Total > 0 {
		text = fmt.Sprintf("%d of %d %s", p.Done, p.Total, p.Unit)
	}
	if p.Changes > 0 {
		text += ", " + count(p.Changes, "change") + " found"
	}
	fmt.Fprint(l.terminal, clearLine, text)
	l.due, l.shown = time.Now().Add(progressInterval), true
}

// clear erases the line before the report is printed.
func (l *progressLine) clear() {
	if l.shown {
		fmt.Fprint(l.terminal, clearLine)
	}
}
