package export

import (
	"context"
	"encoding/base64"
	"fmt"
	"time"

	"jgload/internal/archive"
	"jgload/internal/client/gremlin"
	"jgload/internal/client/groovy"
)

const requestTimeout = 5 * time.Minute

// Variables are a graph's variables in order of name, less those of the ledger.
type Variables struct {
	Kept []archive.Variable
	// LeftOut names those whose values are of none of the schema's types.
	LeftOut []string
}

// ReadVariables asks the server for them.
func ReadVariables(ctx context.Context, server *gremlin.Client) (Variables, error) {
	return askVariables(ctx, server, nil)
}

// SetVariables gives a graph the variables of an export.
func SetVariables(ctx context.Context, server *gremlin.Client, variables []archive.Variable) error {
	for _, v := range variables {
		if _, err := askVariables(ctx, server, []any{v.Name, v.TypeName, base64.StdEncoding.EncodeToString(v.Bare)}); err != nil {
			return err
		}
	}
	return nil
}

func askVariables(ctx context.Context, server *gremlin.Client, given []any) (found Variables, err error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if err := server.SubmitJSON(ctx, groovy.Variables, map[string]any{"given": given}, &found, gremlin.AnySize()); err != nil {
		return found, fmt.Errorf("the graph's variables: %w", err)
	}
	return found, nil
}
