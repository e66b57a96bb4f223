package stats

// Task is what was observed of one task.
type Task struct {
	Capability int32
	// Domain is the same domain in every capability.
	Domain string
	// Weight is how often the task counts in its capability. It must be positive.
	Weight float64
	// Value is from 0 to 1 for [Rate], and from -1 to 1 for [Paired].
	Value float64
}

// sums are the weighted moments of some tasks.
type sums struct{ w, ww, wy, wyy float64 }

func (s *sums) add(t Task) {
	s.w += t.Weight
	s.ww += t.Weight * t.Weight
	s.wy += t.Weight * t.Value
	s.wyy += t.Weight * t.Value * t.Value
}

func (s sums) mean() float64 { return s.wy / s.w }

func (s sums) variance() float64 { return max(0, s.wyy/s.w-s.mean()*s.mean()) }

// size is Kish's effective size: a task that counts double is still one sample.
func (s sums) size() float64 { return s.w * s.w / s.ww }

// stratum is a capability.
type stratum struct {
	sums
	capability int32
	// cells are by the domain's number. That of a domain which the capability lacks is zero.
	cells []sums
}

// sample is tasks summed by capability and domain, in the order of their first appearance.
type sample struct {
	strata  []*stratum
	domains int
}

func newSample(tasks []Task) sample {
	var s sample
	numbers := map[string]int{}
	for _, t := range tasks {
		domain, ok := numbers[t.Domain]
		if !ok {
			domain = len(numbers)
			numbers[t.Domain] = domain
		}
		c := s.stratum(t.Capability)
		if c == nil {
			c = &stratum{capability: t.Capability}
			s.strata = append(s.strata, c)
		}
		c.grow(domain + 1)
		c.add(t)
		c.cells[domain].add(t)
	}
	s.domains = len(numbers)
	for _, c := range s.strata {
		c.grow(s.domains)
	}
	return s
}

func (c *stratum) grow(domains int) {
	for len(c.cells) < domains {
		c.cells = append(c.cells, sums{})
	}
}

func (s sample) stratum(capability int32) *stratum {
	for _, c := range s.strata {
		if c.capability == capability {
			return c
		}
	}
	return nil
}

func (s sample) mean() float64 {
	var sum float64
	for _, c := range s.strata {
		sum += c.mean()
	}
	return sum / float64(len(s.strata))
}

// pool is the variance of the mean, if tasks are independent and those of a
// capability have the given variance.
func (s sample) pool(variance func(*stratum) float64) float64 {
	var sum float64
	for _, c := range s.strata {
		sum += variance(c) / c.size()
	}
	return sum / float64(len(s.strata)*len(s.strata))
}

// size is Kish's effective size of the whole.
func (s sample) size() float64 { return 1 / s.pool(func(*stratum) float64 { return 1 }) }

// Mean is the leaderboard's mean of the tasks, of which there must be one or more.
func Mean(tasks []Task) float64 { return newSample(tasks).mean() }
