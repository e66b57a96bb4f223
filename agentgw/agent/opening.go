package agent

import (
	"slices"

	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// Opening is how [React] begins its conversation on a task, with no system prompt set.
func Opening(briefing *vakrav1.Briefing) []*vakrav1.Message {
	s := &session{ep: &Episode{Briefing: briefing}, ending: &vakrav1.Ending{}}
	return s.opening().request.Messages
}

func (s *session) opening() *thread {
	t := s.thread("", s.offered, slices.Concat(s.instructions(""), s.dialog()))
	t.recall()
	return t
}
