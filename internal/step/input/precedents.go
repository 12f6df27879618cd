package input

import (
	"jgload/internal/format"
	"jgload/internal/format/plain"
	"jgload/internal/graph"
	"jgload/internal/graph/ledger"
	"jgload/schema"
)

// findPrecedents takes nil if there is no schema file.
func findPrecedents(declared *schema.Schema, history History) *plain.Precedents {
	p := &plain.Precedents{VertexLabels: map[string]bool{}, EdgeLabels: map[string]bool{}, Earlier: map[string]bool{}}
	if declared != nil {
		addDeclared(p, declared)
	}
	if history.Target == nil {
		return p
	}
	if g, err := history.Target(); err == nil {
		addStored(p, g)
	}
	return p
}

func addDeclared(p *plain.Precedents, declared *schema.Schema) {
	for _, label := range declared.VertexLabels {
		p.VertexLabels[label] = true
	}
	for _, label := range declared.EdgeLabels {
		p.EdgeLabels[label.Name] = true
	}
	for _, key := range declared.PropertyKeys {
		p.HasCaption = p.HasCaption || key.Name == format.CaptionProperty
	}
}

func addStored(p *plain.Precedents, g *graph.Graph) {
	catalog := g.Info.Catalog
	for _, label := range catalog.VertexLabels {
		p.VertexLabels[label.Name] = true
	}
	for _, label := range catalog.EdgeLabels {
		p.EdgeLabels[label.Name] = true
	}
	p.HasCaption = p.HasCaption || catalog.Key(format.CaptionProperty) != nil
	for _, entry := range g.Ledger.Jobs {
		if entry.State == ledger.Undone {
			continue
		}
		for _, digest := range entry.Captions {
			p.Earlier[digest] = true
		}
	}
}
