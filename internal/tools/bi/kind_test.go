package bi

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/suite"
	"github.com/vakra-cluster/vakra/internal/tools"
	vakrav1 "github.com/vakra-cluster/vakra/proto/vakra/v1"
)

// shows makes calls, and wants text in the last one's response.
func (p player) shows(text string, steps ...string) {
	p.t.Helper()
	if call := p.play(steps...); call.GetOutcome() != vakrav1.CallOutcome_CALL_OUTCOME_OK || !strings.Contains(call.GetResponse(), text) {
		p.t.Errorf("got %s\nwant a success with %s", call.GetResponse(), text)
	}
}

// refuses makes calls, and wants the last to fail with text in its complaint.
func (p player) refuses(text string, steps ...string) {
	p.t.Helper()
	if call := p.play(steps...); call.GetOutcome() != vakrav1.CallOutcome_CALL_OUTCOME_FAILED || !strings.Contains(call.GetResponse(), text) {
		p.t.Errorf("got %s\nwant a failure with %s", call.GetResponse(), text)
	}
}

func TestOnlyCapabilityOneHasTableTools(t *testing.T) {
	kind, _ := newZoo(t)
	if in, err := kind.Open(t.Context(), tools.Scope{Capability: suite.TableTools + 1}); in != nil || err != nil {
		t.Errorf("Open = %v, %v", in, err)
	}
}

func TestAnEpisodeKeepsItsUniverse(t *testing.T) {
	kind, _ := newZoo(t)
	p := open(t, kind, "prefixed")
	loaded, _, _ := kind.cache.Count()
	if first := p.Specs()[0].GetName(); first != "get_beast_ids" || loaded != 0 {
		t.Errorf("the first tool is %s with %d universes loaded; want a getter before any load", first, loaded)
	}
	p.refuses("no table with the handle", "get_beast_ids", `{"data_label": "retrieved_beast_1"}`)
	p.shows("retrieved_beast_1", "get_data", `{"tool_universe_id": "prefixed"}`)
	p.refuses("cannot switch", "get_data", `{"tool_universe_id": "animals"}`)
	p.shows("retrieved_beast_2", "get_data", `{"other": 1}`)
	p.shows("[9.5, null, -3.0, null]", "get_beast_kgs", `{"data_label": "retrieved_beast_1"}`)
}

func TestGetDataSwitchesOutsideAnEpisode(t *testing.T) {
	kind, _ := newZoo(t)
	p := open(t, kind, "")
	before := p.Digest()
	p.shows("retrieved_data_2", "get_data", `{}`, "get_data", `{"tool_universe_id": "animals"}`)
	p.refuses(`beginning with ["animals", `, "get_data", `{"tool_universe_id": "nope"}`)
	p.shows("retrieved_data_1", "get_data", `{"tool_universe_id": "selection"}`)
	p.refuses("no table with the handle", "get_ids", `{"data_label": "retrieved_data_2"}`)
	if p.Digest() == before {
		t.Error("the tools did not change with the universe")
	}
	p.refuses("no such table", "get_data", `{"tool_universe_id": "absent"}`)
	p.shows("[1, 2, 3, 4]", "get_data", `{}`, "get_ids", `{"data_label": "retrieved_data_1"}`)
}

func TestEpisodesShareRowsAndCatalogs(t *testing.T) {
	kind, _ := newZoo(t)
	players := []player{open(t, kind, "selection"), open(t, kind, "selection"), open(t, kind, "prefixed")}
	if players[0].Specs()[0] != players[1].Specs()[0] {
		t.Error("two episodes with the same tools have two catalogs")
	}
	for _, p := range players {
		p.shows(`"num_records": 4`, "get_data", "{}")
		p.Close()
	}
	if loaded, idle, _ := kind.cache.Count(); loaded != 1 || idle != 1 {
		t.Errorf("%d loads, %d idle; want one, released", loaded, idle)
	}
}

func TestJoinsCleanNamesAndDropASecondCondition(t *testing.T) {
	kind, _ := newZoo(t)
	open(t, kind, "joined").shows(`{"handle": "retrieved_pen_1", "num_records": 3, "key_details": [`+
		`{"name": "pen_id", "dtype": "int64", "first_3_values": [1, 2, 1]}, {"name": "pen_Size_m_2", `, "get_data", "{}")
}

