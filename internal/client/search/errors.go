package search

import (
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"jgload/internal/client/access"
)

// errStranger quotes nothing of the reply, which could be any page of any server.
var errStranger = errors.New("the reply is not that of Elasticsearch or OpenSearch")

// connectionError is a request that got no whole reply.
type connectionError struct{ error }

func (e connectionError) Unwrap() error { return e.error }

func explainConnection(err error) error {
	if refused := access.Search.Explain(err.Error()); refused != nil {
		return refused
	}
	return connectionError{err}
}

// serverError is the server's verdict on a request, or on an item or a shard of it.
type serverError struct {
	Status   int          `json:"-"` // 0 where the server gives none
	Type     string       `json:"type"`
	Reason   string       `json:"reason"`
	CausedBy *serverError `json:"caused_by"`
}

func errorOfReply(status int, body []byte) error {
	var reply struct {
		Error serverError `json:"error"`
	}
	_ = decode(body, &reply) // a proxy's page says no more than its status
	if status == http.StatusBadRequest && reply.Error.Type == "" && strings.Contains(string(body), "HTTPS") {
		return access.Errorf("the server speaks only TLS there; give --search-tls, or a --search URL that starts with https://")
	}
	reply.Error.Status = status
	return &reply.Error
}

func (e *serverError) Error() string {
	if e.Type == "" {
		return fmt.Sprintf("HTTP status %d (%s)", e.Status, cmp.Or(http.StatusText(e.Status), "unknown"))
	}
	text := e.Type + ": " + e.Reason
	if e.CausedBy != nil {
		text += ": " + e.CausedBy.Error()
	}
	return text
}

// has reports whether the error or one of its causes is of one of the types.
func (e *serverError) has(types ...string) bool {
	return e != nil && (slices.Contains(types, e.Type) || e.CausedBy.has(types...))
}

func (e *serverError) isBlock() bool { return e.has("cluster_block_exception") }

func (e *serverError) isFullDisk() bool {
	return e.isBlock() && (strings.Contains(e.Reason, "flood-stage") || strings.Contains(e.Reason, "allow delete"))
}

func (e *serverError) isBusy() bool {
	return e.Status == http.StatusTooManyRequests && !e.isFullDisk() ||
		e.has("es_rejected_execution_exception", "rejected_execution_exception", "circuit_breaking_exception")
}

func (e *serverError) isAway() bool {
	return slices.Contains([]int{http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout}, e.Status) ||
		e.has("unavailable_shards_exception", "no_shard_available_action_exception", "shard_not_found_exception",
			"illegal_index_shard_state_exception", "node_closed_exception", "node_disconnected_exception",
			"node_not_connected_exception", "connect_transport_exception", "already_closed_exception")
}

// isOfDocument reports whether the fault lies in the document that was sent, rather than in the index or the request.
func (e *serverError) isOfDocument() bool {
	return e.Status == http.StatusBadRequest &&
		(e.has("mapper_parsing_exception", "document_parsing_exception", "strict_dynamic_mapping_exception") ||
			e.has("illegal_argument_exception") && strings.Contains(strings.ToLower(e.Reason), "field"))
}

// verdictOf returns the server's part of an error, which is empty if there is none.
func verdictOf(err error) *serverError {
	verdict, _ := errors.AsType[*serverError](err)
	return cmp.Or(verdict, &serverError{})
}

func isAway(err error) bool {
	_, isBroken := errors.AsType[connectionError](err)
	return isBroken || verdictOf(err).isAway()
}

func isTransient(err error) bool { return isAway(err) || verdictOf(err).isBusy() }

// IsMissingIndex reports whether a request failed because its index is not there.
func IsMissingIndex(err error) bool { return verdictOf(err).has("index_not_found_exception") }

// advise adds to an error what mends it.
func advise(err error) error {
	switch verdict := verdictOf(err); {
	case verdict.isFullDisk():
		return fmt.Errorf("the search server's disk is full (%w); make room there, and run the same command again", err)
	case verdict.isBlock() && !verdict.isAway():
		return fmt.Errorf("%w; lift that block, and run the same command again", err)
	case verdict.Status == http.StatusUnauthorized:
		return access.Search.LoginRefused()
	case verdict.Status == http.StatusForbidden || verdict.has("security_exception"):
		return access.Errorf("the login may not do that (%w); grant it, or give another --search-user", err)
	case verdict.Status/100 == 3:
		return access.Errorf("%w; jgload follows no redirect, so give the final address with --search", err)
	}
	return err
}

// contactError is for the first request to a host.
func (h *host) contactError(err error) error {
	const wayOut = "--search none leaves the search server to JanusGraph"
	err = advise(err)
	if _, isRefused := errors.AsType[*access.Error](err); isRefused {
		return fmt.Errorf("connecting to the search server at %s: %w (%s)", h.url, err, wayOut)
	}
	tlsAdvice := ""
	if h.login.TLS == nil {
		tlsAdvice = ", and give --search-tls if it has TLS"
	}
	return fmt.Errorf("cannot connect to the search server at %s (set it with --search%s; %s): %w", h.url, tlsAdvice, wayOut, err)
}
