package report

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/dustin/go-humanize"
)

// The diagram has three columns: source labels, routes, and target labels. Each route has a row of its own, so nothing
// overlaps however the labels are connected, as it would in a drawing of nodes and links.
const (
	drawnRoutes = 100
	drawnOthers = 60 // labels that are in no drawn route

	diagramWidth          = 1040
	boxWidth              = 250
	routeLeft             = boxWidth + 28
	targetLeft            = diagramWidth - boxWidth
	rowHeight, boxHeight  = 26, 22
	padding, sourceMargin = 10, 6
	arrowLength           = 9
)

type diagram struct {
	Width, Height int
	Boxes         []box // of vertex labels
	Links         []link
	// These count what is drawn.
	Labels, Routes int64
}

// box is a name and a count.
type box struct {
	X, Y, Width, Height float64
	Hue                 int
	Title               string
	Name, Count         text
	Arrow               string // the head of those that end here
}

// link is a route, and the line through it.
type link struct {
	box
	Path      string
	Thickness float64
}

func newBox(x, y, height float64, hue int, name string, count int64) box {
	b := box{X: x, Y: y, Width: boxWidth, Height: height, Hue: hue, Title: name}
	b.Count = fit(humanize.Comma(count), boxWidth)
	b.Name = fit(name, boxWidth-3*padding-b.Count.Width)
	b.Name.X, b.Name.Y = x+padding, b.middle()
	b.Count.X, b.Count.Y = x+boxWidth-padding-b.Count.Width, b.middle()
	return b
}

func (b box) middle() float64 { return b.Y + b.Height/2 }

// Diagram lays the schema out.
func (s *Shape) Diagram() diagram {
	c := canvas{diagram: diagram{Width: diagramWidth}, shape: s, ranks: map[string]int{}, drawn: map[string]bool{}}
	for i, label := range s.Labels {
		c.ranks[label.Name] = i
	}
	routes := slices.DeleteFunc(slices.Clone(s.Routes), func(r Route) bool { return r.Target == "" })
	routes = routes[:min(len(routes), drawnRoutes)]
	slices.SortStableFunc(routes, func(a, b Route) int {
		return cmp.Or(cmp.Compare(c.ranks[a.Source], c.ranks[b.Source]), cmp.Compare(c.ranks[a.Target], c.ranks[b.Target]))
	})
	c.addSourcesAndRoutes(routes)
	c.addTargets(routes)
	c.addOtherLabels()
	c.Labels = int64(len(c.drawn))
	c.Routes = int64(len(routes))
	return c.diagram
}

// canvas is a diagram while it is drawn.
type canvas struct {
	diagram
	shape *Shape
	ranks map[string]int  // of the labels in shape
	drawn map[string]bool // the labels that have a box
}

// hue steps by the golden angle, which keeps neighbouring ranks apart in colour.
func (c *canvas) hue(label string) int { return (215 + 137*c.ranks[label]) % 360 }

func (c *canvas) addLabel(x, y, height float64, name string) *box {
	c.drawn[name] = true
	c.Boxes = append(c.Boxes, newBox(x, y, height, c.hue(name), name, c.shape.Labels[c.ranks[name]].Vertices))
	c.Height = max(c.Height, int(y+height)+2)
	return &c.Boxes[len(c.Boxes)-1]
}

// addSourcesAndRoutes takes routes in order of their source, whose box spans their rows.
func (c *canvas) addSourcesAndRoutes(routes []Route) {
	y := 1.0
	top := y
	for i, r := range routes {
		l := link{box: newBox(routeLeft, y, boxHeight, c.hue(r.Target), r.Label, r.Edges)}
		l.Title = fmt.Sprintf("%s → %s → %s", r.Source, r.Label, r.Target)
		l.Thickness = round(1 + 4*math.Sqrt(float64(r.Edges)/float64(c.shape.Routes[0].Edges)))
		c.Links = append(c.Links, l)
		y += rowHeight
		if i+1 == len(routes) || routes[i+1].Source != r.Source {
			c.addLabel(1, top, y-top-(rowHeight-boxHeight), r.Source)
			y += sourceMargin
			top = y
		}
	}
}

// addTargets draws the third column, and the line from each route to it.
func (c *canvas) addTargets(routes []Route) {
	arrivals := map[string][]float64{}
	for i, r := range routes {
		arrivals[r.Target] = append(arrivals[r.Target], c.Links[i].Y)
	}
	tops := placeTargets(arrivals, float64(c.Height-2-boxHeight))
	for _, label := range c.shape.Labels {
		if top, ok := tops[label.Name]; ok {
			b := c.addLabel(targetLeft-1, top, boxHeight, label.Name)
			b.Arrow = fmt.Sprintf("M%g %gl-%d -6v12z", b.X, b.middle(), arrowLength+1)
		}
	}
	for i, r := range routes {
		const bend = (routeLeft + boxWidth + targetLeft) / 2
		from, to := c.Links[i].middle(), tops[r.Target]+boxHeight/2
		c.Links[i].Path = fmt.Sprintf("M%d %gH%dC%d %[2]g %[4]d %[5]g %d %[5]g",
			boxWidth+1, from, routeLeft+boxWidth, bend, to, targetLeft-arrowLength)
	}
}

// addOtherLabels fills rows underneath with the labels that are in no drawn route.
func (c *canvas) addOtherLabels() {
	const perRow = 4
	others := slices.DeleteFunc(slices.Clone(c.shape.Labels), func(l Label) bool { return c.drawn[l.Name] })
	top := float64(c.Height + min(c.Height, rowHeight) + 1)
	for i, label := range others[:min(len(others), drawnOthers)] {
		c.addLabel(float64(1+i%perRow*(targetLeft-2)/(perRow-1)), top+float64(i/perRow*rowHeight), boxHeight, label.Name)
	}
}

// placeTargets puts each target as near to the mean height of its routes as the others allow, and no lower than lowest.
// There is room, since there are no more targets than routes.
func placeTargets(arrivals map[string][]float64, lowest float64) map[string]float64 {
	tops := map[string]float64{}
	var names []string
	for name, heights := range arrivals {
		for _, y := range heights {
			tops[name] += y
		}
		tops[name] = math.Round(tops[name] / float64(len(heights)))
		names = append(names, name)
	}
	slices.SortFunc(names, func(a, b string) int { return cmp.Or(cmp.Compare(tops[a], tops[b]), cmp.Compare(a, b)) })
	for i := 1; i < len(names); i++ {
		tops[names[i]] = max(tops[names[i]], tops[names[i-1]]+rowHeight)
	}
	for _, name := range slices.Backward(names) {
		tops[name] = min(tops[name], lowest)
		lowest = tops[name] - rowHeight
	}
	return tops
}
