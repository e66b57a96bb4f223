// Package plan draws a schedule of faults from a seed. It does no I/O.
//
// A fault names its victim by the part it plays, such as the leader, because
// which process that is differs from one trial of a seed to the next.
package plan

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"time"
)

// Kind is what is done to a victim.
type Kind string

// The kinds of fault. Partitions drop packets silently, in both directions.
const (
	Kill      Kind = "kill"      // SIGKILL, and a restart
	Terminate Kind = "terminate" // SIGTERM, and a restart
	Freeze    Kind = "freeze"    // SIGSTOP, and SIGCONT
	Isolate   Kind = "isolate"   // a partition from every other process
	CutEtcd   Kind = "cut-etcd"  // a partition from the members of etcd
	CutPeer   Kind = "cut-peer"  // a partition from the fault's peer
	Join      Kind = "join"      // the first start of one more executor
)

// Target is a victim, or several.
type Target string

// The targets.
const (
	Leader        Target = "leader"
	Standby       Target = "standby"
	BusyExecutor  Target = "busy executor"
	OtherExecutor Target = "other executor"
	NewExecutor   Target = "new executor"
	OwningGateway Target = "owning gateway" // of the first model
	OtherGateway  Target = "other gateway"
	EtcdLeader    Target = "etcd leader"
	EtcdFollower  Target = "etcd follower"
	EtcdQuorum    Target = "etcd quorum" // the leader and a follower
	AllOfEtcd     Target = "all of etcd"
	Client        Target = "client" // vakra run
	Everything    Target = "everything"
)

// Lease is the roles' lease in etcd.
const Lease = 5 * time.Second

// Fault is one thing that goes wrong, and is then put right.
type Fault struct {
	Kind   Kind
	Target Target
	Peer   Target `json:",omitempty"`
	// Lasts is the least time until the fault is healed.
	Lasts time.Duration
	// Outlast keeps the fault until the cluster has shown that it can do without
	// the victim, by finishing the episodes that were in flight and a new one.
	Outlast bool `json:",omitempty"`
	// Wipe empties the victim's disk before it restarts.
	Wipe bool `json:",omitempty"`
}

func (f Fault) String() string {
	text := fmt.Sprintf("%s %s", f.Kind, f.Target)
	if f.Peer != "" {
		text += " from " + string(f.Peer)
	}
	if f.Lasts > 0 {
		text += " for " + f.Lasts.Round(100*time.Millisecond).String()
	}
	if f.Outlast {
		text += " and until it is replaced"
	}
	if f.Wipe {
		text += ", emptying its disk"
	}
	return text
}

// Step is faults that land together on a cluster that is whole.
type Step struct {
	// Calls is how many model calls go by undisturbed first.
	Calls int
	// Aim is how long after an agent's answer the faults land. A few milliseconds
	// find its result on the way to the archive.
	Aim    time.Duration
	Faults []Fault
}

// Draw returns a seed's schedule. It hits the leader, an executor, a gateway, a
// member of etcd and the client, and has an executor join. One more step takes
// away etcd's quorum or all its data, kills everything, or hits two roles at once.
// The last suspends the client, alone or with everything else.
func Draw(seed uint64, partitions bool) []Step {
	d := dice{rand.New(rand.NewPCG(seed, 0)), partitions}
	groups := [][]Fault{
		{d.fault(Leader)},
		{d.fault(pick(d, BusyExecutor, BusyExecutor, OtherExecutor))},
		{d.fault(pick(d, OwningGateway, OwningGateway, OtherGateway))},
		{d.fault(pick(d, EtcdLeader, EtcdLeader, EtcdFollower))},
		{{Kind: Join, Target: NewExecutor}},
		{d.fault(Client), d.fault(pick(d, Leader, Standby))},
	}
	switch d.IntN(8) {
	case 0, 1:
		groups = append(groups, []Fault{d.fault(EtcdQuorum)})
	case 2:
		groups = append(groups, []Fault{{Kind: Kill, Target: AllOfEtcd, Lasts: d.between(0, 2*Lease), Wipe: true}})
	case 3, 4:
		groups = append(groups, []Fault{{Kind: Kill, Target: Everything, Lasts: d.between(0, time.Second), Wipe: d.IntN(2) == 0}})
	default:
		roles := []Target{Leader, BusyExecutor, OwningGateway, EtcdLeader}
		order := d.Perm(len(roles))
		groups = append(groups, []Fault{d.fault(roles[order[0]]), d.fault(roles[order[1]])})
	}
	var steps []Step
	for _, i := range d.Perm(len(groups)) {
		faults := groups[i]
		if len(faults) > 1 {
			for i := range faults {
				faults[i].Outlast = false // the other fault may rightly stop all work
			}
		}
		aim := d.between(0, pick(d, 5*time.Millisecond, 20*time.Millisecond, 300*time.Millisecond))
		steps = append(steps, Step{Calls: 4 + d.IntN(12), Aim: aim, Faults: faults})
	}
	suspension := Fault{Kind: Freeze, Target: pick(d, Client, Everything), Lasts: d.between(Lease/2, Lease*8/5)}
	return append(steps, Step{Calls: 4 + d.IntN(12), Faults: []Fault{suspension}})
}

type dice struct {
	*rand.Rand
	partitions bool
}

func pick[T any](d dice, choices ...T) T { return choices[d.IntN(len(choices))] }

func (d dice) between(least, most time.Duration) time.Duration {
	return least + time.Duration(d.Int64N(int64(most-least)))
}

// peers are those that a target talks to.
var peers = map[Target][]Target{
	Leader:        {BusyExecutor, OwningGateway, OtherGateway, Standby, EtcdLeader},
	Standby:       {Leader},
	BusyExecutor:  {Leader, OwningGateway, OtherGateway},
	OtherExecutor: {Leader, OwningGateway},
	OwningGateway: {Leader, BusyExecutor, OtherGateway},
	OtherGateway:  {Leader, BusyExecutor, OwningGateway},
	EtcdLeader:    {EtcdFollower, Leader},
	EtcdFollower:  {EtcdLeader, Leader},
	Client:        {Leader},
}

func (d dice) fault(target Target) Fault {
	kinds := []Kind{Kill, Kill, Terminate, Freeze, Freeze}
	if d.partitions {
		kinds = append(kinds, Isolate, Isolate)
		if len(peers[target]) > 0 {
			kinds = append(kinds, CutPeer)
		}
		if target != Client {
			kinds = append(kinds, CutEtcd)
		}
	}
	f := Fault{Kind: pick(d, kinds...), Target: target}
	switch d.IntN(4) {
	case 0:
		f.Lasts = d.between(Lease/25, Lease/2)
	case 1:
		f.Lasts = d.between(Lease*2/3, Lease*6/5) // the lease may or may not end
	default:
		f.Lasts = d.between(Lease*6/5, Lease*8/5)
		// Nothing replaces these, nor a process that only one other cannot reach.
		f.Outlast = f.Kind != CutPeer && !slices.Contains([]Target{Client, EtcdQuorum}, target)
	}
	switch f.Kind {
	case CutPeer:
		f.Peer = pick(d, peers[target]...)
	case Terminate:
		f.Lasts /= 4 // it gives up its lease
		fallthrough
	case Kill:
		f.Wipe = d.IntN(2) == 0 && target != EtcdQuorum
	}
	return f
}
