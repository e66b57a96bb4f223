package rules_test

import (
	"strings"
	"testing"

	"github.com/vakra-cluster/vakra/internal/score"
)

// answers are right and wrong ones to a question, after a call that has gold's response.
type answers struct {
	question, gold, response, notes string
	right, wrong                    []string
}

// A wrong answer must fail the comparison itself, whether or not it is grounded too.
func (a answers) check(t *testing.T) {
	c := score.Case{Question: a.question, Gold: score.ParseGold(a.gold), Calls: calls(a.response), ToolNotes: a.notes}
	for _, c.Answer = range a.right {
		if got := right(c, true); !got.GetPass() {
			t.Errorf("%q is rejected: %s", c.Answer, got.GetExplanation())
		}
	}
	for _, c.Answer = range a.wrong {
		if right(c, true).GetPass() {
			t.Errorf("%q is accepted", c.Answer)
		}
	}
}

func checkAll(t *testing.T, all map[string]answers) {
	for name, a := range all {
		t.Run(name, a.check)
	}
}

func TestTheClaimIsWhatCounts(t *testing.T) {
	checkAll(t, map[string]answers{
		"a name": {
			question: "Which port handles the most freight?", gold: `[["Aldhaven"]]`, response: `{"port": "Aldhaven"}`,
			right: []string{
				"Aldhaven handles the most freight, followed by Brae Landing and Carrick.",
				"It is **Aldhaven**. Runner-up: Carrick.",
				"Aldhaven, with Carrick close behind.",
				"Aldhaven (Carrick is second).",
				"Not Carrick, but Aldhaven.",
				"You might expect Carrick, but the port with the most freight is Aldhaven.",
				"Carrick. Wait, I misread the table: it is Aldhaven.",
				"~~Carrick~~ Aldhaven",
				"## Freight Report\n\nLooking at the data, Aldhaven is the busiest port.",
				"Aldhaven.\n\nRunners-up:\n- Carrick\n- Brae Landing",
				"Aldhaven handles the most freight. I can't tell whether the figures include mail.",
				"Unlike Carrick, Aldhaven takes containers, and it handles the most freight.",
				`$\boxed{\text{Aldhaven}}$`,
				`{"answer": "Aldhaven"}`,
				"No port handles more freight than Aldhaven.",
				"- **Least idle port:** Aldhaven",
				"Analysis shows, without doubt, Aldhaven.",
			},
			wrong: []string{
				"Not Aldhaven, but Carrick.",
				"It's Carrick rather than Aldhaven.",
				"Aldhaven is not the port with the most freight; Carrick is.",
				"Aldhaven isn't it.",
				"Carrick handles the most freight, ahead of Aldhaven.",
				"Carrick. Aldhaven comes second.",
				"The port with the most freight is Carrick, a short sail from Aldhaven.",
				"Aldhaven is a large harbour, but Carrick handles the most freight.",
				"I looked at Aldhaven and a few more. The answer is **Carrick**.",
				"Aldhaven. Actually, on a closer look it is Carrick.",
				"Aldhaven handles the most freight.\n\nCorrection: Carrick does.",
				"Aldhaven or Carrick.",
				"Aldhaven and Carrick are tied.",
				"It might be Aldhaven.",
				"Is it Aldhaven?",
				"I cannot determine which port handles the most freight. Aldhaven is one of those listed.",
				"The tool gave Aldhaven, but I cannot answer this question.",
				"Aldhaven North",
				"Carrick takes the title, dwarfing even Aldhaven.",
				"We can rule out Aldhaven.",
				"It is a myth that Aldhaven handles the most freight.",
				"Aldhaven? No, another one.",
				"Aldhaven. Oops, wrong row.",
				"I checked Aldhaven and the rest, and the busiest is Carrick.",
			},
		},
		"a name without capitals": {
			question: "How is the oldest greenhouse heated?", gold: `[["heat_pump"]]`, response: `{"heating": "heat_pump"}`,
			right: []string{"By a heat pump.", "It has **Heat Pump** heating, not gas.", "With heat pumps."},
			wrong: []string{"It is gas, not a heat pump.", "A heat pump. Sorry, it is biomass.", "heat pump or gas"},
		},
		"a count": {
			question: "How many sailings were cancelled in 2023?", gold: `[[12]]`, response: `{"count": 12}`,
			right: []string{
				"Of the 340 sailings in 2023, 12 were cancelled.",
				"12 of 340.",
				"There were 340 trips, and 12 sailings were cancelled.",
				"12 sailings were cancelled, compared with 9 in 2022.",
				"Twelve. Note that 3 more were delayed.",
				"I first thought 15, but it is 12.",
				"7 + 5 = 12",
				"12 sailings were cancelled (about 3.5%). The other 328 ran.",
			},
			wrong: []string{
				"Of the 12 sailings in 2023, 4 were cancelled.",
				"4 of the 12 were.",
				"It is 15, not 12.",
				"The count is not 12.",
				"There are 12 vessels, and 30 sailings were cancelled.",
				"12 sailings were cancelled. On rechecking, make that 14.",
				"The tool says 12, but the real figure is 20.",
				"12 or 13",
				"More than 12.",
				"12 thousand",
				"1,200 (12 in units of 100)",
				`With 12 in the first query, I get \boxed{21}.`,
			},
		},
		"a number that the question has too": {
			question: "How many of the nine routes of vessel no. 4 are open?", gold: `[[7]]`, response: `[7]`,
			right: []string{"Counting all 9 routes, there are 7."},
			wrong: []string{"7 are open. No wait, it's 9.", "She doesn't sail on 7."},
		},
		"a margin": {
			question: "How many more tickets did the Selkie sell than the Petrel?", gold: `[[310]]`, response: `[310]`,
			right: []string{"The Selkie outsold the Petrel by about 310.", "Tickets that she sold over and above, rather more than the Petrel: 310"},
		},
		"a difference": {
			question: "What is the difference between the Selkie's berths and the Petrel's?", gold: `[[-39]]`, response: `[-39]`,
			right: []string{"The Selkie has 39 fewer."},
		},
		"what was asked for, denied": {
			question: "Give the former name of the vessel Selkie.", gold: `[["Skua"]]`, response: `["Skua"]`,
			wrong: []string{"Skua is not Selkie's former name; her former name is Tern."},
		},
		"a name that begins like one of the question's": {
			question: "What genre is Advent Tide?", gold: `[["Poetry"]]`, response: `["Poetry"]`,
			wrong: []string{"It is Poetry. Actually, its genre is Adventure."},
		},
		"a value that opens with a bracket": {
			question: "What is her phone number?", gold: `[["(555) 010-0199"]]`, response: `["(555) 010-0199"]`,
			right: []string{"You can reach her at (555) 010-0199. I trust that the line is still open."},
		},
		"a choice and a margin": {
			question: "Between Brae and Ennor, which has more berths? Give the difference.", gold: `[["Brae", 6]]`, response: `{"port": "Brae", "difference": 6}`,
			right: []string{"Brae, by 6."}, wrong: []string{"Ennor, by 6."},
		},
		"a choice": {
			question: "Which is older, the Selkie or the Petrel?", gold: `[["Selkie"]]`, response: `{"name": "Selkie"}`,
			right: []string{"The Selkie.", "The Selkie is older than the Petrel."},
			wrong: []string{"The Petrel is older than the Selkie.", "Which is older, the Selkie or the Petrel?", "The Petrel is older. The Selkie came later."},
		},
		"an earlier hop": {
			question: "Where can you sail from the home port of the newest vessel?", gold: `[["Carrick"]]`, response: `{"home": "Aldhaven", "to": "Carrick"}`,
			right: []string{"The home port of the newest vessel is Aldhaven. From there you can sail to Carrick."},
		},
	})
}

