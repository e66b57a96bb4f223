package schedule

import "testing"

func TestFairnessAndConcurrency(t *testing.T) {
	play(t, map[string]string{
		"agents take turns, within a request and across requests": `
			load agents=a,b tasks=x:3
			claim 3 -> b/x1@e1 a/x1@e1 b/x2@e1
			claim 1 -> a/x2@e1`,
		"runs take turns": `
			load tasks=x:2
			load name=other agents=b tasks=y:2
			claim 9 -> b/y1@e1 a/x1@e1 b/y2@e1 a/x2@e1`,
		"scarce room goes to the run with the fewest in flight, however many agents it has": `
			load agents=a,b,c tasks=x:9
			claim 3 -> b/x1@e1 c/x1@e1 a/x1@e1
			load name=other agents=other tasks=y:9
			claim 3 -> other/y1@e1 other/y2@e1 other/y3@e1
			played other/y1
			claim 1 -> other/y4@e1
			played a/x1
			claim 1 -> a/x2@e1`,
		"a slow agent does not hold up a fast one": `
			load agents=fast,slow tasks=x:3 concurrency=1
			claim 9 -> slow/x1@e1 fast/x1@e1
			played fast/x1
			claim 9 -> fast/x2@e1`,
		"concurrency holds across gateways": `
			gateways g h
			load tasks=x:5 concurrency=2
			claim 1 -> a/x1@e1
			claim 9 h -> a/x2@e1
			claim 9`,
		"an episode that has ended leaves its place, while no more than the concurrency wait to be committed": `
			load tasks=x:9 concurrency=2
			claim 9 -> a/x1@e1 a/x2@e1
			end a/x1 a/x1
			claim 9 -> a/x3@e1
			end a/x2 a/x3
			claim 9 -> a/x4@e1
			end a/x4
			claim 9
			played a/x1
			claim 9 -> a/x5@e1`,
		"an episode that is lost after its end is played again, and the old claim's end frees nothing": `
			load tasks=x:2 concurrency=1
			claim 9 -> a/x1@e1
			end a/x1
			lose a/x1
			wait 2
			claim 9 -> a/x2@e1
			end old:a/x1
			claim 9
			end a/x2
			claim 9 -> a/x1@e1`,
		"an epoch is handed out before the next": `
			load tasks=x:2 epochs=2
			claim 9 -> a/x1@e1 a/x2@e1 a/x1#2@e1 a/x2#2@e1`,
		"no run, no room or no registration means no claim": `
			claim 9
			load
			claim 0
			claim -1
			claim 9 stranger`,
	})
}

func TestAttempts(t *testing.T) {
	play(t, map[string]string{
		"a claim begins once": `
			load
			claim 1 -> a/x1@e1
			begin a/x1
			begin a/x1 -> refused`,
		"a failed episode goes to the back of its queue": `
			load tasks=x:2
			claim 1 -> a/x1@e1
			fail a/x1 504
			claim 9 -> a/x2@e1 a/x1@e1`,
		"the third fault leaves a hole, which a late result still fills": `
			load
			claim 1 -> a/x1@e1
			fail a/x1 first
			claim 1 -> a/x1@e1
			fail a/x1 second
			claim 1 -> a/x1@e1
			fail a/x1 third
			claim 1
			status -> FINISHED a: holes=1 trouble=third
			records -> a/x1=third
			played a/x1
			status -> RUNNING a: open=1 played=1
			records -> a/x1`,
		"a claim that never began costs no attempt": `
			load
			claim 1 -> a/x1@e1
			release a/x1
			wait 1
			claim 1 -> a/x1@e1
			wait 30
			claim 1 -> a/x1@e1
			gateways h
			claim 1 h -> a/x1@e1`,
		"a stale release does not touch the claim that replaced it": `
			load
			claim 1 -> a/x1@e1
			fail a/x1 504
			claim 1 -> a/x1@e1
			halt old:a/x1 stale
			status -> RUNNING a: open=1 flying=1 trouble=504`,
		"a stalled attempt's result voids its replacement's claim": `
			load
			claim 1 -> a/x1@e1
			begin a/x1
			executors e2
			claim 1 -> a/x1@e2
			played a/x1
			begin a/x1 -> refused
			played a/x1
			status -> RUNNING a: open=1 played=1`,
		"a queued episode that gains a result is not granted": `
			load tasks=x:3
			played a/x2
			claim 9 -> a/x1@e1 a/x3@e1`,
	})
}

func TestExpiry(t *testing.T) {
	play(t, map[string]string{
		"a claim that no stream follows ends at its deadline": `
			load
			claim 1 -> a/x1@e1
			wait 29
			claim 1
			wait 1
			begin a/x1 -> refused
			claim 1 -> a/x1@e1`,
		"a begun claim has no deadline": `
			load
			claim 1 -> a/x1@e1
			begin a/x1
			wait 86400
			status -> RUNNING a: open=1 flying=1`,
		"only the claims of a gateway that left are freed, oldest first": `
			gateways g h
			load tasks=x:5
			claim 4 -> a/x1@e1 a/x2@e1 a/x3@e1 a/x4@e1
			claim 1 h -> a/x5@e1
			gateways h
			claim 9 h -> a/x1@e1 a/x2@e1 a/x3@e1 a/x4@e1`,
		"only the claims on an executor that left are freed": `
			executors e1 e2
			load tasks=x:1,y:1
			claim 9 -> a/x1@e1 a/y1@e2
			executors e2:y
			claim 9 -> a/x1@e2`,
	})
}

func TestHalting(t *testing.T) {
	play(t, map[string]string{
		"a halted agent leaves holes while the others go on": `
			load agents=a,b tasks=private:2 concurrency=1
			claim 9 -> b/private1@e1 a/private1@e1
			halt a/private1 quota
			played b/private1
			wait 1
			claim 9 -> b/private2@e1
			played b/private2
			status -> FINISHED a: holes=2 trouble=quota b: played=2
			records -> a/private1=quota a/private2=quota`,
		"what a halted agent has in flight is waited for and judged": `
			load tasks=x:2
			claim 9 -> a/x1@e1 a/x2@e1
			halt a/x1 quota
			status -> RUNNING a: open=1 flying=1 holes=1 trouble=quota
			played a/x2
			judge -> a/x2
			verdict a/x2 rules pass
			status -> FINISHED a: played=1 judged=1 passed=1 holes=1 trouble=quota`,
		"a halt needs no reason": `
			load
			claim 1 -> a/x1@e1
			halt a/x1
			records -> a/x1=no reason was given`,
	})
}
