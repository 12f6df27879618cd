// Records slowly loads a ring of its own records, so that it can be killed halfway. It is built in the release's source tree.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"jgload/loader"
	"jgload/parsers"
)

const size = 150

func ring(yield func(parsers.TextRecord, error) bool) {
	for i := range size {
		key, name := fmt.Sprint(i), fmt.Sprint("n", i%7)
		vertex := parsers.TextRecord{Kind: parsers.Vertex, Label: "item", Key: key, Values: map[string][]string{"name": {name}}}
		edge := parsers.TextRecord{Kind: parsers.Edge, Label: "next", From: key, To: fmt.Sprint((i + 1) % size)}
		if !yield(vertex, nil) || !yield(edge, nil) {
			return
		}
	}
}

func main() {
	_, err := loader.Load(context.Background(), loader.Options{
		Connection: loader.Connection{GremlinURL: os.Args[1], Graph: os.Args[2]},
		Inputs:     []loader.Input{{Path: "feed", Records: ring}},
		Engine:     "cql",
		Rate:       17,
		Workers:    1,
		TempDir:    "temp",
	})
	if err != nil {
		log.Fatal(err)
	}
}
