package schedule

import (
	"strings"
	"testing"
)

func TestLosses(t *testing.T) {
	loseOnce := `
			claim 1 -> a/x1@e1
			lose a/x1 reset
			wait 1`
	play(t, map[string]string{
		"a loss costs no attempt": `
			load` + strings.Repeat(loseOnce, MaxAttempts) + `
			claim 1 -> a/x1@e1
			fail a/x1 504
			claim 1 -> a/x1@e1`,
		"nor does a gateway that leaves": `
			load` + strings.Repeat(`
			claim 1 -> a/x1@e1
			begin a/x1
			gateways
			gateways g`, MaxAttempts+1),
		"but losses do not go on for ever": `
			load` + strings.Repeat(loseOnce, MaxLosses) + `
			records -> a/x1=lost 20 times with a part of the cluster (reset)`,
		"an episode that never reached its agent is offered again at once, though not for ever": `
			load` + strings.Repeat(`
			claim 1 -> a/x1@e1
			take-back a/x1 gone`, MaxLosses) + `
			records -> a/x1=lost 20 times with a part of the cluster (gone)`,
		"a draining gateway keeps its episodes, and gets no more nor any to judge": `
			load tasks=x:3
			claim 2 -> a/x1@e1 a/x2@e1
			gateways g-
			played a/x1
			claim 1
			judge
			status -> RUNNING a: open=3 flying=1 played=1 waiting=every gateway is stopping`,
		"a draining executor keeps its episodes and gets no more": `
			executors e1 e2
			load tasks=x:3
			claim 1 -> a/x1@e1
			executors e1- e2
			claim 1 -> a/x2@e2
			executors e1- e2-
			claim 1
			status -> RUNNING a: open=3 flying=2 waiting=every executor is stopping`,
	})
}

func TestPoison(t *testing.T) {
	play(t, map[string]string{
		"suspects go last and alone, and only the guilty one is set aside": `
			load tasks=private:4 concurrency=3
			claim 9 -> a/private1@e1 a/private2@e1 a/private3@e1
			crash a/private1
			crash a/private2
			lose a/private3
			executors e2
			claim 9 -> a/private4@e2 a/private3@e2
			played a/private3 a/private4
			claim 9 -> a/private1@e2
			crash a/private1
			executors e3
			claim 9 -> a/private2@e3
			played a/private2
			claim 9 -> a/private1@e3
			crash a/private1 reset
			records -> a/private1=set aside: it kills its executor even when played alone (reset) a/private2 a/private3 a/private4`,
		"a deadly task is played alone from the start, and once": `
			load agents=a,b` + strings.Repeat(`
			claim-for a -> a/x1@e1
			crash a/x1
			wait 1`, 1+MaxKills) + `
			claim-for b -> b/x1@e1
			crash b/x1
			wait 1
			claim 1`,
		"one executor is left to run empty, and the others work on": `
			executors e1 e2
			load
			claim 1 -> a/x1@e1
			crash a/x1
			wait 1
			pause
			load name=other agents=other tasks=y:200 concurrency=2
			claim 9 -> other/y1@e1 other/y2@e2
			unpause
			claim 9
			played other/y2
			claim 9 -> a/x1@e2 other/y3@e1`,
		"a held executor gets no new work, until its suspect stops asking": `
			load
			claim 1 -> a/x1@e1
			crash a/x1
			wait 1
			pause
			load name=other agents=other tasks=y:9
			claim 1 -> other/y1@e1
			unpause
			claim 9
			pause
			wait 2
			claim 1 -> other/y2@e1`,
		"an episode that stalls executors becomes a suspect too": `
			load` + strings.Repeat(`
			claim 1 -> a/x1@e1
			begin a/x1
			executors
			executors e1`, suspectAfter+MaxKills) + `
			records -> a/x1=set aside: it kills its executor even when played alone (executor e1 left the cluster)`,
		"an executor that was asked to stop was not killed": `
			load` + strings.Repeat(`
			claim 1 -> a/x1@e1
			executors e1-
			crash a/x1
			executors
			executors e1`, MaxKills+2),
	})
}
