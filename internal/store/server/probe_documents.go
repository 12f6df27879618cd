package server

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/document"
	"jgload/internal/janus"
	"jgload/internal/store"
)

// keysPerProbe keeps a request within Gremlin Server's default limit of 64 KiB.
const keysPerProbe = 16

// sampleElement is one of those that groovy.ProbeDocuments builds. It is a vertex unless it has a Target.
type sampleElement struct {
	Vertex   uint64        `json:"vertex"`
	Relation uint64        `json:"relation"`
	Target   uint64        `json:"target"`
	Values   []sampleValue `json:"values"`
}

type sampleValue struct {
	Key  uint64 `json:"key"`
	Bare []byte `json:"bare"`
}

func newSampleElement(on string, properties []janus.Property) sampleElement {
	// With any number of partitions, the last bits make these the ids of plain vertices.
	e := sampleElement{Vertex: 0x1234567 << 24}
	if on == janus.OnEdge {
		e.Relation, e.Target = 0x89abcdef, 0x7654321<<24
	}
	for _, p := range properties {
		e.Values = append(e.Values, sampleValue{p.Key.ID, p.Value})
	}
	return e
}

func (r reference) ProbeDocuments(ctx context.Context, format *document.Format) error {
	for keys := range slices.Chunk(format.Index.Fields, keysPerProbe) {
		if err := r.compareDocuments(ctx, format, format.Samples(keys)); err != nil {
			return err
		}
	}
	return nil
}

func (r reference) compareDocuments(ctx context.Context, format *document.Format, samples [][]janus.Property) error {
	var elements []sampleElement
	for _, properties := range samples {
		elements = append(elements, newSampleElement(format.Index.On, properties))
	}
	var answer struct {
		Failure   string
		Documents []struct {
			Name   string
			Label  uint64
			Source []byte
		}
	}
	plan, _ := json.Marshal(elements)
	bindings := map[string]any{"indexName": format.Index.Name, "plan": string(plan)}
	if err := submitJSON(ctx, r.client, groovy.ProbeDocuments, bindings, &answer, gremlin.AnySize()); err != nil {
		return fmt.Errorf("having JanusGraph Server spell sample documents of the index %q: %w", format.Index.Name, err)
	}
	if len(answer.Documents) != len(samples) {
		return store.RefuseUncovered("this JanusGraph cannot show what documents it writes (%.300q)", answer.Failure)
	}
	for i, theirs := range answer.Documents {
		e := elements[i]
		name := store.Element{Vertex: e.Vertex, Relation: e.Relation, Type: theirs.Label, Target: e.Target}.AppendName(nil)
		if theirs.Name != string(name) {
			return store.RefuseUncovered("JanusGraph calls a sample document %q, and jgload %q", theirs.Name, name)
		}
		ours, _, _ := format.Append(nil, samples[i])
		if difference := format.Difference(theirs.Source, ours); difference != "" {
			return store.RefuseUncovered("a sample document differs: %s", difference)
		}
	}
	return nil
}
