package value

import (
	"jgload/internal/janus"
	"jgload/internal/shape"
)

// parseShape fills a Geoshape. Its text always has decimal points, whatever the notation.
func (p *Parser) parseShape(v *janus.Value, text []byte) error {
	s, err := shape.Parser{Flatten: p.Lossy}.Parse(text)
	switch {
	case err != nil:
		return err
	case s.Kind == shape.Point:
		v.Lon, v.Float = s.At.Lon, s.At.Lat
		return nil
	}
	start := len(p.Scratch)
	p.Scratch = s.AppendStored(p.Scratch)
	v.Bytes = p.Scratch[start:]
	return nil
}
