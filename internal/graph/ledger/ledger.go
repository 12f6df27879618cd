// Package ledger records jobs in a table of the graph's own keyspace, so that a job can be finished from any machine
// and is never done twice.
//
// The table has the shape of JanusGraph's, and its values are JSON unless said otherwise:
//
//	key            column      value
//	jobs           head        the format's version, and the job that is half written, if any
//	jobs           job/ID      a Job
//	ID             part/T/N    a Delivery
//	ID             shard/I     the nonce of the process that runs a shard, as text
//	ID             keys/LIST   a KeyList, as far as the job may have written it
//	taken/ID       HASH        any: a value of a unique index was taken when the job began
//	keys/LIST/N    block       a block of a key list, in binary
//	blob/NAME/N    bytes       a piece of a Blob, in Base64: a long list of files, or the receipts of an SQL source
//	lock/NAME      holder      the shard whose turn it is and its nonce, as text
//	syncs          NAME        the tables of a sync
//	sync/NAME      head        its position, with a version of its own; see Sync
//	sync/NAME      plan        the changes that it is about to make, in Snappy and Base64
//	sync/NAME      done        the name of the plan that the server last committed
//	sync/NAME      notes       what other syncs have done to its vertices
//	sync/          head        the sync whose Turn it is
//	ids/OWNER      NAME        a Claim: ids with which a sync has made elements
//	marks/ELEMENT  MARK        what a sync has to do with an element, as a letter; see package owners
//
// Every change of the row "jobs" is a lightweight transaction on the head as this Ledger last saw it. So a job begins
// to write only if no other has since it looked at the graph, and a process whose job was taken over can change nothing.
// Shards that join a job leave the head as it is, and so hold the job together.
package ledger

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jgload/internal/client/retry"
	"jgload/internal/graph/ids"
	"jgload/internal/janus"
	"jgload/internal/job"
	"jgload/internal/store"
	"jgload/internal/work"
)

const (
	version   = 2
	jobsKey   = "jobs"
	headName  = store.HeadColumn
	jobPrefix = "job/"
)

// ErrOvertaken says that another process changed the ledger after this one read it.
var ErrOvertaken = errors.New("another jgload process has begun, taken over or ended a job on this graph; see `jgload jobs list`")

// State is how far a job has come.
type State string

// The states.
const (
	Planned   State = "planned" // it has ids and a timestamp, and has written nothing
	Writing   State = "writing"
	Done      State = "done"
	Abandoned State = "abandoned"
	// Superseded is a job that could not be finished as it was planned. Another wrote what the graph lacked of it.
	Superseded State = "superseded"
	Undoing    State = "undoing"
	Undone     State = "undone"
)

// Job is all that a repeat needs in order to write the same cells.
type Job struct {
	ID          string    `json:"id"`
	State       State     `json:"state"`
	Serial      int64     `json:"serial"` // orders jobs by their last change
	Created     time.Time `json:"created"`
	Fingerprint string    `json:"fingerprint"` // of the input and of how it is read
	Plan        string    `json:"plan"`        // a digest of what the input came to, given the graph
	Engine      string    `json:"engine"`
	Timestamp   int64     `json:"timestamp"`
	// Files are all of the job's, unless Save has moved them to a FileList and left only the SQL sources. See Ledger.Files.
	Files    []File `json:"files"`
	FileList *Blob  `json:"file_list,omitempty"`
	// Mark is the write mark of edgestore as the job last read it, and EndMark its table mark when the job was done.
	// Either is empty if it could prove nothing.
	Mark    string `json:"mark,omitempty"`
	EndMark string `json:"end_mark,omitempty"`
	// Continues is the unfinished job with the same input whose place this one took.
	Continues string `json:"continues,omitempty"`
	// PassedOver says that the job may have let stored values stand that differ from its input's.
	PassedOver bool `json:"passed_over,omitempty"`
	// Outdated is set once the job may have been mended, after which its cells must not be written again.
	Outdated    bool     `json:"outdated,omitempty"`
	BlockSize   uint64   `json:"block_size"`
	VertexIDs   ids.Pool `json:"vertex_ids"`
	RelationIDs ids.Pool `json:"relation_ids"`
	// StaticIDs and PartitionedIDs are for vertices with such labels.
	StaticIDs      ids.Pool `json:"static_ids,omitempty"`
	PartitionedIDs ids.Pool `json:"partitioned_ids,omitempty"`
	// Updates is the number of stored elements that the input has values for.
	Updates int64 `json:"updates,omitempty"`
	// Watermarks says how far the job has read its SQL sources.
	Watermarks map[string]json.RawMessage `json:"watermarks,omitempty"`
	// Parts is the number of parts of each table.
	Parts        [janus.Tables]int `json:"parts"`
	StartedEmpty bool              `json:"started_empty"`
	Vertices     Tally             `json:"vertices"`
	Edges        Tally             `json:"edges"`
	Keys         *Keys             `json:"keys,omitempty"`
	// Shards is the number of processes among which the parts were last divided.
	Shards int `json:"shards,omitempty"`
	// Began is set once the job may have written, and UndoBegan once an undo may have deleted.
	Began     bool `json:"began,omitempty"`
	UndoBegan bool `json:"buried,omitempty"`
	// Properties are the names of the property keys that the job writes, and KeyProperties of those by which it finds vertices.
	Properties    []string `json:"properties"`
	KeyProperties []string `json:"key_properties,omitempty"`
	// MixedIndexes are those that the graph had, and that cover none of the job's elements.
	MixedIndexes []string `json:"mixed_indexes,omitempty"`
	// SSTableDirs are the folders below which its commands wrote files.
	SSTableDirs []string `json:"sstable_dirs,omitempty"`
}

