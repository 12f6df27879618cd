package load

import "math"

// The reference job.
const projectedVertices, projectedEdges = 200_000_000, 1_000_000_000

// projection extends the credit shape's two largest measured sizes to the reference job.
type projection struct {
	from            result  // the typical run at the largest size
	scale           float64 // the reference job over that
	steady, trended float64 // seconds if the time per element stays as it is there, and if it goes on changing
}

func project(rs results) (projection, bool) {
	var curve []series
	for _, name := range []string{"small", "import", "tenfold"} {
		if s := rs[name]; s.Sound() && (curve == nil || s[0].elements() > curve[len(curve)-1][0].elements()) {
			curve = append(curve, s)
		}
	}
	if len(curve) < 2 {
		return projection{}, false
	}
	smaller, larger := curve[len(curve)-2], curve[len(curve)-1]
	p := projection{from: larger.Typical(), scale: (projectedVertices + projectedEdges) / larger[0].elements()}
	seconds := larger.Seconds()
	exponent := math.Log(seconds/smaller.Seconds()) / math.Log(larger[0].elements()/smaller[0].elements())
	p.steady = seconds * p.scale
	// A gain from size is fixed costs thinning out, and cannot go on.
	p.trended = seconds * math.Pow(p.scale, max(exponent, 1))
	return p, true
}
