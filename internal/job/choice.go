package job

import (
	"slices"
	"strings"

	"jgload/internal/work"
)

// CheckChoice refuses a flag's value unless it is empty or one of those allowed.
func CheckChoice[T ~string](flag string, value T, allowed ...T) error {
	if value == "" || slices.Contains(allowed, value) {
		return nil
	}
	var names []string
	for _, name := range allowed {
		names = append(names, string(name))
	}
	return work.Refuse("%s is %q; expected one of %s", flag, value, strings.Join(names, ", "))
}
