package cassandra

import (
	"maps"
	"math"
	"net"
	"slices"
	"strings"
	"testing"
)

// twoDataCenters has the tokens a10 b20 a30 x40 c50 y60 d70 b80. The nodes a and b share a rack, and so do c and d.
func twoDataCenters() []Node {
	return []Node{
		{ID: "a", DataCenter: "west", Rack: "1", Tokens: []int64{10, 30}},
		{ID: "b", DataCenter: "west", Rack: "1", Tokens: []int64{20, 80}},
		{ID: "c", DataCenter: "west", Rack: "2", Tokens: []int64{50}},
		{ID: "d", DataCenter: "west", Rack: "2", Tokens: []int64{70}},
		{ID: "x", DataCenter: "east", Rack: "1", Tokens: []int64{40}},
		{ID: "y", DataCenter: "east", Rack: "1", Tokens: []int64{60}},
		{ID: "z", DataCenter: "east", Rack: "2"}, // it only coordinates
	}
}

func replication(strategy string, options ...string) map[string]string {
	settings := map[string]string{"class": "org.apache.cassandra.locator." + strategy}
	for pair := range slices.Chunk(options, 2) {
		settings[pair[0]] = pair[1]
	}
	return settings
}

func ownersOf(p Placement, token int64) string {
	var ids []string
	for _, node := range p.Members(p.Group(p.Stretch(token))) {
		ids = append(ids, node.ID)
	}
	slices.Sort(ids)
	return strings.Join(ids, "")
}

func TestPlacement(t *testing.T) {
	const simple, byTopology = "SimpleStrategy", "NetworkTopologyStrategy"
	for _, c := range []struct {
		replication map[string]string
		owners      string // of the ranges that end at 10, 20 and so on
		cuts        int
	}{
		{replication(simple, "replication_factor", "1"), "a b a x c y d b", 8},
		{replication(simple, "replication_factor", "3"), "abx abx acx cxy cdy bdy abd abx", 6},
		{replication(simple, "replication_factor", "9"), strings.Repeat("abcdxy ", 8), 0},
		{replication(byTopology, "west", "1", "east", "0", "north", "2"), "a b a c c d d b", 6},
		{replication(byTopology, "west", "2"), "ac bc ac bc bc bd bd bc", 6},
		{replication(byTopology, "west", "3"), "abc abc acd bcd bcd abd abd abc", 4},
		{replication(byTopology, "west", "2", "east", "1"), "acx bcx acx bcx bcy bdy bdx bcx", 8},
		{replication(byTopology, "west", "5", "east", "2"), strings.Repeat("abcdxy ", 8), 0},
	} {
		p := Place(twoDataCenters(), c.replication)
		if p.Unknown != nil || len(p.Cuts) != c.cuts {
			t.Fatalf("%v: cuts at %v (%v), want %d", c.replication, p.Cuts, p.Unknown, c.cuts)
		}
		owners := strings.Fields(c.owners)
		want := map[int64]string{math.MinInt64 + 1: owners[0], 81: owners[0], math.MaxInt64: owners[0]}
		for i, nodes := range owners {
			want[int64(10*i+1)] = nodes
			want[int64(10*i+10)] = nodes
		}
		for token, nodes := range want {
			if got := ownersOf(p, token); got != nodes {
				t.Errorf("%v: the token %d is on %s, want %s", c.replication, token, got, nodes)
			}
		}
	}
}

