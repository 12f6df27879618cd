package mirror

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"jgload/internal/janus"
	"jgload/internal/rules"
	"jgload/internal/source/binlog"
	"jgload/internal/source/mysql"
)

// Reject is a part of a change that cannot be made, as a line of the rejects file.
type Reject struct {
	Source string `json:"file"`
	Line   int64  `json:"line"` // the row of its transaction or its snapshot
	Reason string `json:"reason"`
	Text   string `json:"text"`
	Event  string `json:"event,omitempty"`
	Change int    `json:"-"` // its place among those that were planned
}

// missingEnd is why an edge cannot be made. It is excused if the edge's row has gone since, or if only a partner creates
// such vertices, which says so when it brings this one.
type missingEnd struct {
	error
	isExcused bool
}

// leniency is what does not count as a bad record.
type leniency struct {
	skipsMissing bool
	// postpones is for a graph that may hold what the tables have lost, which can stand in the way of what they have.
	postpones bool
}

// leaveOut notes that the graph could not take parts of a row, and returns the reasons that make bad records.
func (p *Plan) leaveOut(reasons []error, allowed leniency) (bad []error) {
	if allowed.postpones && slices.ContainsFunc(reasons, rules.IsViolation) {
		p.Postponed = true
		return nil
	}
	for _, reason := range reasons {
		p.LacksEdges = true
		if missing, isMissing := reason.(missingEnd); isMissing && (missing.isExcused || allowed.skipsMissing) {
			p.Skipped++
		} else {
			bad = append(bad, reason)
		}
	}
	return bad
}

func (m *Mirror) show(n name) string {
	slot := m.mapping.Slots[n.slot]
	return fmt.Sprintf("%s with %s %s", labelOr(n.label), slot.Name, janus.Text(slot.Type, []byte(n.key)))
}

// rowText is the named columns as JSON, for the rejects file.
func rowText(layout *binlog.Layout, row mysql.Row, names []string) string {
	cells := map[string]any{}
	for _, name := range names {
		switch i := mysql.Find(layout.Columns, name); {
		case row[i] == nil:
			cells[name] = nil
		case layout.Columns[i].IsBinary() || layout.Columns[i].Type == "BIT":
			cells[name] = hex.EncodeToString(row[i])
		default:
			cells[name] = string(row[i])
		}
	}
	text, _ := json.Marshal(cells)
	return string(text)
}