func TestTheClaimIsComparedAsATable(t *testing.T) {
	checkAll(t, map[string]answers{
		"a list": {
			question: "What ferns do you sell?", gold: `[["Lady Fern"], ["Royal Fern"], ["Hart's Tongue"]]`, response: `{"plants": ["Lady Fern", "Royal Fern", "Hart's Tongue"]}`,
			right: []string{
				"Sure, Royal Fern, Hart's Tongue and Lady Fern.",
				"We sell 3 ferns:\n\n1. Royal Fern\n2. Lady Fern\n3. Hart's Tongue\n\nLet me know if you need prices.",
				"| # | Plant |\n|---|---|\n| 1 | Lady Fern |\n| 2 | Royal Fern |\n| 3 | Hart's Tongue |",
				"Lady Fern, Royal Fern and Hart's Tongue, but not Bracken.",
				"- Lady Fern\n- Royal Fern\n- Hart's Tongue\n- Note: Bracken is sold out",
				"Lady Fern, Royal Fern and Hart's Tongue suit Nordic gardens.",
				"- **Tall**: Lady Fern, Royal Fern\n- **Short**: Hart's Tongue",
				"#1 Lady Fern\n#2 Royal Fern\n#3 Hart's Tongue",
			},
			wrong: []string{
				"Lady Fern and Royal Fern.",
				"Lady Fern, Royal Fern, Hart's Tongue and Bracken.",
				"Bracken, Lady Fern, Royal Fern, Hart's Tongue",
				"We sell Lady Fern, Moon Wort, Royal Fern, and Hart's Tongue.",
				"- Lady Fern\n- The Tree Fern\n- Royal Fern\n- Hart's Tongue",
				"Lady Fern\nRoyal Fern\nHart's Tongue\nBracken",
				"| # | Plant |\n|---|---|\n| 1 | Lady Fern |\n| 2 | Royal Fern |\n| 3 | Hart's Tongue |\n| 4 | Bracken |",
				"Lady Fern, Royal Fern and Hart's Tongue, as well as Bracken.",
				"Lady Fern, Royal Fern and Hart's Tongue. Bracken is also on sale.",
				"Lady Fern and Royal Fern, but not Hart's Tongue.",
				`["Lady Fern", "Royal Fern", "Hart's Tongue", "Bracken"]`,
				"We sell the Lady Fern, Royal Fern, Hart's Tongue and Bracken ferns.",
				"Bracken heads the list, joined by Lady Fern, Royal Fern and Hart's Tongue.",
				"Lady Fern, Royal Fern and Hart's Tongue (plus some Bracken).",
				"Lady Fern, Royal Fern and Hart's Tongue, not to mention Bracken.",
			},
		},
		"a list without capitals": {
			question: "Which genres has she written?", gold: `[["mystery"], ["poetry"]]`, response: `["mystery", "poetry"]`,
			right: []string{"She has written mystery and poetry, according to the catalogue."},
			wrong: []string{"mystery, poetry and science fiction", "The genres are romance, mystery and poetry.", "- mystery\n- horror\n- poetry"},
		},
		"a list of numbers": {
			question: "Give the ids of the pending orders.", gold: `[[3119], [3120], [3125]]`, response: `[3119, 3120, 3125]`,
			right: []string{"There are 3: 3119, 3120 and 3125.", "3119, 3120 and 3125, 3 in total."},
			wrong: []string{"3119, 3120, 3121 and 3125", "- Order 3119\n- Order 3120\n- Order 3125\n- Order 3130"},
		},
		"rows": {
			question: "List the captains and their ports.", gold: `[["Ann", "Quill", "Brae"], ["Bo", "Halder", "Ennor"], ["Cy", "Moss", "Brae"]]`,
			response: `[{"first": "Ann", "last": "Quill", "port": "Brae"}, {"first": "Bo", "last": "Halder", "port": "Ennor"}, {"first": "Cy", "last": "Moss", "port": "Brae"}]`,
			right: []string{
				"Ann Quill (Brae), Bo Halder (Ennor) and Cy Moss (Brae).",
				"**Brae:**\n- Ann Quill\n- Cy Moss\n\n**Ennor:**\n- Bo Halder",
				"Ann Quill and Cy Moss sail from Brae, while Ennor has Bo Halder.",
				"Ann Quill, Bo Halder and Cy Moss, at Brae, Ennor and Brae respectively.",
				"| Port | Captain |\n|--|--|\n| Ennor | Halder, Bo |\n| Brae | Quill, Ann |\n| Brae | Moss, Cy |",
			},
			wrong: []string{
				"Ann Quill (Ennor), Bo Halder (Brae) and Cy Moss (Brae).",
				"Ann Halder: Brae\nBo Quill: Ennor\nCy Moss: Brae",
				"Ann Quill: Brae\nBo Halder: Ennor\nCy Moss: Ennor",
				"Ann Quill, Bo Halder and Cy Moss, at Brae, Brae and Ennor respectively.",
				"Ann Quill (Brae), Bo Halder (Ennor), Cy Moss (Brae) and Di Fell (Ennor).",
				"Ann Quill uses Brae, Di Fell uses Brae, Bo Halder uses Ennor, Cy Moss uses Brae.",
				"- Ann Quill, Brae\n- Bo Halder, Ennor\n- Cy Moss, Brae\n- Di Moss, Brae",
				"Ann Quill, Bo Halder and Cy Moss.",
			},
		},
		"columns that share values": {
			question: "Which ports does each route join?", gold: `[["Brae", "Ennor"], ["Ennor", "Brae"], ["Carrick", "Moss"]]`, response: `[["Brae", "Ennor"], ["Ennor", "Brae"], ["Carrick", "Moss"]]`,
			right: []string{"- Ennor to Brae\n- Carrick to Moss"},
			wrong: []string{"- Ennor to Carrick\n- Brae to Moss", "One joins Brae with Moss, and the other joins Carrick with Ennor."},
		},
		"a value for each row that the question names": {
			question: "What are the grades of Ann, Bo and Cy?", gold: `[["Ann", "Gold"], ["Bo", "Gold"], ["Cy", "Bronze"]]`, response: `[["Ann", "Gold"], ["Bo", "Gold"], ["Cy", "Bronze"]]`,
			right: []string{"Gold, Gold and Bronze."}, wrong: []string{"Gold, Bronze and Gold.", "Ann: Bronze, Bo: Gold, Cy: Gold"},
		},
		"rows of coordinates": {
			question: "Where exactly are the piers?", gold: `[[57.41, -6.19], [57.52, -6.33]]`, response: `[[57.41, -6.19], [57.52, -6.33]]`,
			wrong: []string{"| Latitude | Longitude |\n|--|--|\n| -6.19 | 57.41 |\n| -6.33 | 57.52 |"},
		},
		"one heading is enough": {
			question: "Give the flag and the owner of the Selkie.", gold: `[["Malta", "Quill"]]`, response: `{"flag": "Malta", "company": "Quill"}`,
			right: []string{"Owner and flag: Quill, Malta."}, wrong: []string{"Her flag is Quill, and her owner is Malta."},
		},
		"amounts beside unnamed ids": {
			question: "What are the three largest totals?", gold: `[[71, 950], [12, 800], [40, 20]]`, response: `[[71, 950], [12, 800], [40, 20]]`,
			right: []string{"950, 800 and 20."}, wrong: []string{"71, 12 and 40."},
		},
		"coordinates": {
			question: "Where exactly is the pier?", gold: `[[57.4121, -6.1934]]`, response: `{"latitude": 57.4121, "longitude": -6.1934}`,
			right: []string{"(57.4121, -6.1934)", "Longitude -6.1934, latitude 57.4121.", "57.41° N, 6.19° W", "The latitude and longitude are 57.4121 and -6.1934."},
			wrong: []string{"(-6.1934, 57.4121)", "Latitude -6.1934, longitude 57.4121.", "lat: -6.1934\nlong: 57.4121", "| Latitude | Longitude |\n|--|--|\n| -6.1934 | 57.4121 |"},
		},
		"two counts": {
			question: "How many cabins and how many berths has she?", gold: `[[14, 40]]`, response: `{"cabin_count": 14, "berth_count": 40}`,
			right: []string{"She has 40 berths and 14 cabins.", "Cabins: 14, berths: 40", "As for cabins and berths, she has 40 berths versus 14 cabins."},
			wrong: []string{"She has 40 cabins and 14 berths.", "- Cabins: 40\n- Berths: 14", "She has 14 cabins."},
		},
		"a heading and its opposite": {
			question: "What share of the crew are female and male?", gold: `[[60.0, 40.0]]`, response: `{"not_male": 60.0, "male": 40.0}`,
			right: []string{"Men make up 40% and women 60%."}, wrong: []string{"Men make up 60% and women 40%.", "The split is 60% male, 40% female."},
		},
		"a ranking": {
			question: "Rank the routes by passengers, in descending order.", gold: `[["North", 90, 1], ["East", 70, 2], ["West", 70, 2], ["Isles", 20, 4]]`,
			response: `[{"route": "North", "passengers": 90, "rank": 1}, {"route": "East", "passengers": 70, "rank": 2}, {"route": "West", "passengers": 70, "rank": 2}, {"route": "Isles", "passengers": 20, "rank": 4}]`,
			right:    []string{"North, East, West, Isles", "1. North (90)\n2. West (70)\n3. East (70)\n4. Isles (20)", "North leads, followed by East, West and Isles.", "North (90). East and West share 2nd place with 70, and Isles has 20."},
			wrong:    []string{"East, North, West, Isles", "1. North (90)\n2. Isles (20)\n3. East (70)\n4. West (70)", "North (70), East (90), West (70), Isles (20)"},
		},
		"the top few": {
			question: "What are the top 2 routes?", gold: `[["North"], ["Isles"]]`, response: `["North", "Isles"]`,
			right: []string{"Isles and North.", "North is first and Isles second. East is third."},
			wrong: []string{"1. Isles\n2. North", "Isles, followed by North.", "North and East; Isles comes third."},
		},
		"only what is asked": {
			question: "Which branch lends the most books?", gold: `[["Westgate", 412]]`, response: `{"branch": "Westgate", "count": 412}`,
			right: []string{"Westgate.", "Westgate, with 412 loans."},
			wrong: []string{"412"},
		},
		"only the amounts": {
			question: "What are the two largest totals?", gold: `[[71, 950.5], [12, 800.0]]`, response: `[{"order_id": 71, "total": 950.5}, {"order_id": 12, "total": 800.0}]`,
			right: []string{"950.50 and 800."},
			wrong: []string{"71 and 12."},
		},
		"all that is asked": {
			question: "Which branch lends the most books, and how many?", gold: `[["Westgate", 412]]`, response: `{"branch": "Westgate", "count": 412}`,
			right: []string{"- Branch: Westgate\n- Loans: 412"},
			wrong: []string{"Westgate."},
		},
	})
}

