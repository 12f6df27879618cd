package job

import (
	"encoding/hex"
	"encoding/json"

	"github.com/zeebo/xxh3"
)

// Digest sums up values by their JSON. The ledger stores digests, so a change to what goes into one is a change of its format.
func Digest(parts ...any) string {
	text, _ := json.Marshal(parts)
	sum := xxh3.Hash128(text).Bytes()
	return hex.EncodeToString(sum[:])
}
