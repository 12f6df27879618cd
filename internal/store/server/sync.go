package server

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"

	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/store"
	"jgload/internal/work"
)

// maxPlanBytes is as large as a plan need be. Larger ones are no quicker for each change.
const maxPlanBytes = 256 << 10

// syncScript implements store.SyncScript.
type syncScript struct {
	client      *gremlin.Client
	text        string
	lists       []string // the names of its lists of statements
	onCassandra bool
	limit       int // on a plan's bytes, once that is known
}

func (t transactions) SyncScript(ctx context.Context, info *store.Info, lists []store.Statements) (store.SyncScript, error) {
	s := &syncScript{client: t.client, text: syncScriptText(info.Version, lists), lists: []string{}, onCassandra: info.OnCassandra()}
	for _, list := range lists {
		s.lists = append(s.lists, list.Name)
	}
	if len(lists) == 0 {
		return s, nil
	}
	return s, s.compile(ctx, lists)
}

// syncScriptText puts the statements first, so that their variables are their own.
func syncScriptText(version string, lists []store.Statements) string {
	var text strings.Builder
	text.WriteString("def jgloadStatements = [\n")
	for _, list := range lists {
		text.WriteString("[")
		for _, statement := range list.Texts {
			text.WriteString("{ g, graph, row, before, event ->\n" + statement + "\n},")
		}
		text.WriteString("],\n")
	}
	text.WriteString("]\ndef jgloadLedger = { action, row, given ->\n" + ledgerScript + "\n}\n")
	return text.String() + groovy.ForVersion(version, groovy.ApplyPlan) + groovy.Elements + groovy.Mixed + groovy.ElasticWrites
}

// compile names the statement that is to blame, if the server refuses the script.
func (s *syncScript) compile(ctx context.Context, lists []store.Statements) error {
	_, failure := s.Apply(ctx, nil, store.Fence{}, false)
	if _, refused := errors.AsType[*gremlin.ServerError](failure); !refused || gremlin.IsTransient(failure) {
		return failure
	}
	for _, list := range lists {
		for n, statement := range list.Texts {
			if _, err := s.client.Submit(ctx, "def unused = { g, graph, row, before, event -> "+statement+"\n}\n[]", nil); err != nil {
				return work.Refuse("statement %d for %s does not compile: %v", n+1, list.Name, err)
			}
		}
	}
	return failure
}

func (s *syncScript) Limit(ctx context.Context) (int, error) {
	if s.limit > 0 {
		return s.limit, nil
	}
	limit, err := largestRequest(maxPlanBytes, func(size int) error {
		_, err := s.Apply(ctx, make([]byte, size+size/16), store.Fence{}, false)
		return err
	})
	if err != nil {
		return 0, err
	}
	s.limit = limit
	return limit, nil
}

// Apply only compiles the script if there is no fence.
func (s *syncScript) Apply(ctx context.Context, records []byte, fence store.Fence, again bool) (int64, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout+10*time.Second)
	defer cancel()
	options := []gremlin.Option{gremlin.EvaluationTimeout(requestTimeout)}
	if fence.Key != "" {
		options = append(options, gremlin.AnySize()) // one change may be larger than Limit
	}
	results, err := s.client.Submit(ctx, s.text, map[string]any{"jgload": map[string]any{
		"records": base64.StdEncoding.EncodeToString(records), "lists": s.lists, "row": fence.Key, "head": fence.Head, "again": again,
		"plan": fence.Plan, "onCassandra": s.onCassandra,
	}}, options...)
	if err != nil {
		return 0, fmt.Errorf("writing through JanusGraph Server: %w", err)
	}
	return results[0].(int64), nil
}
