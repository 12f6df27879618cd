package work

// A batch is full with so many items, or so many bytes of them.
const batchItems, batchBytes = 512, 2 << 20

// Batch gathers items that are cheaper to look up together than one by one.
type Batch[T any] struct {
	// Flush gets the items, and must not keep the slice.
	Flush func([]T) error
	items []T
	size  int
}

// Add adds an item, and flushes the batch if it is full.
func (b *Batch[T]) Add(item T) error { return b.AddLarge(item, 0) }

// AddLarge is Add for an item that holds so many bytes.
func (b *Batch[T]) AddLarge(item T, size int) error {
	b.items = append(b.items, item)
	b.size += size
	if len(b.items) < batchItems && b.size < batchBytes {
		return nil
	}
	return b.Finish()
}

// Finish flushes the items that are left.
func (b *Batch[T]) Finish() error {
	if len(b.items) == 0 {
		return nil
	}
	err := b.Flush(b.items)
	clear(b.items)
	b.items = b.items[:0]
	b.size = 0
	return err
}
