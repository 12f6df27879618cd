// Package acceptance holds only tests. They run the jgload binary against fresh graphs on the servers of
// `jgload local up`, and let JanusGraph alone judge the result: nothing is read back with jgload's own code.
//
// A longer search among random graphs:
//
//	go test -tags servers ./internal/acceptance -run TestRandomGraphs -timeout 0 -graphs 100 -seed 1000
//
// A random test that fails prints the command that replays it.
package acceptance
