package english

import (
	"strings"
	"testing"
)

func TestWords(t *testing.T) {
	for name, want := range map[string]string{
		"CustomerID": "customer id", "CDSCode": "cds code", "height_cm": "height cm", "Free Meal Count (K-12)": "free meal count k 12",
		"% Eligible": "percent eligible", "Grower's #": "growers number", "Größe": "größe", "???": "???", "TheBest": "best",
	} {
		if got := Words(name); got != want {
			t.Errorf("Words(%q) = %q; want %q", name, got, want)
		}
	}
}

func TestATextStatesOnlyWholeValues(t *testing.T) {
	for _, c := range []struct {
		text  string
		value any
		want  bool
	}{
		{"Who is in corran?", "Corran", true},
		{"Who is Corrander?", "Corran", false},
		{"Taller than 200.", int64(200), true},
		{"Taller than 200.5?", int64(200), false},
		{"On 2014-07-01?", int64(2014), false},
		{"The top five", int64(5), true},
		{"Is it a bond?", "a", false},
		{"Is it an 'a' bond?", "a", true},
	} {
		if got := States(c.text, c.value); got != c.want {
			t.Errorf("States(%q, %v) = %v", c.text, c.value, got)
		}
	}
}

func TestSlug(t *testing.T) {
	for words, want := range map[string]string{"café au lait": "cafe_au_lait", "2nd try": "x_2nd_try", "名前": "x", "get height by name": "get_height"} {
		if got := Slug(words, "x", 14); got != want {
			t.Errorf("Slug(%q) = %q; want %q", words, got, want)
		}
	}
}

func TestAGlossarySplitsOnlyWhatItCanAccountFor(t *testing.T) {
	g := NewGlossary([]string{"zorbs"}, []string{"KelpFrondID"})
	for name, want := range map[string]string{
		"positiontitle": "position title", "hiredate": "hire date", "CUSTOMERNUMBER": "customer number", "unitprice": "unit price",
		"dateofbirth": "date of birth", "unitsinstock": "units in stock", "createdat": "created at", "orderdetails": "order details",
		"deptno": "department number", "cust_addr": "customer address", "num_sales": "number of sales", "no_payment_due": "no payment due",
		"zorbid": "zorb id", "kelpfrondcount": "kelp frond count", "salesrepid": "sales representative id", "isactive": "is active",
	} {
		if got := g.Words(name); got != want {
			t.Errorf("Words(%q) = %q; want %q", name, got, want)
		}
	}
	for word := range strings.FieldsSeq("manager salary carton cartel township tonnage mandate passport android valid casino season rapid quuxdate größe") {
		if got := g.Words(word); got != word {
			t.Errorf("Words(%q) = %q; want it whole", word, got)
		}
	}
}

func TestThePhrasesNounIsInflected(t *testing.T) {
	for one, many := range map[string]string{
		"date of birth": "dates of birth", "quantity ordered": "quantities ordered", "height cm": "heights cm", "order status": "order statuses",
		"sensor data": "sensor data", "sick leave": "sick leaves", "address": "addresses", "person": "people", "movie": "movies", "picked on": "picked on",
	} {
		if Plural(one) != many || Singular(many) != one || Singular(one) != one || Plural(many) != many {
			t.Errorf("%q and %q give %q and %q", one, many, Plural(one), Singular(many))
		}
	}
}
