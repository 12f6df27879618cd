package preflight

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/janus"
	"jgload/internal/stage/mapping"
	"jgload/internal/work"
	"jgload/schema"
)

// probeValues are those of the script.
var probeValues = map[schema.Type]schema.Value{
	schema.String:    {Bytes: []byte("aé😀")},
	schema.Character: {Int: '€'},
	schema.Boolean:   {Int: 1},
	schema.Byte:      {Int: -3},
	schema.Short:     {Int: -300},
	schema.Integer:   {Int: -70000},
	schema.Long:      {Int: -5000000000},
	schema.Float:     {Float: -1.5},
	schema.Double:    {Float: 2.25},
	schema.Date:      {Int: -1234},
	schema.Instant:   {Int: 1700000000, Nanos: 5},
	schema.UUID:      {Bytes: []byte("\x00\x00\x00\x00\x00\x00\x00\x01\xff\xff\xff\xff\xff\xff\xff\xfe")},
	schema.Geoshape:  {Float: 59.5, Lon: -10.25},
}

const (
	keysPerProbe     = 100
	probesPerRequest = 16
)

// probe is a sample vertex, or a sample edge if it has a target.
type probe struct {
	Vertex   uint64   `json:"vertex"`
	Target   uint64   `json:"target,omitempty"`
	Label    uint64   `json:"label,omitempty"`
	Relation uint64   `json:"relation"`
	Keys     []uint64 `json:"keys"`
}

type prober struct {
	ids     janus.IDLayout
	encoder *janus.Encoder
	probes  []probe
	lines   [][]string // our cells for each probe
}

// Probe has the server encode sample elements with every label and key that the job uses, and refuses the job unless
// our bytes are the same.
func Probe(ctx context.Context, server *gremlin.Client, ids janus.IDLayout, m *mapping.Mapping) error {
	p := &prober{ids: ids}
	p.encoder = janus.NewEncoder(ids, p.collect)
	p.addAll(m, m.VertexLabels, false)
	p.addAll(m, m.EdgeLabels, true)
	for first := 0; first < len(p.probes); first += probesPerRequest {
		end := min(first+probesPerRequest, len(p.probes))
		if err := compare(ctx, server, p.probes[first:end], slices.Concat(p.lines[first:end]...)); err != nil {
			return err
		}
	}
	return nil
}

// addAll makes enough probes of one kind for each label and each key to be in some.
func (p *prober) addAll(m *mapping.Mapping, labels *mapping.Labels, edges bool) {
	var keys []*janus.RelationType
	for _, slot := range m.Slots {
		if slot.Used() && (edges && slot.OnEdges || !edges && (slot.OnVertices || slot.OnProperties)) {
			keys = append(keys, slot.Key)
		}
	}
	batches := slices.Collect(slices.Chunk(keys, keysPerProbe))
	if len(batches) == 0 {
		batches = append(batches, nil)
	}
	used := slices.DeleteFunc(slices.Clone(labels.List), func(l *mapping.Label) bool { return !l.Used() })
	for i := 0; len(used) > 0 && i < max(len(used), len(batches)); i++ {
		p.add(used[i%len(used)], batches[i%len(batches)], edges)
	}
}

func (p *prober) add(label *mapping.Label, keys []*janus.RelationType, edge bool) {
	// The ids are high enough to be nobody's.
	number := p.ids.CounterLimit(janus.VertexIDs)/2 + 2*uint64(len(p.probes))
	sample := probe{Vertex: p.ids.ID(janus.VertexIDs, number), Relation: 1<<40 + uint64(len(p.probes))*(keysPerProbe+2), Keys: []uint64{}}
	var properties []janus.Property
	for i, key := range keys {
		value := probeValues[key.Type]
		value.Type = key.Type
		properties = append(properties, janus.Property{Key: key, Value: janus.AppendValue(nil, &value), Relation: sample.Relation + 2 + uint64(i)})
		sample.Keys = append(sample.Keys, key.ID)
	}
	p.lines = append(p.lines, nil)
	if edge {
		sample.Label, sample.Target = label.Edge.ID, p.ids.ID(janus.VertexIDs, number+1)
		p.encoder.Edge(&janus.Edge{Label: label.Edge, Relation: sample.Relation, Out: sample.Vertex, In: sample.Target, Properties: properties})
		p.encoder.Flush()
	} else {
		if label.Vertex != nil {
			sample.Label = label.Vertex.ID
		}
		p.encoder.Vertex(&janus.Vertex{
			ID: sample.Vertex, Label: label.Vertex, ExistsRelation: sample.Relation, LabelRelation: sample.Relation + 1, Properties: properties,
		})
	}
	p.probes = append(p.probes, sample)
}

func (p *prober) collect(table janus.Table, row []byte) {
	key, row := janus.NextField(row)
	for lines := &p.lines[len(p.lines)-1]; len(row) > 0; {
		var column, value []byte
		column, row = janus.NextField(row)
		value, row = janus.NextField(row)
		*lines = append(*lines, fmt.Sprintf("%s %x %x %x", table, key, column, value))
	}
}

func compare(ctx context.Context, server *gremlin.Client, probes []probe, ours []string) error {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	plan, _ := json.Marshal(probes)
	results, err := server.Submit(ctx, groovy.Probe, map[string]any{"plan": string(plan)})
	if err != nil {
		return fmt.Errorf("having JanusGraph Server encode sample elements: %w", err)
	}
	theirs := map[string]bool{}
	for _, result := range results {
		theirs[fmt.Sprint(result)] = true
	}
	differs := func(who, line string) error {
		return work.Refuse("this JanusGraph encodes its data differently from jgload, so nothing was loaded: only %s gives a sample element the cell %.300q", who, line)
	}
	for _, line := range ours {
		if !theirs[line] {
			return differs("jgload", line)
		}
		delete(theirs, line)
	}
	for line := range theirs {
		return differs("the server", line)
	}
	return nil
}
