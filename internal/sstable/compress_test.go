package sstable

import (
	"bytes"
	"math/rand/v2"
	"testing"

	"github.com/pierrec/lz4/v4"
)

// checkFramingBlock takes a row to start at each byte that is a multiple of every.
func checkFramingBlock(t *testing.T, plain []byte, every byte, room int) {
	t.Helper()
	var starts []uint32
	for at, b := range plain {
		if b%max(every, 1) == 0 {
			starts = append(starts, uint32(at)+3*chunkSize)
		}
	}
	block := appendFramingBlock(make([]byte, 0, room), plain, starts)
	back := make([]byte, len(plain))
	if n, err := lz4.UncompressBlock(block, back); err != nil || !bytes.Equal(back[:n], plain) {
		t.Fatalf("%d bytes come back as %d others: %v", len(plain), n, err)
	}
	// Cassandra's decoder, unlike the one above, demands that no match starts within twelve bytes of the end.
	if !bytes.HasSuffix(block, plain[max(0, len(plain)-12):]) {
		t.Fatalf("the block of %d bytes does not end in literals", len(plain))
	}
}

func TestFramingBlocksAreLZ4(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, size := range []int{1, 14, 15, 16, 47, 48, 49, 269, 270, 271, 525, chunkSize} {
		for _, longestGap := range []int{1, 20, 40, 600} {
			repeated := append(randomBytes(random, 20), make([]byte, 20)...)
			var plain []byte
			for len(plain) < size {
				plain = append(plain, repeated[random.IntN(21):21+random.IntN(20)]...)
				plain = append(plain, randomBytes(random, random.IntN(longestGap))...)
			}
			for _, every := range []byte{1, 7, 255} {
				checkFramingBlock(t, plain[:size], every, random.IntN(2)*2*chunkSize)
			}
		}
	}
}

func FuzzFramingBlock(f *testing.F) {
	f.Add(bytes.Repeat([]byte("\x00a row, and \x00another"), 20), byte(255))
	f.Fuzz(func(t *testing.T, plain []byte, every byte) {
		if len(plain) > 0 && len(plain) <= chunkSize {
			checkFramingBlock(t, plain, every, 2*chunkSize)
		}
	})
}

func TestFramingAndRepeatedTextAreCompressed(t *testing.T) {
	ratio := func(partitions []partition) float64 {
		info := write(t, t.TempDir(), 1, 1, partitions)
		return float64(info.Components[dataFile].Size) / float64(info.PlainBytes)
	}
	partitions := wideShape(3000)
	if got := ratio(partitions); got > 0.9 {
		t.Errorf("rows of random text shrank only to %.2f", got)
	}
	for _, p := range partitions {
		p.rows[0].value = bytes.Repeat([]byte("again "), 500)
	}
	if got := ratio(partitions); got > 0.25 {
		t.Errorf("repeated text shrank only to %.2f", got)
	}
}
