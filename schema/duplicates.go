package schema

import (
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"iter"
	"os"
	"strings"
	"time"

	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/spill"
)

const (
	// sortMemory is all that a search for duplicates holds. The rest goes to temporary files.
	sortMemory  = 32 << 20
	scanTimeout = 30 * 24 * time.Hour

	// So many shared values are named, each with so many of its vertices.
	namedValues, namedVertices = 10, 5
)

// refuseDuplicates returns a *ConflictError if a unique index among the steps would hide a vertex.
func (g *Graph) refuseDuplicates(ctx context.Context, steps []step, opt ApplyOptions) error {
	shared, err := g.findDuplicates(ctx, steps, opt)
	if len(shared) == 0 {
		return err
	}
	return &ConflictError{
		"vertices share a value that a unique index allows only once, and nothing was changed", shared,
		"Change or remove those vertices (`jgload query 'g.V(ID).elementMap()'` shows one), or declare the index without unique.",
	}
}

// reportLateDuplicates is for after the indexes are enabled. Until they were filled, they could not refuse an equal value.
func (g *Graph) reportLateDuplicates(ctx context.Context, steps []step, opt ApplyOptions) error {
	shared, err := g.findDuplicates(ctx, steps, opt)
	if len(shared) == 0 {
		return err
	}
	return &ConflictError{
		"the schema was applied, but meanwhile vertices were given equal values, of which a unique index finds only one", shared,
		"Change or remove those vertices, and then run SchemaAction.REINDEX on the index in `jgload console`.",
	}
}

// findDuplicates scans the graph once for the unique indexes on existing data, and returns a line for each shared value.
func (g *Graph) findDuplicates(ctx context.Context, steps []step, opt ApplyOptions) ([]string, error) {
	var indexes []item
	for _, s := range steps {
		if s.Unique && s.reindex {
			indexes = append(indexes, s.item)
			opt.noticef("looking for vertices that share a value of the unique %v", s.ref())
		}
	}
	if len(indexes) == 0 {
		return nil, nil
	}
	store := spill.NewStore(spill.Options{Dir: cmp.Or(opt.TempDir, os.TempDir()), PageSize: 64 << 10, Memory: sortMemory / 4})
	defer store.Close()
	sorter := store.NewSorter(spill.ByBytes, sortMemory/2)
	if err := g.scanEntries(ctx, indexes, sorter.Add); err != nil {
		return nil, fmt.Errorf("looking for vertices that share a value: %w", err)
	}
	shared := describeDuplicates(sorter.Sorted)
	if err := store.Err(); err != nil {
		return nil, fmt.Errorf("looking for vertices that share a value: %w", err)
	}
	return shared, nil
}

// An entry is what a unique index would hold for a vertex: a digest of the index and the value, the vertex's id,
// a NUL, and the index and the value in words.
const digestSize = 16

var errBadEntries = errors.New("the server's answer is not a list of index entries")

func (g *Graph) scanEntries(ctx context.Context, indexes []item, yield func(entry []byte)) error {
	packed, err := pack(indexes)
	if err != nil {
		return err
	}
	return g.client.Stream(ctx, groovy.IndexEntries, map[string]any{"packed": packed}, func(answer any) error {
		text, _ := answer.(string)
		return splitEntries(text, yield)
	}, gremlin.EvaluationTimeout(scanTimeout))
}

// splitEntries reads Base64 of entries, each after its length in four bytes.
func splitEntries(text string, yield func(entry []byte)) error {
	rest, err := base64.StdEncoding.DecodeString(text)
	if err != nil {
		return errBadEntries
	}
	for len(rest) >= 4 {
		size := int(binary.BigEndian.Uint32(rest))
		if size < digestSize || size > len(rest)-4 {
			return errBadEntries
		}
		yield(rest[4 : 4+size])
		rest = rest[4+size:]
	}
	if len(rest) > 0 {
		return errBadEntries
	}
	return nil
}

// holders are the vertices that have one value.
type holders struct {
	value    string
	count    int
	firstIDs []string
}

func (h holders) String() string {
	more := textIf(h.count > len(h.firstIDs), fmt.Sprintf(" and %d more", h.count-len(h.firstIDs)))
	return fmt.Sprintf("  %s is on the vertices %s%s\n", h.value, strings.Join(h.firstIDs, ", "), more)
}

// describeDuplicates reads entries in order of their bytes, and returns a line for each value of several vertices.
func describeDuplicates(entries iter.Seq[[]byte]) (lines []string) {
	var previous []byte
	var current holders
	shared := 0
	endValue := func() {
		if current.count > 1 {
			shared++
		}
		if current.count > 1 && shared <= namedValues {
			lines = append(lines, current.String())
		}
	}
	for entry := range entries {
		if bytes.Equal(entry, previous) {
			continue // a LIST may repeat a value on one vertex
		}
		id, value, _ := strings.Cut(string(entry[digestSize:]), "\x00")
		if !bytes.HasPrefix(previous, entry[:digestSize]) {
			endValue()
			current = holders{value: value}
		}
		current.count++
		if current.count <= namedVertices {
			current.firstIDs = append(current.firstIDs, id)
		}
		previous = append(previous[:0], entry...)
	}
	endValue()
	if shared > namedValues {
		lines = append(lines, fmt.Sprintf("  and %d more values\n", shared-namedValues))
	}
	return lines
}
