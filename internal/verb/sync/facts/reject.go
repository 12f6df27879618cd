package facts

import (
	"encoding/hex"
	"encoding/json"
	"fmt"
	"strconv"

	"github.com/zeebo/xxh3"

	"jgload/internal/janus"
	"jgload/internal/source/binlog"
	"jgload/internal/source/mysql"
)

// Reject is a part of a row that the graph cannot take, as a line of the rejects file.
type Reject struct {
	Source string `json:"file"`
	Line   int64  `json:"line"` // the row of its transaction or its snapshot
	Reason string `json:"reason"`
	Text   string `json:"text"`
	Event  string `json:"event,omitempty"`
	Change int    `json:"-"` // its place among those that were planned
}

// Reject is for a part of what the row gives after the step.
func (s *Step) Reject(reason error, inSnapshot bool) Reject {
	reject := s.After.Reject(s.Source, s.Change.At.Rows+1, reason)
	reject.Event = eventID(s.Change, inSnapshot)
	reject.Change = s.Place
	return reject
}

// Reject shows the mapped columns as JSON.
func (r *Row) Reject(s *Source, line int64, reason error) Reject {
	shown := map[string]any{}
	for _, name := range s.columns {
		i := mysql.Find(r.layout.Columns, name)
		switch column := r.layout.Columns[i]; {
		case r.cells[i] == nil:
			shown[name] = nil
		case column.IsBinary() || column.Type == "BIT":
			shown[name] = hex.EncodeToString(r.cells[i])
		default:
			shown[name] = string(r.cells[i])
		}
	}
	text, _ := json.Marshal(shown)
	return Reject{Source: s.Name, Line: line, Reason: reason.Error(), Text: string(text)}
}

// eventID names a change, in the same way whenever it is read.
func eventID(c *binlog.Change, snapshot bool) string {
	if !snapshot {
		return fmt.Sprintf("%s#%d", c.At.Transaction, c.At.Rows+1)
	}
	var cells []byte
	for _, cell := range c.After {
		cells = append(janus.AppendField(cells, cell), strconv.FormatBool(cell == nil)[0])
	}
	return fmt.Sprintf("snapshot:%s#%x", c.Table, xxh3.Hash128(cells).Bytes())
}
