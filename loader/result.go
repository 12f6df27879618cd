package loader

import (
	"sync"
	"time"

	"jgload/internal/stage/rejects"
	"jgload/internal/work"
)

// Result is what a job did, or for a dry run, would do.
type Result struct {
	Job      string  `json:"job"`
	Engine   string  `json:"engine"`
	State    string  `json:"state"` // one of the constants below
	Seconds  float64 `json:"seconds"`
	Vertices Counts  `json:"vertices"`
	Edges    Counts  `json:"edges"`
	// Updates is the number of stored vertices and edges that the input had values for, changed or not.
	Updates int64 `json:"updates,omitempty"`

	RejectsFile string `json:"rejects_file,omitempty"`
	ReportFile  string `json:"report_file,omitempty"`
	SSTableDir  string `json:"sstable_dir,omitempty"` // where undelivered files wait
	ShardsLeft  []int  `json:"shards_left,omitempty"` // those that had parts left when this one ended
	// Problems groups the bad records of a dry run.
	Problems []Problem `json:"problems,omitempty"`

	Phases        []Phase `json:"phases"`
	PartsWritten  int     `json:"parts_written"`
	BytesWritten  int64   `json:"bytes_written"`
	PlainBytes    int64   `json:"plain_bytes"`
	PeakTempBytes int64   `json:"peak_temp_bytes"`
}

// The values of Result.State.
const (
	Loaded        = "loaded"
	AlreadyLoaded = "already-loaded" // by an earlier command; its elements count as existing
	ShardDone     = "shard-done"     // and others are not; the counts are those of the whole job
	NoNewRows     = "no-new-rows"    // beyond the watermarks, so there is no job
	Undelivered   = "undelivered"
	DryRun        = "dry-run"
)

// Counts says what became of the records of one kind. Read is the sum of the others. An existing one was in the graph
// already, or was merged into an earlier record. A vertex that only edges name counts once.
type Counts struct {
	Read     int64 `json:"read"`
	Created  int64 `json:"created"`
	Existing int64 `json:"existing"`
	Skipped  int64 `json:"skipped"`
	Rejected int64 `json:"rejected"`
}

// Problem is the bad records with one cause: its Kind, their Count, and the first as Examples.
type Problem = rejects.Problem

// Phase is the time that one step of a job took.
type Phase struct {
	Name    string  `json:"name"`
	Seconds float64 `json:"seconds"`
}

// Progress is how far the current phase has come. Total is 0 if the phase cannot be measured.
type Progress struct {
	Phase       string
	Done, Total int64
	Bytes       bool // the unit; otherwise it is records
	Totals      Totals
}

// Totals is what this process has done in all phases so far.
type Totals struct {
	Vertices, Edges Counts // known once the input is checked
	// Parts is the number of pieces that it is to deliver. The others count what is in Cassandra and was read back.
	Parts, PartsDelivered int
	BytesDelivered        int64
	// ElementsDelivered is the parts' share of the job's vertices and edges, whose cells are spread over all parts.
	ElementsDelivered float64
	Sync              SyncStatus
}

// Refusal is the error of a job that cannot run with these options on this graph. It has written no data.
type Refusal = work.Refusal

// reporter tells the caller of notices and progress, one call at a time, and times the phases.
type reporter struct {
	opt   *Options
	space *work.Space

	mu      sync.Mutex
	current Progress
	totals  Totals
	began   time.Time
	phases  []Phase
}

func (r *reporter) notice(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.opt.Notice != nil {
		r.opt.Notice(text)
	}
}

func (r *reporter) count(change func(*Totals)) {
	r.mu.Lock()
	defer r.mu.Unlock()
	change(&r.totals)
}

// begin ends the current phase and starts the next, unless that has no name.
func (r *reporter) begin(next Progress) {
	r.tick()
	defer r.tick()
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.current.Phase != "" {
		r.phases = append(r.phases, Phase{r.current.Phase, time.Since(r.began).Seconds()})
	}
	r.current, r.began = next, time.Now()
	r.space.Done.Store(0)
}

func (r *reporter) tick() {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.opt.Progress != nil && r.current.Phase != "" {
		r.current.Done, r.current.Totals = min(r.space.Done.Load(), r.current.Total), r.totals
		r.opt.Progress(r.current)
	}
}

// tickUntil reports progress until stop is closed.
func (r *reporter) tickUntil(stop <-chan struct{}) {
	ticker := time.NewTicker(150 * time.Millisecond)
	defer ticker.Stop()
	for {
		select {
		case <-ticker.C:
			r.tick()
		case <-stop:
			return
		}
	}
}