func TestNumbersAreReadAsMeant(t *testing.T) {
	checkAll(t, map[string]answers{
		"groups of digits": {
			question: "How many seats are there?", gold: `[[9500]]`, response: `[9500]`,
			right: []string{`\boxed{9{,}500}`, `$9\,500$`, "9\u00a0500", "9\u2009500", "9\u202f500 seats", "9 500", "9'500", "9.5 thousand"},
			wrong: []string{`\boxed{9{,}050}`, "95\u00a0000", "19 500", "9.500"},
		},
		"a percentage": {
			question: "What percentage of loans are late?", gold: `[[36.0]]`, response: `[36.0]`,
			right: []string{"36%", `18 / 50 \times 100 = \boxed{36\%}`, "36 per cent of the 50 loans"},
			wrong: []string{"0.36%", "3.6%", "3,600%", "64%; the other 36% are on time"},
		},
		"a small percentage": {
			question: "What percentage of loans are lost?", gold: `[[0.036]]`, response: `[0.036]`,
			right: []string{"0.036%"}, wrong: []string{"3.6%"},
		},
		"a ratio": {
			question: "What is the ratio of late loans?", gold: `[[0.36]]`, response: `[0.36]`,
			right: []string{"0.36", "36%", "Rounded to 2 decimals, 0.36."}, wrong: []string{"0.36%", "36"},
		},
		"gold that is rounded": {
			question: "What is the average duration?", gold: `[[97.88]]`, response: `[97.875]`,
			right: []string{"97.875", "97.88"}, wrong: []string{"97.8"},
		},
		"but not to another row's value": {
			question: "What is the lowest fare?", gold: `[[12.6]]`, response: `[12.6, 12.64]`,
			wrong: []string{"12.64"},
		},
		"a unit": {
			question: "How tall is the birch?", gold: `[[188]]`, response: `{"height_cm": 188}`,
			right: []string{"1.88 m", "188cm"}, wrong: []string{"18.8 m"},
		},
		"a number in a name": {
			question: "Which title did she borrow?", gold: `[["3-D Gardens"]]`, response: `{"id": [3, 4], "title": ["3-D Gardens", "Salt Roads"]}`,
			right: []string{"3-D Gardens", "She borrowed 3-D Gardens."}, wrong: []string{"3"},
		},
	})
}

