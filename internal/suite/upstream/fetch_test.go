package upstream

import (
	"fmt"
	"slices"
	"strings"
	"testing"
)

func TestWantedSelect(t *testing.T) {
	const (
		tables    = "test/capability_1_bi_apis/input/zoo.json"
		endpoints = "test/capability_2_dashboard_apis/input/zoo.json"
		hops      = "test/capability_3_multihop_reasoning/input/bpo.json"
		dialogs   = "test/capability_4_multiturn/input/zoo_shop.json"
		questions = "train/capability_2_dashboard_apis/input/farm.json"
		gold      = "train/capability_2_dashboard_apis/output/farm.json"
		zoo, shop = "databases/zoo/zoo.sqlite", "databases/zoo_shop/zoo_shop.sqlite"
	)
	paths := []string{
		tables, endpoints, hops, dialogs, questions, gold, zoo, shop, fetchedStore, "README.md", "databases/zoo.json",
		"databases/zoo/database_description/pens.csv", "indexed_documents/9f/data_level0.bin", "test/capability_1_bi_apis/input/._zoo.json",
	}
	test, train := []string{"test"}, []string{"train"}
	for name, tc := range map[string]struct {
		wanted Wanted
		want   []string
		says   string
	}{
		"a split takes only what is read":          {Wanted{Splits: test}, []string{tables, endpoints, hops, dialogs, zoo, shop, fetchedStore}, ""},
		"tools that leak in need their database":   {Wanted{test, []string{"ZOO"}, []int{2}}, []string{endpoints, zoo, shop}, ""},
		"nothing leaks into capability 1":          {Wanted{test, nil, []int{1}}, []string{tables, zoo}, ""},
		"capability 4 needs the passages":          {Wanted{test, []string{"zoo_shop"}, nil}, []string{dialogs, shop, fetchedStore}, ""},
		"bpo has no database":                      {Wanted{test, []string{"bpo"}, nil}, []string{hops}, ""},
		"gold comes too, and a lack is a warning":  {Wanted{Splits: train}, []string{questions, gold}, "no databases/farm/farm.sqlite"},
		"a mistyped domain gets the nearest":       {Wanted{test, []string{"zoo", "zoo_shp"}, nil}, nil, `did you mean "zoo_shop"?`},
		"a domain of another split says where":     {Wanted{test, []string{"farm"}, nil}, nil, "--split train --capability 2"},
		"a choice that matches nothing is refused": {Wanted{train, nil, []int{4}}, nil, "no such tasks in train"},
	} {
		t.Run(name, func(t *testing.T) {
			got, warnings, err := tc.wanted.Select(paths)
			if slices.Sort(tc.want); !slices.Equal(got, tc.want) {
				t.Errorf("selected %q; want %q", got, tc.want)
			}
			said := strings.Join(warnings, "\n")
			if err != nil {
				said = fmt.Sprint(err)
			}
			if !strings.Contains(said, tc.says) || (said == "") != (tc.says == "") {
				t.Errorf("it says %q; want %q", said, tc.says)
			}
		})
	}
}
