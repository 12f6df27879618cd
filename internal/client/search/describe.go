package search

import (
	"context"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

func indexPath(index string) string { return "/" + url.PathEscape(index) }

// IdentityQuery follows the path of an index, or the root's for the cluster, to ask for its identity.
const IdentityQuery = "?filter_path=cluster_uuid,*.settings.index.uuid"

// ReadIdentity takes the reply to that.
func ReadIdentity(index string, body []byte) (Identity, error) {
	if index == "" {
		var cluster struct {
			UUID Identity `json:"cluster_uuid"`
		}
		if decode(body, &cluster) != nil || cluster.UUID == "" {
			return "", errStranger
		}
		if cluster.UUID == "_na_" {
			return "", &serverError{Status: http.StatusServiceUnavailable, Type: "no cluster", Reason: "the node has not joined one yet"}
		}
		return cluster.UUID, nil
	}
	var indexes map[string]struct {
		Settings struct {
			Index struct {
				UUID string `json:"uuid"`
			} `json:"index"`
		} `json:"settings"`
	}
	err := decode(body, &indexes)
	var uuids []string
	for _, found := range indexes {
		uuids = append(uuids, found.Settings.Index.UUID)
	}
	if err != nil || len(uuids) == 0 || slices.Contains(uuids, "") {
		return "", errStranger
	}
	slices.Sort(uuids)
	return Identity(strings.Join(uuids, ",")), nil
}

// Description is how an index is made.
type Description struct {
	Aliases map[string]map[string]any `json:"aliases"`
	// Settings has whole names, such as index.uuid.
	Settings map[string]any `json:"settings"`
	Mappings struct {
		Field
		Source struct {
			Enabled  *bool    `json:"enabled"`
			Mode     string   `json:"mode"`
			Includes []string `json:"includes"`
			Excludes []string `json:"excludes"`
		} `json:"_source"`
		Routing struct {
			Required bool `json:"required"`
		} `json:"_routing"`
	} `json:"mappings"`
}

// Setting returns "" for one that is not set.
func (d *Description) Setting(name string) string {
	value, _ := d.Settings[name].(string)
	return value
}

// Field is a field of a mapping, or an object with more of them.
type Field struct {
	Type       string           `json:"type"`
	Properties map[string]Field `json:"properties"`
}

// Types returns the type of each field within an object, by its dotted name.
func (f Field) Types() map[string]string {
	types := map[string]string{}
	for name, field := range f.Properties {
		if field.Type != "" && field.Type != "object" {
			types[name] = field.Type
			continue
		}
		for inner, kind := range field.Types() {
			types[name+"."+inner] = kind
		}
	}
	return types
}

// Describe returns the index of a name, or all that an alias stands for, or none.
func (c *Client) Describe(ctx context.Context, index string) (found []*Description, _ error) {
	r := request{http.MethodGet, indexPath(index) + "?flat_settings=true", nil}
	reply, err := call(ctx, c, r, func(*map[string]Description) error { return nil })
	if IsMissingIndex(err) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	for _, description := range *reply {
		found = append(found, &description)
	}
	return found, nil
}
