package pysrc

// The rules run from the loosest binding to the tightest.

func (p *parser) expr() Expr {
	p.descend()
	defer p.ascend()
	x := p.negation()
	if !p.accept("if") {
		return x
	}
	test := p.negation()
	p.expect("else")
	return Conditional{Then: x, Test: test, Else: p.expr()}
}

func (p *parser) negation() Expr {
	if !p.accept("not") {
		return p.identity()
	}
	p.descend()
	defer p.ascend()
	return Not{p.negation()}
}

func (p *parser) identity() Expr {
	x := p.sum()
	switch {
	case !p.accept("is"):
		return x
	case p.accept("not"):
		return Binary{Op: "is not", X: x, Y: p.sum()}
	}
	return Binary{Op: "is", X: x, Y: p.sum()}
}

func (p *parser) sum() Expr {
	x := p.product()
	for p.accept("+") {
		x = Binary{Op: "+", X: x, Y: p.product()}
	}
	return x
}

func (p *parser) product() Expr {
	x := p.postfix()
	for p.accept("*") {
		x = Binary{Op: "*", X: x, Y: p.postfix()}
	}
	return x
}

func (p *parser) postfix() Expr {
	x := p.atom()
	for {
		switch {
		case p.accept("."):
			x = Attribute{X: x, Name: p.name()}
		case p.accept("("):
			x = p.call(x)
		case p.accept("["):
			x = p.subscript(x)
		default:
			return x
		}
	}
}

func (p *parser) call(function Expr) Expr {
	call := Call{Func: function}
	p.commaList(")", func() {
		if !p.peekAhead(1).is("=") {
			call.Args = append(call.Args, p.expr())
			return
		}
		name := p.name()
		p.expect("=")
		call.Keywords = append(call.Keywords, Keyword{Name: name, Value: p.expr()})
	})
	return call
}

func (p *parser) subscript(x Expr) Expr {
	defer p.expect("]")
	var from, to Expr
	if !p.peek().is(":") {
		from = p.expr()
	}
	if !p.accept(":") {
		return Index{X: x, At: from}
	}
	if !p.peek().is("]") {
		to = p.expr()
	}
	return Slice{X: x, From: from, To: to}
}

func (p *parser) atom() Expr {
	switch t := p.peek(); {
	case t.kind == quoted:
		return p.stringLiteral()
	case t.kind == number:
		return p.numberLiteral("")
	case p.accept("-"):
		return p.numberLiteral("-")
	case p.accept("None"):
		return Const{}
	case p.accept("True"), p.accept("False"):
		return Const{t.text == "True"}
	case p.accept("..."):
		return Ellipsis{}
	case p.accept("("):
		return p.sequence(")")
	case p.accept("["):
		return p.sequence("]")
	case p.accept("{"):
		return p.dict()
	}
	return Name(p.name())
}

// sequence reads a list, a tuple, a comprehension or an expression in brackets.
func (p *parser) sequence(closing string) Expr {
	if p.accept(closing) {
		return Sequence{}
	}
	first := p.item()
	if closing == ")" && p.accept(")") {
		return first
	}
	if closing == "]" && p.accept("for") {
		return p.comprehension(first)
	}
	items := Sequence{first}
	if p.accept(",") {
		p.commaList(closing, func() { items = append(items, p.item()) })
	} else {
		p.expect(closing)
	}
	return items
}

func (p *parser) item() Expr {
	if p.accept("*") {
		return Starred{p.expr()}
	}
	return p.expr()
}

func (p *parser) comprehension(item Expr) Expr {
	p.descend()
	defer p.ascend()
	c := Comprehension{Item: item, Targets: []string{p.name()}}
	for p.accept(",") {
		c.Targets = append(c.Targets, p.name())
	}
	p.expect("in")
	c.Over = p.negation()
	p.expect("]")
	return c
}

func (p *parser) dict() Expr {
	dict := Dict{}
	p.commaList("}", func() {
		key := p.expr()
		p.expect(":")
		dict = append(dict, Entry{Key: key, Value: p.expr()})
	})
	return dict
}
