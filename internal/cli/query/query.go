// Package query runs one script of the user's on JanusGraph Server, and explains its failure in the user's terms.
package query

import (
	"context"
	"errors"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"time"

	"jgload/internal/client/gremlin"
)

const (
	// timeoutGrace lets the server report a timeout itself, which tells that it has rolled back.
	timeoutGrace        = 5 * time.Second
	statusServerTimeout = 598

	// interruptible makes the script's own loops heed a timeout, as traversals do.
	interruptible = "@groovy.transform.ThreadInterrupt import groovy.transform.ThreadInterrupt; "
)

// Query is a script with its variables.
type Query struct {
	Script    string
	Variables Variables
	Timeout   time.Duration // 0 for the server's limit
}

// Run calls yield with each result as it comes. Maps keep the server's order.
func (q Query) Run(ctx context.Context, server gremlin.Config, yield func(any) error) error {
	if q.Timeout > 0 {
		var cancel context.CancelFunc
		ctx, cancel = context.WithTimeout(ctx, q.Timeout+timeoutGrace)
		defer cancel()
	}
	server.OrderedMaps = true
	client, err := gremlin.Dial(ctx, server)
	if err != nil {
		return err
	}
	defer client.Close()

	// This g follows --graph, for which a server need not have a traversal source. reword counts on one added line.
	script := interruptible + "g = graph.traversal(); " + q.Variables.declarations + "[];\n" + q.Script
	bindings := map[string]any{boundValues: q.Variables.values}
	err = client.Stream(ctx, script, bindings, yield, gremlin.EvaluationTimeout(q.Timeout))
	if errors.Is(err, context.DeadlineExceeded) {
		return fmt.Errorf("no answer within --timeout %v; the query may still run, and commit: give it longer, or narrow it", q.Timeout)
	}
	if failure, ok := errors.AsType[*gremlin.ServerError](err); ok {
		failure.Message = reword(failure)
		return failure
	}
	return err
}

var (
	syntaxError     = regexp.MustCompile(`Script\d+\.groovy: \d+: (.*?) @ line (\d+), column (\d+)\.`)
	unknownVariable = regexp.MustCompile(`^No such property: (\S+) for class: Script\d+`)
	javaPackage     = regexp.MustCompile(`^(No signature of method: (?:static )?)(?:[a-z]\w*\.)+`)
)

// reword says in the user's terms what the server said in Java's.
func reword(failure *gremlin.ServerError) string {
	if failure.Code == statusServerTimeout {
		return "the query ran out of time: give it a longer --timeout, or narrow it"
	}
	if match := syntaxError.FindStringSubmatch(failure.Message); match != nil {
		line, _ := strconv.Atoi(match[2])
		return fmt.Sprintf("line %d, column %s: %s", max(1, line-1), match[3], match[1])
	}
	if match := unknownVariable.FindStringSubmatch(failure.Message); match != nil {
		return fmt.Sprintf("%s is not defined: quote it if it is text, or give --bind %[1]s=VALUE", match[1])
	}
	if strings.HasPrefix(failure.Message, "Error during serialization") {
		return "the script ran, but its result cannot be sent: end it with .toString(), or with ; []"
	}
	return javaPackage.ReplaceAllString(failure.Message, "$1")
}
