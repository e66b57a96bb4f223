package diagnose

// stage is a stage of the sieve.
type stage int

const (
	atTools stage = iota
	atNames
	atValues
	atAnswer
)

var stageNames = []string{atTools: ToolNames, atNames: ArgumentNames, atValues: ArgumentValues, atAnswer: Answer}

// sift returns the stage that stops an episode's calls: with any call that has a
// step's result counted for it, and with only calls to gold's own tools.
func (t *trace) sift() (byResult, byName stage) {
	reach := make([][]stage, len(t.steps))
	var missed [][]stage
	for i, s := range t.steps {
		reach[i] = make([]stage, len(t.calls))
		spare := make([]stage, len(t.calls))
		for j, call := range t.calls {
			if reach[i][j] = t.reach(s, j); !call.useful {
				spare[j] = reach[i][j]
			}
		}
		if s.missed() {
			missed = append(missed, spare)
		}
	}
	byName = furthest(reach)
	return max(byName, furthest(missed)), byName
}

// reach is how far a call gets as a step.
func (t *trace) reach(s *step, index int) stage {
	call := t.calls[index]
	if call.GetName() != s.GetName() {
		return atTools
	}
	m := t.compare(s, call)
	if s.by != none && call.sameResult(t.calls[s.by]) {
		// The result shows that optional arguments held their defaults, and a
		// query's wording is the agent's to choose.
		if m.omitted, m.added = nil, nil; s.GetRetriever() {
			m.wrong = nil
		}
	}
	return m.reach()
}

// furthest returns the last stage that every step, a row of reach, gets to with a
// call of its own.
func furthest(reach [][]stage) stage {
	for next := atNames; next <= atAnswer; next++ {
		if !matchable(reach, next) {
			return next - 1
		}
	}
	return atAnswer
}

// matchable looks for a bipartite matching by augmenting paths.
func matchable(reach [][]stage, least stage) bool {
	owner := map[int]int{} // by call
	seen := map[int]bool{}
	var assign func(row int) bool
	assign = func(row int) bool {
		for call, reached := range reach[row] {
			if reached < least || seen[call] {
				continue
			}
			seen[call] = true
			if other, taken := owner[call]; !taken || assign(other) {
				owner[call] = row
				return true
			}
		}
		return false
	}
	for row := range reach {
		if clear(seen); !assign(row) {
			return false
		}
	}
	return true
}
