package load

import (
	"fmt"
	"html"
	"math"

	"jgload/bench/harness"
)

// chart draws a bar for the median rate of each headline case, with a line from its slowest run to its
// fastest. The scale is linear and starts at zero.
func chart(rs results) []byte {
	const width, left, barSpace, top, rowHeight, barHeight = 900, 280, 460, 48, 30, 18
	var drawn []benchCase
	var longest float64
	for _, c := range catalogue() {
		if rs[c.Name].Sound() && c.Matches("headline") {
			_, _, fastest := rs[c.Name].Spread(result.Rate)
			drawn = append(drawn, c)
			longest = max(longest, fastest)
		}
	}
	x := func(rate float64) float64 { return left + barSpace*rate/longest }

	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d"
  font-family="sans-serif" font-size="13">
<rect width="%[1]d" height="%[2]d" fill="#fff"/>
<text x="12" y="26" font-size="15" font-weight="bold">Elements loaded a second, and the ratio to the better baseline with its JIT warm</text>
`, width, top+rowHeight*len(drawn)+6)
	for i, c := range drawn {
		slowest, median, fastest := rs[c.Name].Spread(result.Rate)
		y := top + rowHeight*i
		label := harness.Grouped(median)
		if best := warmBaselineRate(rs); !math.IsNaN(best) {
			label += fmt.Sprintf(" (%.1f×)", median/best)
		}
		colour := "#2f7ed0"
		if c.baseline != "" || c.peer != nil {
			colour = "#777"
		}
		svg = fmt.Appendf(svg, `<text x="%d" y="%d" text-anchor="end">%s</text>`+"\n", left-8, y+13, html.EscapeString(c.Title))
		svg = fmt.Appendf(svg, `<rect x="%d" y="%d" width="%.1f" height="%d" fill="%s"/>`+"\n",
			left, y, x(median)-left, barHeight, colour)
		svg = fmt.Appendf(svg, `<line x1="%.1f" x2="%.1f" y1="%d" y2="%[3]d" stroke="#000"/>`+"\n",
			x(slowest), x(fastest), y+barHeight/2)
		svg = fmt.Appendf(svg, `<text x="%.1f" y="%d">%s</text>`+"\n", x(fastest)+8, y+13, label)
	}
	return append(svg, "</svg>\n"...)
}
