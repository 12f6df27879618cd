package cassandra

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

// Placement says which nodes hold each token of the keyspace. The zero value is a ring without cuts.
//
// The cuts part the tokens into stretches. Stretch i ends with Cuts[i], and one more follows the last cut.
type Placement struct {
	// Cuts are the tokens after which the replicas change, in order. There are none if every node holds all.
	Cuts []int64
	// Unknown, if set, says why the replicas cannot be worked out. Every token of a node is then a cut.
	Unknown error

	groupOf []int    // by stretch
	groups  [][]Node // the distinct sets of replicas
}

// Stretch returns the one that a token is in.
func (p Placement) Stretch(token int64) int {
	stretch, _ := slices.BinarySearch(p.Cuts, token)
	return stretch
}

// Group returns a number that stretches share only if they have the same replicas.
func (p Placement) Group(stretch int) int {
	if p.groupOf == nil {
		return stretch
	}
	return p.groupOf[stretch]
}

// Members returns the replicas of a group. The placement must be known.
func (p Placement) Members(group int) []Node { return p.groups[group] }

// vnode is one token of a node.
type vnode struct {
	token int64
	node  int
}

// Place works out the replicas of a keyspace as Cassandra does.
func Place(nodes []Node, replication map[string]string) Placement {
	if len(nodes) == 1 {
		return Placement{groupOf: []int{0}, groups: [][]Node{nodes}}
	}
	var ring []vnode
	for i, node := range nodes {
		for _, token := range node.Tokens {
			ring = append(ring, vnode{token, i})
		}
	}
	slices.SortFunc(ring, func(a, b vnode) int { return cmp.Compare(a.token, b.token) })
	var tokens []int64
	for _, v := range ring {
		tokens = append(tokens, v.token)
	}
	tokens = slices.Compact(tokens)
	if len(tokens) < len(ring) {
		return Placement{Cuts: tokens, Unknown: errors.New("system.peers_v2 gives one token to two nodes")}
	}
	pools, err := poolsOf(nodes, replication)
	if err != nil {
		return Placement{Cuts: tokens, Unknown: err}
	}

	var p Placement
	numbers := map[string]int{}
	// What follows the last token belongs with the first.
	for i := range len(ring) + 1 {
		var replicas []int
		for _, pool := range pools {
			replicas = append(replicas, pool.pick(ring, i)...)
		}
		slices.Sort(replicas)
		name := fmt.Sprint(replicas)
		if _, isKnown := numbers[name]; !isKnown {
			numbers[name] = len(p.groups)
			p.groups = append(p.groups, nodesAt(nodes, replicas))
		}
		if i > 0 && p.groupOf[len(p.Cuts)] == numbers[name] {
			continue
		}
		if i > 0 {
			p.Cuts = append(p.Cuts, tokens[i-1])
		}
		p.groupOf = append(p.groupOf, numbers[name])
	}
	return p
}

func nodesAt(nodes []Node, indexes []int) (picked []Node) {
	for _, i := range indexes {
		picked = append(picked, nodes[i])
	}
	return picked
}

// pool is the nodes among which a number of replicas are placed: those of a data center, or with SimpleStrategy all nodes, as
// if they were in one rack.
type pool struct {
	factor int
	rackOf map[int]string // by node
	racks  map[string]bool
}

func poolsOf(nodes []Node, replication map[string]string) (pools []pool, _ error) {
	class := replication["class"]
	strategy := strings.TrimPrefix(class, "org.apache.cassandra.locator.")
	isSimple := strategy == "SimpleStrategy"
	if !isSimple && strategy != "NetworkTopologyStrategy" {
		return nil, fmt.Errorf("the keyspace has the replication strategy %q", class)
	}
	for option, text := range replication {
		if option == "class" || isSimple && option != "replication_factor" {
			continue
		}
		factor, err := strconv.Atoi(text)
		if err != nil {
			return nil, fmt.Errorf("the keyspace has transient replicas (%s)", text)
		}
		p := pool{factor: factor, rackOf: map[int]string{}, racks: map[string]bool{}}
		for i, node := range nodes {
			switch {
			case len(node.Tokens) == 0: // it only coordinates
			case isSimple:
				p.add(i, "")
			case node.DataCenter == "" || node.Rack == "":
				return nil, fmt.Errorf("system.peers_v2 lacks the data center or the rack of %s", node)
			case node.DataCenter == option:
				p.add(i, node.Rack)
			}
		}
		if factor > 0 && len(p.rackOf) > 0 {
			pools = append(pools, p)
		}
	}
	if len(pools) == 0 {
		return nil, errors.New("the keyspace's replication gives it no node")
	}
	return pools, nil
}

func (p pool) add(node int, rack string) {
	p.rackOf[node] = rack
	p.racks[rack] = true
}

// pick walks the ring from one vnode on. It takes the first node of each rack, and further ones only for the replicas that
// outnumber the racks.
func (p pool) pick(ring []vnode, from int) (picked []int) {
	var racks []string
	spare := p.factor - len(p.racks)
	for i := from; len(picked) < min(p.factor, len(p.rackOf)); i++ {
		node := ring[i%len(ring)].node
		rack, isMember := p.rackOf[node]
		switch {
		case !isMember || slices.Contains(picked, node):
		case !slices.Contains(racks, rack):
			racks = append(racks, rack)
			picked = append(picked, node)
		case spare > 0:
			spare--
			picked = append(picked, node)
		}
	}
	return picked
}
