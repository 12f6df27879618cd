package gremlin

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"time"
	"unicode/utf8"
)

const (
	mimeType = "application/vnd.gremlin-v3.0+json"
	// resultsPerMessage replaces the server's 64, at which long replies are mostly framing.
	resultsPerMessage = 1000
)

type request struct {
	id       string
	script   string
	bindings map[string]any
	aliases  map[string]string
	timeout  time.Duration
	anySize  bool
	session  string // empty outside one
}

// typed is GraphSON's wrapper for every value that plain JSON cannot tell apart.
type typed struct {
	Type  string `json:"@type"`
	Value any    `json:"@value"`
}

func newRequest(config Config, script string, bindings map[string]any) *request {
	var id [16]byte
	rand.Read(id[:])
	r := &request{
		id:       fmt.Sprintf("%x-%x-%x-%x-%x", id[:4], id[4:6], id[6:8], id[8:10], id[10:]),
		script:   script,
		bindings: bindings,
		aliases:  map[string]string{},
	}
	if config.Graph != "" {
		r.aliases["graph"] = config.Graph
	}
	if config.Traversal != "" {
		r.aliases["g"] = config.Traversal
	}
	return r
}

func (r *request) frame() ([]byte, error) {
	bindings, err := encode(r.bindings)
	if err != nil {
		return nil, fmt.Errorf("encoding the bindings: %w", err)
	}
	args := map[string]any{
		"gremlin":   r.script,
		"language":  "gremlin-groovy",
		"bindings":  bindings,
		"aliases":   r.aliases,
		"batchSize": typed{"g:Int32", resultsPerMessage},
	}
	if r.timeout > 0 {
		// The server reads 0 as no limit.
		args["evaluationTimeout"] = typed{"g:Int64", max(1, r.timeout.Milliseconds())}
	}
	if r.session != "" {
		args["session"], args["manageTransaction"] = r.session, true
	}
	return makeFrame(r.id, "eval", args)
}

func makeFrame(id, op string, args map[string]any) ([]byte, error) {
	var frame bytes.Buffer
	frame.WriteByte(byte(len(mimeType)))
	frame.WriteString(mimeType)
	encoder := json.NewEncoder(&frame)
	encoder.SetEscapeHTML(false)
	processor := ""
	if args["session"] != nil {
		processor = "session"
	}
	err := encoder.Encode(map[string]any{"requestId": typed{"g:UUID", id}, "op": op, "processor": processor, "args": args})
	return frame.Bytes(), err
}

// encode returns what encoding/json marshals to the GraphSON of value.
func encode(value any) (any, error) {
	switch v := value.(type) {
	case nil, bool:
		return v, nil
	case string:
		if !utf8.ValidString(v) {
			return nil, fmt.Errorf("%.40q is not valid UTF-8", v)
		}
		return v, nil
	case int8:
		return typed{"gx:Byte", v}, nil
	case int16:
		return typed{"gx:Int16", v}, nil
	case int32:
		return typed{"g:Int32", v}, nil
	case int, int64:
		return typed{"g:Int64", v}, nil
	case float32:
		return encodeFloat("g:Float", v), nil
	case float64:
		return encodeFloat("g:Double", v), nil
	case []byte:
		return typed{"gx:ByteBuffer", append([]byte{}, v...)}, nil
	case time.Time:
		return typed{"g:Date", v.UnixMilli()}, nil
	case Instant:
		return typed{"gx:Instant", v.UTC().Format(time.RFC3339Nano)}, nil
	case UUID:
		return typed{"g:UUID", v}, nil
	case Char:
		return typed{"gx:Char", v}, nil
	case RelationID:
		return typed{"janusgraph:RelationIdentifier", map[string]any{"relationId": v}}, nil
	}

	var items []any
	switch v := reflect.ValueOf(value); v.Kind() {
	case reflect.Slice, reflect.Array:
		for _, item := range v.Seq2() {
			items = append(items, item.Interface())
		}
		return encodeItems("g:List", items)
	case reflect.Map:
		for key, item := range v.Seq2() {
			items = append(items, key.Interface(), item.Interface())
		}
		return encodeItems("g:Map", items)
	}
	return nil, fmt.Errorf("a %T has no GraphSON form", value)
}

func encodeItems(name string, items []any) (any, error) {
	encoded := make([]any, len(items))
	for i, item := range items {
		var err error
		encoded[i], err = encode(item)
		if err != nil {
			return nil, err
		}
	}
	return typed{name, encoded}, nil
}

func encodeFloat[F float32 | float64](name string, value F) typed {
	switch f := float64(value); {
	case math.IsNaN(f):
		return typed{name, "NaN"}
	case math.IsInf(f, 1):
		return typed{name, "Infinity"}
	case math.IsInf(f, -1):
		return typed{name, "-Infinity"}
	case f == 0 && math.Signbit(f):
		// The server would read "-0" as an integer and lose the sign.
		return typed{name, json.Number("-0.0")}
	}
	return typed{name, value}
}
