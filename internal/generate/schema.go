package generate

import (
	"fmt"
	"strings"
)

// KeyProperty is the property that holds a vertex's source key.
const KeyProperty = "bulkLoader.vertex.id"

// Index is a composite index on one property key.
type Index struct{ Name, Key string }

var byKey = Index{"byBulkLoaderVertexId", KeyProperty}

type column struct{ name, javaType string }

var labelColumn = column{"label", "String"}

// columns lists the point file's value columns.
func (g *Graph) columns() []column {
	switch g.opt.Shape {
	case Narrow:
		return nil
	case Shared:
		return []column{{"country", "String"}}
	}
	return []column{
		{"orderNo", "String"}, {"status", "String"}, {"appTime", "String"}, {"status2", "String"},
		{"historyOverdueTime", "Integer"}, {"currentOverdueTime", "Integer"}, {"Identification", "String"},
		{"vlabel", "Integer"}, {"phoneNum", "Long"}, {"bankCardNum", "String"},
	}
}

// Indexes lists the schema's indexes.
func (g *Graph) Indexes() []Index {
	switch g.opt.Shape {
	case Narrow:
		return []Index{byKey}
	case Shared:
		return []Index{{"byCountry", "country"}, byKey}
	}
	return []Index{{"byPhoneComposite", "phoneNum"}, {"byOrderComposite", "orderNo"}, byKey}
}

func (g *Graph) keyType() string {
	if g.opt.Keys == StringKeys {
		return "String"
	}
	return "Integer"
}

// schemaFile lists the property keys in the order of the columns, which is how a load names the columns of a point
// file that has no header.
func (g *Graph) schemaFile() []byte {
	keys := append(g.columns(), column{KeyProperty, g.keyType()})
	return schemaText(vertexLabels[:], edgeLabels[:], keys, g.Indexes())
}

func schemaText(vertexLabels, edgeLabels []string, keys []column, indexes []Index) []byte {
	b := fmt.Appendf(nil, "vertexLabels: [%s]\n\nedgeLabels:\n", strings.Join(vertexLabels, ", "))
	for _, label := range edgeLabels {
		b = fmt.Appendf(b, "  %s: {multiplicity: MULTI}\n", label)
	}
	b = append(b, "\npropertyKeys:\n"...)
	for _, key := range keys {
		b = fmt.Appendf(b, "  %s: {type: %s}\n", key.name, key.javaType)
	}
	b = append(b, "\nindexes:\n"...)
	for _, index := range indexes {
		b = fmt.Appendf(b, "  %s: {keys: [%s]}\n", index.Name, index.Key)
	}
	return b
}
