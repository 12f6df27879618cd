package parsers_test

import (
	"errors"
	"fmt"
	"strings"

	"jgload/parsers"
	"jgload/schema"
)

// Each row of orders.csv gives a customer, a product, and an edge between them.
func ExampleMapping() {
	orders := parsers.Input{Path: "orders.csv", Format: parsers.Mapped, Mapping: &parsers.Mapping{
		Vertices: []parsers.MappedVertex{
			{Name: "buyer", Label: parsers.Cell{Value: "Customer"}, Key: "email"},
			{Name: "item", Label: parsers.Cell{Value: "Product"}, Key: "sku"},
		},
		Edges: []parsers.MappedEdge{{
			Label: parsers.Cell{Value: "bought"}, From: []string{"buyer"}, To: []string{"item"},
			Properties: []parsers.MappedProperty{{Name: "count", Cell: parsers.Cell{Column: "qty", Type: schema.Integer}}},
		}},
	}}
	if err := orders.Mapping.Validate(); err != nil {
		fmt.Println(err)
		return
	}
	fmt.Println(orders.Mapping.UsedColumns())
	// Output: [email sku qty]
}

// A program reads a format of its own, in which each line is an edge. The loader would run the iterator.
func ExampleRecords() {
	const text = "ann -> bo\nbo\n"
	edges := parsers.Input{Path: "friends", Records: func(yield func(parsers.TextRecord, error) bool) {
		for line := range strings.Lines(text) {
			line = strings.TrimSpace(line)
			from, to, found := strings.Cut(line, " -> ")
			record := parsers.TextRecord{Kind: parsers.Edge, Text: line, Label: "knows", From: from, To: to}
			if !found {
				record.Err = errors.New("expected an arrow")
			}
			if !yield(record, nil) {
				return
			}
		}
	}}
	for record := range edges.Records {
		fmt.Printf("%q %q %v\n", record.From, record.To, record.Err)
	}
	// Output:
	// "ann" "bo" <nil>
	// "bo" "" expected an arrow
}