// Pools returns the job's ids, by their namespace.
func (j *Job) Pools() [janus.Namespaces]*ids.Pool {
	return [...]*ids.Pool{janus.VertexIDs: &j.VertexIDs, janus.StaticIDs: &j.StaticIDs, janus.PartitionedIDs: &j.PartitionedIDs, janus.RelationIDs: &j.RelationIDs}
}

// ServerEngine is the Engine of a job that is written through JanusGraph Server.
const ServerEngine = "gremlin"

// ByServer reports whether the server wrote the job, so that its cells lack the job's timestamp.
func (j *Job) ByServer() bool { return j.Engine == ServerEngine }

// Stands reports whether the graph may hold cells of the job.
func (j *Job) Stands() bool { return j.Began && j.State != Undone }

// Tally says what became of a job's records of one kind.
type Tally = job.Counts

// File is one of a job's inputs that had records.
type File struct {
	Path   string `json:"path"`
	Digest string `json:"digest"`
	Edges  bool   `json:"edges,omitempty"`
	// Of a table, Server is the address of its MySQL, and Mapping a digest of what was made of its rows.
	Server  string `json:"server,omitempty"`
	Mapping string `json:"mapping,omitempty"`
}

type head struct {
	Version int    `json:"version"`
	Serial  int64  `json:"serial"`
	Writing string `json:"writing,omitempty"`
	Nonce   string `json:"nonce"` // tells a change that was ours from an equal one
}

// Ledger is a graph's jobs as last read or written. Its methods that change them belong to one goroutine.
type Ledger struct {
	Jobs []*Job // in order of serial

	table    store.LedgerTable
	expiring store.ExpiringCells // nil through the server
	exists   bool
	head     head
	rawHead  []byte
}

// Read reads a graph's ledger, which need not exist. One that is read through the server has no locks and no key lists.
func Read(ctx context.Context, table store.LedgerTable) (*Ledger, error) {
	l := &Ledger{table: table}
	l.expiring, _ = table.(store.ExpiringCells)
	var err error
	l.exists, err = table.Open(ctx, func() error { return l.Refresh(ctx) })
	return l, err
}

// Refresh reads the jobs again. The table must exist.
func (l *Ledger) Refresh(ctx context.Context) error {
	read := Ledger{}
	if err := l.table.DecidedRow(ctx, jobsKey, read.decode); err != nil {
		return fmt.Errorf("reading the ledger %s: %w", l.table.Name(), err)
	}
	l.Jobs, l.head, l.rawHead = read.Jobs, read.head, read.rawHead
	slices.SortFunc(l.Jobs, func(a, b *Job) int { return int(a.Serial - b.Serial) })
	return nil
}

// decode takes a cell of the row "jobs", of which the head is the first.
func (l *Ledger) decode(column string, value []byte) error {
	if column != headName {
		l.Jobs = append(l.Jobs, new(Job))
		return json.Unmarshal(value, l.Jobs[len(l.Jobs)-1])
	}
	l.rawHead = value
	if err := json.Unmarshal(value, &l.head); err != nil || l.head.Version <= version {
		return err
	}
	return work.Refuse("it has version %d, which a newer jgload wrote; upgrade jgload", l.head.Version)
}

// Create makes the table if it is missing, and returns once it can be used. It may run beside the methods that only read.
func (l *Ledger) Create(ctx context.Context) error {
	if l.exists {
		return nil
	} else if err := l.table.Create(ctx); err != nil {
		return fmt.Errorf("creating the ledger %s: %w", l.table.Name(), err)
	}
	return nil
}

// Existed reports whether the table was there when the ledger was read.
func (l *Ledger) Existed() bool { return l.exists }

