package mirror

import (
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
)

// A plan for the server is the byte 'g', and then records. Numbers have 8 bytes, and counts and lengths 4. A value is its
// type in 1 byte, a length and its bare form.
//
//	'V' vertex label exists-id label-id       adds a vertex
//	'X' vertex                                removes it, with its edges
//	'Y' vertex                                removes it if it has no edge, and no property beside its key
//	'A' vertex key id value                   adds a property
//	'R' vertex key id value                   removes it
//	'E' source target label id values         adds an edge; the values are a count, then a key and a value for each
//	'C' source target label id keys values    takes a count of keys from it, and gives it values
//	'D' source target label id                removes it
//	'S' list row before event                 runs statements; see appendMap
const scriptPlan = 'g'

const (
	requestTimeout = 5 * time.Minute
	// Larger plans are no quicker for each change.
	maxScriptPlan, maxCellPlan = 256 << 10, 8 << 20
)

// script is the one that applies the job's plans.
type script struct {
	text  string
	lists []string // the names of its lists of statements
	limit int      // on a plan's bytes, once that is known
}

type scriptWriter struct {
	m        *Mirror
	forecast forecast
	plan     []byte
}

func (w *scriptWriter) start(kind byte, numbers ...uint64) {
	w.plan = append(w.plan, kind)
	w.numbers(numbers...)
}

func (w *scriptWriter) numbers(numbers ...uint64) {
	for _, n := range numbers {
		w.plan = binary.BigEndian.AppendUint64(w.plan, n)
	}
}

func (w *scriptWriter) removeEdge(e *edge) {
	w.forecast.edge(e)
	w.start('D', e.from, e.to, e.label.ID, e.id)
}

func (w *scriptWriter) removeVertex(v *vertex, key *janus.RelationType, _ int64) {
	w.forecast.vertex(v)
	if v.withEdges {
		w.start('X', v.id)
		return
	}
	w.values('R', v, slices.DeleteFunc(slices.Clone(v.old), func(p janus.Property) bool { return p.Key == key }))
	w.start('Y', v.id)
}

func (w *scriptWriter) values(kind byte, v *vertex, values []janus.Property) {
	for _, p := range values {
		w.start(kind, v.id, p.Key.ID, p.Relation)
		w.plan = appendBare(w.plan, p.Key.Type, p.Value)
	}
}

func (w *scriptWriter) vertices(changed []*vertex) {
	for _, v := range changed {
		w.forecast.vertex(v)
		w.values('R', v, v.asChange().Removed())
	}
	for _, v := range changed {
		if !v.stored {
			w.start('V', v.id, v.label.IDOrZero(), w.m.newID(janus.RelationIDs), w.m.newID(janus.RelationIDs))
		}
		w.values('A', v, v.asChange().Added())
	}
}

func (w *scriptWriter) edge(e *edge) {
	mapped := slices.DeleteFunc(slices.Clone(e.values), func(p janus.Property) bool { return !slices.Contains(w.m.keysOf(e.label), p.Key) })
	if !e.stored {
		w.start('E', e.from, e.to, e.label.ID, e.id)
	} else {
		w.forecast.edge(e)
		w.start('C', e.from, e.to, e.label.ID, e.id)
		w.plan = binary.BigEndian.AppendUint32(w.plan, uint32(len(w.m.keysOf(e.label))))
		for _, key := range w.m.keysOf(e.label) {
			w.numbers(key.ID)
		}
	}
	w.plan = binary.BigEndian.AppendUint32(w.plan, uint32(len(mapped)))
	for _, p := range mapped {
		w.numbers(p.Key.ID)
		w.plan = appendBare(w.plan, p.Key.Type, p.Value)
	}
}

func (w *scriptWriter) statements(list string, bindings []byte) {
	w.plan = append(appendText(append(w.plan, 'S'), list), bindings...)
}

func (w *scriptWriter) records() *[]byte { return &w.plan }

func (w *scriptWriter) header(int64) []byte { return []byte{scriptPlan} }

// scriptWith returns the script that has these lists of statements. They come first, so that their variables are their own.
func (m *Mirror) scriptWith(lists [][]string) string {
	var text strings.Builder
	text.WriteString("def jgloadStatements = [\n")
	for _, list := range lists {
		text.WriteString("[")
		for _, statement := range list {
			text.WriteString("{ g, graph, row, before, event ->\n" + statement + "\n},")
		}
		text.WriteString("],\n")
	}
	return text.String() + "]\ndef jgloadLedger = " + ledger.Closure() + "\n" + groovy.ForVersion(m.info.Version, groovy.ApplyPlan) + groovy.Mixed
}

// Limit returns the size above which a plan should be made for fewer changes. It tries what the server takes.
func (m *Mirror) Limit(ctx context.Context) (int, error) {
	if m.ByGremlin == "" || m.DryRun {
		return maxCellPlan, nil
	}
	for size := maxScriptPlan; m.script.limit == 0; size /= 2 {
		_, err := m.submit(ctx, m.script.text, make([]byte, size+size/16), Fence{}, false)
		if err == nil {
			m.script.limit = size
		} else if size <= 1<<10 || !errors.Is(err, gremlin.ErrTooLarge) && !errors.Is(err, gremlin.ErrConnectionLost) {
			return 0, err
		}
	}
	return m.script.limit, nil
}

// submit only compiles the script if there is no fence.
func (m *Mirror) submit(ctx context.Context, text string, records []byte, fence Fence, again bool) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout+10*time.Second)
	defer cancel()
	options := []gremlin.Option{gremlin.EvaluationTimeout(requestTimeout)}
	if fence.Key != "" {
		options = append(options, gremlin.AnySize()) // one change may be larger than Limit
	}
	results, err := m.Server.Submit(ctx, text, map[string]any{"jgload": map[string]any{
		"records": base64.StdEncoding.EncodeToString(records), "lists": m.script.lists, "row": fence.Key, "head": fence.Head, "again": again,
		"plan": fence.Plan, "onCassandra": m.info.StoreManager == "CQLStoreManager",
	}}, options...)
	if err != nil {
		return 0, fmt.Errorf("writing through JanusGraph Server: %w", err)
	}
	return results[0].(int64), nil
}