func TestWhatCannotLoadIsAFailure(t *testing.T) {
	kind, _ := newZoo(t)
	open(t, kind, "absent").refuses("no such table", "get_data", "{}")
	open(t, kind, "garbled").refuses("not UTF-8", "get_data", "{}")

	photos := open(t, kind, "photos")
	photos.refuses("binary data", "get_data", "{}")
	photos.shows("retrieved_data_2", "retrieve_data", `{"data_label": "retrieved_data_1", "key_name": "id"}`)

	missing := open(t, NewKind(&zoo, nil, NewCache(0)), "selection")
	missing.refuses("zoo, is not installed", "get_data", "{}")
	missing.shows("[1]", "truncate", `{"truncate_array": [1, 2], "n": 1}`)
}

func TestFaultsAreNotFailures(t *testing.T) {
	kind, file := newZoo(t)
	p := open(t, kind, "selection")
	file.broken = true
	if call, err := p.Call(t.Context(), "get_data", "{}"); err == nil {
		t.Errorf("an unreadable database gave the response %s", call.GetResponse())
	}
	file.broken = false
	p.shows("retrieved_data_1", "get_data", "{}")

	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := p.Call(ctx, "select_data_contains", `{"data_label": "retrieved_data_1", "key_name": "name", "value": "o"}`); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call gave %v", err)
	}
}

func TestPassingALimitIsAFailure(t *testing.T) {
	const names = `{"data_label": "retrieved_data_1", "key_name": "name"`
	for name, tc := range map[string]struct {
		lower           func(*limits)
		tool, arguments string
		want            string
	}{
		"a universe's size": {func(l *limits) { l.universeBytes = 50 }, "get_data", "{}", "MiB of memory"},
		"the load's time":   {func(l *limits) { l.loadTime = 0 }, "get_data", "{}", "was stopped"},
		"handles":           {func(l *limits) { l.handles = 1 }, "get_data", "{}", "may hold 1 tables"},
		"row indexes":       {func(l *limits) { l.handleBytes = 15 }, "sort_data_ascending", names + "}", "does not fit"},
		"transformed cells": {func(l *limits) { l.handleBytes = 15 }, "transform_data_to_datetime_part", names + `, "datetime_pattern": "%Y"}`, "does not fit"},
		"concatenated cells": {
			func(l *limits) { l.handleBytes = 200 }, "concatenate_data", `{"data_label_1": "retrieved_data_1", "data_label_2": "retrieved_data_1"}`, "does not fit",
		},
		"a getter's response": {func(l *limits) { l.responseBytes = 11 }, "get_ids", `{"data_label": "retrieved_data_1"}`, "response is larger"},
		"a pattern's time":    {func(l *limits) { l.matchTime = 0 }, "select_data_contains", names + `, "value": "o"}`, "takes too long"},
	} {
		t.Run(name, func(t *testing.T) {
			kind, _ := newZoo(t)
			p := open(t, kind, "selection")
			tc.lower(&kind.limits)
			p.refuses(tc.want, "get_data", "{}", tc.tool, tc.arguments)
		})
	}
}

func TestContentDigestIgnoresTheWayToATable(t *testing.T) {
	kind, _ := newZoo(t)
	p := open(t, kind, "animals")
	calls := []*vakrav1.Call{
		p.play("get_data", "{}",
			"filter_data", `{"data_label": "retrieved_data_1", "key_name": "id", "value": 1, "condition": "greater_than"}`,
			"retrieve_data", `{"data_label": "filtered_data_1", "key_name": ["id", "kg"]}`),
		p.play("retrieve_data", `{"data_label": "retrieved_data_1", "key_name": ["kg", "id"]}`,
			"filter_data", `{"data_label": "retrieved_data_3", "key_name": "id", "value": 1, "condition": "not_equal_to"}`),
		p.play("sort_data", `{"data_label": "filtered_data_2", "key_name": "id"}`),
		p.play("aggregate_data", `{"data_label": "filtered_data_2", "aggregation_operation": "count"}`),
	}
	p.AddContentDigests(calls)
	digest := func(i int) string { return calls[i].GetContentDigest() }
	if digest(0) == "" || digest(0) != digest(1) || digest(1) == digest(2) || digest(3) != "" {
		t.Errorf("digests %q, %q, %q, %q; want two alike, another, and none", digest(0), digest(1), digest(2), digest(3))
	}
}
