package audit

import "testing"

func TestAFindingThatRowsShareIsCountedOnce(t *testing.T) {
	var parts []*part
	for _, capability := range []int{2, 3} {
		p := &part{Group: Group{Capability: capability, Domain: "zoo", Tasks: 1}}
		for range 2 {
			p.find(Finding{Kind: MalformedFile, Detail: "zoo.sql is cut short"})
		}
		parts = append(parts, p)
	}
	r := gather("mine", parts)
	if len(r.Findings) != 1 || r.Groups[0].Findings != 1 || r.Groups[1].Findings != 0 {
		t.Errorf("gather = %+v; want one finding, counted in the first row", r)
	}
}
