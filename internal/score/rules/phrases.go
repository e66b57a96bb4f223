package rules

// phrases finds many sequences of tokens in one pass over a text: an
// Aho-Corasick automaton, since gold can have 100,000 values. Call add for each,
// then link once.
type phrases struct {
	edges map[edge]int32
	nodes []node
	// into has the edge that leads to each node, until they are linked.
	into []edge
}

type edge struct {
	from int32
	key  string
}

type node struct {
	value *value // the phrase that ends here, if one does
	depth int32
	// fallback is the longest proper suffix that is a node, and shorter the longest
	// that is a phrase. Zero, the root, is none.
	fallback, shorter int32
}

func newPhrases() *phrases {
	return &phrases{edges: map[edge]int32{}, nodes: []node{{}}, into: []edge{{}}}
}

func (p *phrases) add(v *value) {
	var at int32
	for word := range v.words() {
		e := edge{at, word}
		next, ok := p.edges[e]
		if !ok {
			next = int32(len(p.nodes))
			p.edges[e] = next
			p.nodes, p.into = append(p.nodes, node{depth: p.nodes[at].depth + 1}), append(p.into, e)
		}
		at = next
	}
	p.nodes[at].value = v
}

func (p *phrases) link() {
	var byDepth [][]int32
	for i, n := range p.nodes {
		if int(n.depth) == len(byDepth) { // a node comes after its parent
			byDepth = append(byDepth, nil)
		}
		byDepth[n.depth] = append(byDepth[n.depth], int32(i))
	}
	for _, level := range byDepth[min(2, len(byDepth)):] {
		for _, i := range level {
			n, in := &p.nodes[i], p.into[i]
			n.fallback = p.step(p.nodes[in.from].fallback, in.key)
			n.shorter = p.longestAt(n.fallback)
		}
	}
	p.into = nil
}

func (p *phrases) step(at int32, key string) int32 {
	for {
		if next, ok := p.edges[edge{at, key}]; ok || at == 0 {
			return next
		}
		at = p.nodes[at].fallback
	}
}

func (p *phrases) longestAt(at int32) int32 {
	if p.nodes[at].value != nil {
		return at
	}
	return p.nodes[at].shorter
}

// collect adds to found every phrase that occurs in tokens, inside another or not.
func (p *phrases) collect(tokens []token, found map[*value]bool) {
	var at int32
	for _, t := range tokens {
		at = p.step(at, t.key)
		p.note(&p.nodes[p.longestAt(at)], found)
	}
}

// note adds n's phrase and its suffixes. One that was found before brought those with it.
func (p *phrases) note(n *node, found map[*value]bool) {
	for ; n.value != nil && !found[n.value]; n = &p.nodes[n.shorter] {
		found[n.value] = true
	}
}
