package jsontree

import (
	"fmt"

	"github.com/go-json-experiment/json/jsontext"

	"jgload/internal/format"
)

// Within reads the object or array that comes next, calling visit for each member or element.
func Within(in *jsontext.Decoder, kind jsontext.Kind, what string, visit func(name string) error) error {
	token, err := in.ReadToken()
	switch {
	case err != nil:
		return err
	case token.Kind() != kind:
		return fmt.Errorf("found %s, expected %s", format.Show([]byte(token.String())), what)
	case in.StackDepth() > format.MaxDepth:
		return ErrDeep
	}
	for in.PeekKind() != '}' && in.PeekKind() != ']' {
		name := ""
		if kind == '{' {
			token, err = in.ReadToken()
			if err != nil {
				return err
			}
			name = token.String()
		}
		if err := visit(name); err != nil {
			return err
		}
	}
	_, err = in.ReadToken()
	return err
}
