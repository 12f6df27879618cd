package position

import (
	"encoding/json"
	"testing"
)

// A stored position must open whole in every later release.
func TestSyncPositionOfVersion1OpensWhole(t *testing.T) {
	const stored = `{"version":1,"id":"20261226-203005-v3qofq","owner":"20261226-210000-abcdef","serial":7,"mapping":"4f","server":"1","complete":true,` +
		`"job":"20261226-203006-qwerty","vertices":3,"time":1798316405000001,"at":{"file":"binlog.000002","offset":157,"created":1798316400,"gtid":"0-1-9","by_gtid":true},` +
		`"snapshot":{"dir":"/tmp/copy","taken":"2026-12-26T20:30:05Z","reconcile":true,"sources":"9a","step":1,"rows":500},` +
		`"pending":{"at":{"file":"binlog.000002","offset":157,"transaction":"0-1-10","rows":8000},"name":"20261226-210000-abcdef/6","vertices":-1}}`
	var state State
	if err := json.Unmarshal([]byte(stored), &state); err != nil {
		t.Fatal(err)
	}
	if again, _ := json.Marshal(state); string(again) != stored {
		t.Errorf("it reads as\n%s", again)
	}
}