func TestPlacementThatCannotBeKnown(t *testing.T) {
	byTopology := replication("NetworkTopologyStrategy", "west", "2")
	withoutRack, withGhost := twoDataCenters(), twoDataCenters()
	withoutRack[1].Rack = ""
	withGhost[6].Tokens = []int64{40}
	for why, p := range map[string]Placement{
		"EverywhereStrategy": Place(twoDataCenters(), replication("EverywhereStrategy")),
		"own.SimpleStrategy": Place(twoDataCenters(), map[string]string{"class": "own.SimpleStrategy", "replication_factor": "1"}),
		"transient":          Place(twoDataCenters(), replication("NetworkTopologyStrategy", "west", "3/1")),
		"no node":            Place(twoDataCenters(), replication("NetworkTopologyStrategy", "north", "1")),
		"rack":               Place(withoutRack, byTopology),
		"token to two nodes": Place(withGhost, byTopology),
	} {
		if p.Unknown == nil || !strings.Contains(p.Unknown.Error(), why) || len(p.Cuts) != 8 || p.Group(1) == p.Group(3) {
			t.Errorf("got %+v, want every token a cut because of %q", p, why)
		}
	}
}

func TestEachChangeOfPlacementShows(t *testing.T) {
	before := Ring{Nodes: twoDataCenters(), replication: replication("NetworkTopologyStrategy", "west", "2")}
	for what, change := range map[string]func(*Ring){
		"nothing":     func(r *Ring) { r.Nodes[0].Address = net.IPv6loopback }, // which depends on the node that is asked
		"factor":      func(r *Ring) { r.replication["west"] = "3" },
		"rack":        func(r *Ring) { r.Nodes[0].Rack = "2" },
		"data center": func(r *Ring) { r.Nodes[0].DataCenter = "east" },
		"owners":      func(r *Ring) { r.Nodes[2].Tokens, r.Nodes[3].Tokens = r.Nodes[3].Tokens, r.Nodes[2].Tokens },
		"address":     func(r *Ring) { r.Nodes[0].StorageAddress = net.IPv6loopback },
		"replacement": func(r *Ring) { r.Nodes[0].ID = "A" },
		"nodes":       func(r *Ring) { r.Nodes = r.Nodes[1:] },
	} {
		now := Ring{Nodes: twoDataCenters(), replication: maps.Clone(before.replication)}
		change(&now)
		if now.placesAs(before) != (what == "nothing") {
			t.Errorf("a change of %s is misjudged", what)
		}
	}
}

func TestOnlyNodesWithReplicasAreHolders(t *testing.T) {
	for want, settings := range map[string]map[string]string{
		"xy":      replication("NetworkTopologyStrategy", "east", "1"),
		"abcdxy":  replication("SimpleStrategy", "replication_factor", "1"),
		"abcdxyz": replication("EverywhereStrategy"),
	} {
		got := ""
		for _, node := range (Ring{Nodes: twoDataCenters(), Placement: Place(twoDataCenters(), settings)}).Holders() {
			got += node.ID
		}
		if got != want {
			t.Errorf("%v: got %s, want %s", settings, got, want)
		}
	}
}

func TestGossipMustAgreeWithTheRing(t *testing.T) {
	ring := Ring{Nodes: twoDataCenters()}
	for _, c := range []struct {
		id, status string
		isChange   bool
	}{
		{"a", "NORMAL,10", false}, {"a", "shutdown,true", false}, {"a", "LEAVING,10", true},
		{"new", "NORMAL,5", true}, {"new", "shutdown,true", true}, {"new", "BOOT,5", true},
		{"old", "LEFT,5,1", false}, {"old", "removed,1", false}, {"client", "", false},
	} {
		if got := ring.changeBy(c.id, c.status); (got != "") != c.isChange {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}

func TestALoopbackAddressMayBeAnotherMachines(t *testing.T) {
	for _, c := range []struct {
		reached, storage string
		port             int
		want             bool
	}{
		{"127.0.0.1", "127.0.0.1", 9042, false}, {"127.0.0.1", "127.0.0.1", 19042, true},
		{"192.0.2.1", "127.0.0.1", 9042, true}, {"127.0.0.1", "192.0.2.1", 19042, false},
	} {
		node := Node{Address: net.ParseIP(c.reached), Port: c.port, StorageAddress: net.ParseIP(c.storage)}
		if got := (Ring{Nodes: []Node{node}, contactPort: 9042}).IsLoopbackElsewhere(); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
}
