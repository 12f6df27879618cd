package report

import (
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
)

func TestADaysProgressKeepsItsRatesInFewSamples(t *testing.T) {
	page := Page{Took: 24 * time.Hour}
	page.Timeline.Note("wait", false, 0, 0)
	page.Timeline.Note("wait", false, 4*time.Hour, 0)
	// 100 a second for ten hours, and then 300.
	for second := range int64(20*3600 + 1) {
		page.Timeline.Note("write", false, 4*time.Hour+time.Duration(second)*time.Second, 100*second+200*max(second-10*3600, 0))
	}
	want := []track{{Name: "wait", Took: 4 * time.Hour}, {Name: "write", Took: 20 * time.Hour, Done: "14,400,000", Mean: "200/s", Peak: "300/s"}}
	if diff := cmp.Diff(want, page.Tracks(), cmpopts.IgnoreFields(track{}, "Outline")); diff != "" {
		t.Errorf("-want +got:\n%s", diff)
	}
	if n := len(page.Timeline.phases[1].samples); n > maxSamples || n < maxSamples/4 {
		t.Errorf("the phase has %d samples", n)
	}
}

func TestAPhaseIsDrawnWhereAndAsFastAsItRan(t *testing.T) {
	page := Page{Took: 4 * minBar}
	for i, done := range []int64{0, 1000, 5000} {
		page.Timeline.Note("read", true, time.Duration(i+1)*minBar, done)
	}
	if got, want := page.Tracks()[0].Outline, "250.0,100 250.0,75.0 500.0,75.0 500.0,0.0 750.0,0.0 750.0,100"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}

func TestASlowPhaseHasNoRateOfZero(t *testing.T) {
	page := Page{Took: time.Minute}
	page.Timeline.Note("scan keys", false, 0, 0)
	page.Timeline.Note("scan keys", false, time.Minute, 16)
	if track := page.Tracks()[0]; track.Mean != "<1/s" || track.Peak != "<1/s" {
		t.Errorf("got a mean of %s and a peak of %s", track.Mean, track.Peak)
	}
}
