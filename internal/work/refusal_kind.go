package work

// RefuseAs returns a Refusal that errors.Is also takes for a kind of error, whose text it does not show.
func RefuseAs(kind error, format string, args ...any) error {
	return refusalOfKind{Refuse(format, args...), kind}
}

type refusalOfKind struct {
	error
	kind error
}

func (r refusalOfKind) Unwrap() []error { return []error{r.error, r.kind} }
