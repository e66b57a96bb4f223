package host

import (
	"errors"
	"net/http"

	"github.com/vakra-cluster/vakra/internal/viewer/history"
)

// ErrNotYet has the page ask for a comparison again in a moment.
var ErrNotYet = &Error{http.StatusAccepted, "the results are still being read"}

// HistoryAPI answers the page's questions about many runs. find gives a run's folder.
func HistoryAPI(mux *http.ServeMux, all func(*http.Request) (history.History, error), find func(r *http.Request, run string) (history.Side, error)) {
	mux.Handle("GET /api/history", JSON(func(r *http.Request) (any, error) { return all(r) }))
	mux.Handle("GET /api/pair", JSON(func(r *http.Request) (any, error) {
		base, baseErr := find(r, r.FormValue("base"))
		next, nextErr := find(r, r.FormValue("new"))
		if base.Agent, next.Agent = r.FormValue("base_agent"), r.FormValue("new_agent"); base.Agent == "" || next.Agent == "" {
			return nil, &Error{http.StatusBadRequest, "a comparison needs base_agent and new_agent"}
		}
		if errors.Is(baseErr, ErrNotYet) { // there is no use in waiting if the other cannot come
			baseErr, nextErr = nextErr, baseErr
		}
		if err := errors.Join(baseErr, nextErr); err != nil {
			return nil, err
		}
		pair, err := history.Compare(r.Context(), base, next)
		if err != nil {
			return nil, &Error{http.StatusUnprocessableEntity, err.Error()}
		}
		return pair, nil
	}))
}
