package step

import (
	"slices"

	"jgload/internal/graph/ledger"
	"jgload/internal/janus"
	"jgload/internal/store"
)

// PartsOf lists a job's parts. Vertices go first, so that no index entry leads nowhere for long.
func PartsOf(entry *ledger.Job) (parts []store.Part) {
	for table, count := range entry.Parts {
		for index := range count {
			parts = append(parts, store.Part{Table: janus.Table(table), Index: index, Of: count})
		}
	}
	return parts
}

// DeliveryOf finds the record of a part.
func DeliveryOf(deliveries []ledger.Delivery, part store.Part) (ledger.Delivery, bool) {
	i := slices.IndexFunc(deliveries, func(d ledger.Delivery) bool { return d.Table == part.Table && d.Index == part.Index })
	if i < 0 {
		return ledger.Delivery{}, false
	}
	return deliveries[i], true
}

// IndexEntrySize is about how many bytes an index entry takes in the shuffle, beside its values.
const IndexEntrySize = 22
