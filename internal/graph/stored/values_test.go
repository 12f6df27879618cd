package stored

import "testing"

func TestAReadTakesAsManyElementsAsFit(t *testing.T) {
	var p perRead
	for _, step := range []struct{ bytesEach, want int }{{10, maxPerRead}, {100_000, 41}, {2 * bytesPerRead, 1}, {10, maxPerRead}} {
		for range 12 {
			p.adapt(p.get(), p.get()*step.bytesEach)
		}
		if got := p.get(); got != step.want {
			t.Errorf("it reads %d elements of %d bytes at once, want %d", got, step.bytesEach, step.want)
		}
	}
}