// NewID returns an id that sorts by time and is safe in a path.
func NewID(now time.Time) string {
	return now.UTC().Format("20060102-150405-") + strings.ToLower(rand.Text()[:6])
}

// Find returns the job with an id, or for "last" the one that changed last, or nil.
func (l *Ledger) Find(id string) *Job {
	return l.Latest(func(job *Job) bool { return job.ID == id || id == "last" })
}

// Latest returns the job that changed last among those that match, or nil.
func (l *Ledger) Latest(match func(*Job) bool) *Job {
	for _, job := range slices.Backward(l.Jobs) {
		if match(job) {
			return job
		}
	}
	return nil
}

// WithSuperseded returns a job, and those whose place it took, which the user knows as one.
func (l *Ledger) WithSuperseded(job *Job) []*Job {
	chain := []*Job{job}
	for {
		job = l.Find(job.Continues)
		if job == nil || job.State != Superseded {
			return chain
		}
		chain = append(chain, job)
	}
}

// Resumable returns the job that a command may resume, or nil.
func (l *Ledger) Resumable() *Job {
	if half := l.HalfWritten(); half != nil {
		return half
	}
	if last := l.Find("last"); last != nil && last.State == Planned {
		return last
	}
	return nil
}

// DeletedRows is about how many vertices were undone. Their rows stay as tombstones, which a read must pass.
func (l *Ledger) DeletedRows() (vertices int64) {
	for _, job := range l.Jobs {
		if job.UndoBegan {
			vertices += job.Vertices.Created
		}
	}
	return vertices
}

// HalfWritten returns the job that blocks all others, or nil.
// A store without transactions may have ended the job, and not yet changed the head.
func (l *Ledger) HalfWritten() *Job {
	return l.Latest(func(job *Job) bool { return job.State == Writing || job.State == Undoing })
}

// Save records a job in a new state. Saving it as Writing or Undoing takes the graph, from any other process that has this job.
// If that stops the job short, Save returns only once the Lease of such a process has run out.
func (l *Ledger) Save(ctx context.Context, job *Job, state State) error {
	stopsShort := (job.State == Writing || job.State == Undoing) && state != job.State && state != Done && state != Undone
	stopsShort = stopsShort && state != Superseded && !job.Outdated // whoever mends a job has waited already
	next := head{Version: version, Serial: l.head.Serial + 1, Writing: l.head.Writing, Nonce: rand.Text()}
	if state == Writing || state == Undoing {
		next.Writing = job.ID
	} else if next.Writing == job.ID {
		next.Writing = ""
	}
	saved := *job
	if err := l.moveFilesOut(ctx, &saved); err != nil {
		return err
	}
	saved.State, saved.Serial = state, next.Serial
	saved.Began, saved.UndoBegan = job.Began || next.Writing == job.ID, job.UndoBegan || state == Undoing
	rawHead, _ := json.Marshal(next)
	rawJob, err := json.Marshal(saved)
	if err != nil {
		return err
	}

	// An attempt that timed out may have been applied all the same, so the head decides.
	if now, err := l.table.SwapHead(ctx, jobsKey, l.rawHead, rawHead, jobPrefix+job.ID, rawJob); err != nil {
		return err
	} else if !bytes.Equal(now, rawHead) {
		return ErrOvertaken
	}
	*job, l.head, l.rawHead = saved, next, rawHead
	l.Jobs = append(slices.DeleteFunc(l.Jobs, func(j *Job) bool { return j.ID == job.ID }), job)
	if stopsShort {
		return retry.Sleep(ctx, Handover)
	}
	return nil
}

// Holder returns a check, safe for concurrent use, that gives ErrOvertaken once any job has been saved again.
func (l *Ledger) Holder() func(context.Context) error { return l.holder(jobsKey, headName, l.rawHead) }

func (l *Ledger) holder(key, column string, ours []byte) func(context.Context) error {
	return func(ctx context.Context) error {
		value, err := l.table.Cell(ctx, key, column)
		if err == nil && !bytes.Equal(value, ours) {
			return ErrOvertaken
		}
		return err
	}
}

// TakeShard takes one shard of a job from any other process that has it. The check is like Holder's, and also fails
// once the shard is taken again.
func (l *Ledger) TakeShard(ctx context.Context, job *Job, shard int) (func(context.Context) error, error) {
	column, nonce := fmt.Sprint("shard/", shard), []byte(rand.Text())
	holdsJob, holdsShard := l.Holder(), l.holder(job.ID, column, nonce)
	return func(ctx context.Context) error {
		if err := holdsJob(ctx); err != nil {
			return err
		}
		return holdsShard(ctx)
	}, l.table.Put(ctx, job.ID, column, nonce)
}
