//go:build servers

package acceptance

import "testing"

func TestAUniqueIndexOverEqualValuesIsRefused(t *testing.T) {
	t.Parallel()
	g := newGraph(t)
	g.load(0, g.file("people.csv", "~id,email", "1,a@example.org", "2,a@example.org", "3,b@example.org"))
	unique := g.file("unique.yaml", "indexes: {byEmail: {keys: [email], unique: true}}")
	g.untouched(func() {
		g.run(2, "schema", "apply", unique).says("byEmail", `email="a@example.org"`)
		g.load(2, "--schema", unique, g.file("more.csv", "~id,email", "4,c@example.org")).says(`email="a@example.org"`)
	})
	g.answers("g.V().has('email', 'a@example.org').count()", "2")
}
