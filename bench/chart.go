package main

import (
	"fmt"
	"html"
	"math"
)

// chart draws a bar for the median rate of each case in the credit shape, with a line from its slowest run to its
// fastest. The scale is linear and starts at zero.
func (rs results) chart() []byte {
	const width, left, barSpace, top, rowHeight, barHeight = 900, 280, 460, 48, 30, 18
	var drawn []benchCase
	var longest float64
	for _, c := range catalogue() {
		if rs[c.name].sound() && c.comparable() {
			_, _, fastest := rs[c.name].spread(result.rate)
			drawn, longest = append(drawn, c), max(longest, fastest)
		}
	}
	x := func(rate float64) float64 { return left + barSpace*rate/longest }

	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" width="%d" height="%d" viewBox="0 0 %[1]d %[2]d" font-family="sans-serif" font-size="13">
<rect width="%[1]d" height="%[2]d" fill="#fff"/>
<text x="12" y="26" font-size="15" font-weight="bold">Elements loaded a second, credit shape: median, and slowest to fastest run</text>
`, width, top+rowHeight*len(drawn)+6)
	for i, c := range drawn {
		slowest, median, fastest := rs[c.name].spread(result.rate)
		y, label, colour := top+rowHeight*i, grouped(median), "#93b8e0"
		if best := rs.bestBaselineRate(); !math.IsNaN(best) {
			label += fmt.Sprintf(" (%.1f×)", median/best)
		}
		if c.baseline != "" {
			colour = "#777"
		} else if c.matches("headline") {
			colour = "#2f7ed0"
		}
		svg = fmt.Appendf(svg, `<text x="%d" y="%d" text-anchor="end">%s</text>`+"\n", left-8, y+13, html.EscapeString(c.title))
		svg = fmt.Appendf(svg, `<rect x="%d" y="%d" width="%.1f" height="%d" fill="%s"/>`+"\n", left, y, x(median)-left, barHeight, colour)
		svg = fmt.Appendf(svg, `<line x1="%.1f" x2="%.1f" y1="%d" y2="%[3]d" stroke="#000"/>`+"\n", x(slowest), x(fastest), y+barHeight/2)
		svg = fmt.Appendf(svg, `<text x="%.1f" y="%d">%s</text>`+"\n", x(fastest)+8, y+13, label)
	}
	return append(svg, "</svg>\n"...)
}