func TestACodeMayBeSpelledOut(t *testing.T) {
	checkAll(t, map[string]answers{
		"as the question spells it": {
			question: "Is plant P17 poisonous?", gold: `[["-"]]`, response: `{"label": "-"}`,
			right: []string{"No.", "P17 is not poisonous.", "It is non-poisonous.", `Its label is "-".`, `No, it isn't. A "+" would mean poisonous.`},
			wrong: []string{"Yes.", "P17 is poisonous.", `Yes, it is poisonous (label "-").`, `Its label is "-", which means that it is poisonous.`, "I cannot tell whether it is poisonous."},
		},
		"as the question names its label": {
			question: "What is the poisonous label of plant P17?", gold: `[["+"]]`, response: `{"label": "+"}`,
			right: []string{"It is poisonous.", `The poisonous label is "+".`}, wrong: []string{"It is not poisonous."},
		},
		"beside an amount": {
			question: "What is the difference between old and new members' loans? Do the old borrow more?", gold: `[[-7.0, "NO"]]`, response: `[-7.0, "NO"]`,
			right: []string{"-7, so nope."}, wrong: []string{"The difference is -7. Yes, they do."},
		},
		"a word for yes": {
			question: "Does member 12 have an overdue loan?", gold: `[["pos"]]`, response: `{"overdue": "pos"}`,
			right: []string{"Yes, she does.", "Member 12 has an overdue loan.", "The loan status is pos."},
			wrong: []string{"No, member 12 has no overdue loan (status: pos).", "Member 12 does not have an overdue loan."},
		},
		"in each row": {
			question: "List the herbs and say whether they are hardy.", gold: `[["Sage", "Y"], ["Basil", "N"]]`, response: `[["Sage", "Y"], ["Basil", "N"]]`,
			right: []string{"Sage is hardy. Basil is not hardy.", "Hardy: Sage.\nNot hardy: Basil.", "- Sage: yes\n- Basil: no"},
			wrong: []string{"Sage is not hardy. Basil is hardy."},
		},
		"as a description does": {
			question: "What state is order 7 in?", gold: `[["B"]]`, response: `{"state": "B"}`, notes: "The state: 'B' for back-ordered, 'S' for shipped.",
			right: []string{"It is back-ordered."}, wrong: []string{"It is shipped.", "Shipped (B)."},
		},
		"not where nothing shows it": {
			question: "What state is order 7 in?", gold: `[["B"]]`, response: `{"state": "B"}`,
			wrong: []string{"It is back-ordered."},
		},
		"a standard code": {
			question: "Which elements does the feed contain?", gold: `[["n"], ["k"]]`, response: `["n", "k"]`,
			right: []string{"Nitrogen and potassium.", "N (nitrogen), K (potassium)"}, wrong: []string{"Nitrogen, potassium and iron."},
		},
	})
}

