package server

import (
	"context"
	"encoding/base64"
	"fmt"

	"jgload/internal/archive"
	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
	"jgload/internal/store"
)

// variables implements store.Variables and store.LedgerVariables.
type variables struct{ client *gremlin.Client }

func (s variables) Read(ctx context.Context) (store.VariableList, error) { return s.ask(ctx, nil) }

func (s variables) Set(ctx context.Context, all []archive.Variable) error {
	for _, v := range all {
		if _, err := s.ask(ctx, []any{v.Name, v.TypeName, base64.StdEncoding.EncodeToString(v.Bare)}); err != nil {
			return err
		}
	}
	return nil
}

func (s variables) ask(ctx context.Context, given []any) (found store.VariableList, err error) {
	if err := submitJSON(ctx, s.client, groovy.Variables, map[string]any{"given": given}, &found, gremlin.AnySize()); err != nil {
		return found, fmt.Errorf("the graph's variables: %w", err)
	}
	return found, nil
}

const (
	readVariablesScript = `
def variables = graph.variables(), names = variables.keys().findAll { it.startsWith('jgload/') }
new org.apache.tinkerpop.shaded.jackson.databind.ObjectMapper().writeValueAsString(
  names.collectEntries { [it.substring('jgload/'.length()), variables.get(it).orElse('')] }.findAll { it.value })`

	// The jobs go first, so that a repeat never finds a job without its parts.
	removeVariablesScript = `
def variables = graph.variables(), names = variables.keys().findAll { it.startsWith('jgload/') }
names.toSorted { !it.startsWith('jgload/jobs/') }.each { variables.remove(it) }
[]`
)

func (s variables) ReadLedgerVariables(ctx context.Context) (found map[string]string, err error) {
	err = s.client.SubmitJSON(ctx, readVariablesScript, nil, &found)
	return found, err
}

func (s variables) RemoveLedgerVariables(ctx context.Context) error {
	_, err := s.client.Submit(ctx, removeVariablesScript, nil)
	return err
}
