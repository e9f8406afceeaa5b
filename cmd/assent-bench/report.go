package main

import (
	"bytes"
	"fmt"
	"html"
	"slices"
	"strconv"
	"strings"
	"time"
)

// table is a heading and rows, printed as Markdown.
type table [][]string

func (t table) print() {
	widths := make([]int, len(t[0]))
	for _, row := range t {
		for i, cell := range row {
			widths[i] = max(widths[i], len(cell))
		}
	}
	for n, row := range t {
		for i, cell := range row {
			fmt.Printf("| %-*s ", widths[i], cell)
		}
		if fmt.Println("|"); n == 0 {
			for _, width := range widths {
				fmt.Print("|" + strings.Repeat("-", width+2))
			}
			fmt.Println("|")
		}
	}
	fmt.Println()
}

func ms(d time.Duration) float64 { return d.Seconds() * 1000 }

// figure writes a number with at least two digits that count, and with commas.
func figure(x float64) string {
	switch {
	case x < 10:
		return fmt.Sprintf("%.2f", x)
	case x < 100:
		return fmt.Sprintf("%.1f", x)
	}
	digits := fmt.Sprintf("%.0f", x)
	for i := len(digits) - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	return digits
}

// target is what a ratio should be. The zero target asks for nothing.
type target struct {
	text string
	met  func(ratio float64) bool
}

func atLeast(bound float64) target {
	return target{fmt.Sprint("at least ", bound), func(ratio float64) bool { return ratio >= bound }}
}

func atMost(bound float64) target {
	return target{fmt.Sprint("at most ", bound), func(ratio float64) bool { return ratio <= bound }}
}

// compare adds a row to the summary. A peer that was left out has the figure zero.
func (b *bench) compare(measure string, own float64, peer string, theirs float64, want target) {
	row := []string{measure, figure(own), peer + ": not run", "", want.text, ""}
	if theirs > 0 {
		row[2], row[3] = peer+": "+figure(theirs), figure(own/theirs)
		if want.met != nil {
			row[5] = map[bool]string{true: "yes", false: "NO"}[want.met(own/theirs)]
		}
	}
	b.summary = append(b.summary, row)
}

func printTrials(trials []*trial) {
	t := table{{"Load", "Connections", "Requests a second", "Slowest to fastest round", "p50, ms", "p99, ms", "Server CPU a request, ms"}}
	for _, trial := range trials {
		var rates []float64
		for _, r := range trial.results {
			rates = append(rates, r.rate)
		}
		r, cpu := trial.result(), ""
		if r.cpu > 0 {
			cpu = fmt.Sprintf("%.3f", ms(r.cpu))
		}
		t = append(t, []string{
			trial.name, strconv.Itoa(trial.load.connections), figure(r.rate), figure(slices.Min(rates)) + " to " + figure(slices.Max(rates)),
			figure(ms(percentile(r.latencies, 50))), figure(ms(r.p99())), cpu,
		})
	}
	t.print()
}

// chart draws a bar for each trial that ran, under a heading for each number of connections.
func chart(trials ...*trial) []byte {
	const width, barStart, longestBar, line = 760, 220, 350, 26
	trials = slices.DeleteFunc(trials, func(t *trial) bool { return t == nil })
	var fastest float64
	for _, t := range trials {
		fastest = max(fastest, t.result().rate)
	}
	var drawing bytes.Buffer
	y, connections := 0, 0
	for _, t := range trials {
		if t.load.connections != connections {
			y, connections = y+line+8, t.load.connections
			fmt.Fprintf(&drawing, `<text x="16" y="%d" font-weight="bold">Single decisions a second, %d connections</text>`+"\n", y, connections)
		}
		r, color := t.result(), "#8c959f"
		if strings.HasPrefix(t.name, "Assent") {
			color = "#0969da"
		}
		y += line
		length := int(longestBar * r.rate / fastest)
		fmt.Fprintf(&drawing, `<text x="16" y="%d">%s</text><rect x="%d" y="%d" width="%d" height="18" fill="%s"/><text x="%d" y="%[1]d">%[8]s (p99 %s ms)</text>`+"\n",
			y, html.EscapeString(t.name), barStart, y-14, length, color, barStart+length+8, figure(r.rate), figure(ms(r.p99())))
	}
	return fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" font-family="sans-serif" font-size="14" fill="#1f2328">
<rect width="100%%" height="100%%" fill="#fff"/>
%s</svg>
`, width, y+line, &drawing)
}