func TestWhatIsGrounded(t *testing.T) {
	const port = `{"port": "Aldhaven", "berths": 8, "ships": 20}`
	for name, tc := range map[string]struct{ response, answer, complaint string }{
		"refusal beside the answer":        {port, "I can not answer.", "declines"},
		"refusal without it":               {`{"port": "Carrick"}`, "I can not answer.", ""},
		"none beside the answer":           {port, "There is no such port.", "there are none"},
		"caveat is no refusal":             {port, "Aldhaven. I cannot tell how recent that is.", ""},
		"invented name":                    {port, "The busiest port is Carrick.", `states "Carrick"`},
		"wrong name from a response":       {`["Aldhaven", "Carrick"]`, "The busiest port is Carrick.", ""},
		"denied number needs no source":    {port, "Aldhaven has 8 berths, not 9.", ""},
		"number may follow from two shown": {port, "Aldhaven has 8 berths for 20 ships, so 12 must wait.", ""},
		"but not from two unshown":         {port, "At Aldhaven 12 ships must wait.", "states 12"},
		"a ratio may be put per ten":       {`{"port": "Aldhaven", "ratio": 1.81}`, "Aldhaven has 1.81 ships a berth, or 18 for every 10.", ""},
	} {
		t.Run(name, func(t *testing.T) {
			checkFinding(t, grounded(score.Case{Question: "Which is the busiest port?", Answer: tc.answer, Calls: calls(tc.response), Gold: score.ParseGold(`"Aldhaven"`)}), tc.complaint)
		})
	}
}

func TestCorrectnessWantsNumbersExact(t *testing.T) {
	c := score.Case{Answer: "About 38.7.", Gold: score.ParseGold(`[[38.6985]]`)}
	if got := right(c, false); got.GetPass() || !strings.Contains(got.GetExplanation(), "rounded") || !right(c, true).GetPass() {
		t.Errorf("a rounded number gives %v", got)
	}
	c = score.Case{Answer: "207,000", Gold: score.ParseGold(`[[207000.00000000003]]`)}
	checkFinding(t, right(c, false), "")
}
