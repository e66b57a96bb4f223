package pysrc

// statements reads to the end of a block or of the file.
func (p *parser) statements() (list []Stmt) {
	for p.peek().kind != dedent && p.peek().kind != endOfFile {
		start := p.at
		node := p.statement()
		if p.err != nil {
			why := p.err
			p.at, p.err = start, nil
			node = Opaque{Why: why, Names: p.skipStatement()}
		}
		list = append(list, Stmt{Line: p.tokens[start].line, Node: node})
	}
	return list
}

// skipStatement passes a line with its decorators and the blocks under it, and
// returns the names in them. A further clause, such as except, is skipped in
// its turn as a statement of its own.
func (p *parser) skipStatement() (names []string) {
	decorator := p.peek().is("@")
	for blocks := 0; p.peek().kind != endOfFile; {
		t := p.peek()
		p.advance()
		switch t.kind {
		case word:
			names = append(names, t.text)
		case indent:
			blocks++
		case dedent:
			if blocks--; blocks == 0 {
				return names
			}
		case newline:
			next := p.peek()
			if blocks == 0 && next.kind != indent && (!decorator || next.kind == dedent) {
				return names
			}
			decorator = next.is("@")
		}
	}
	return names
}

func (p *parser) statement() (node any) {
	switch t := p.peek(); {
	case t.is("@"), t.is("async"), t.is("def"):
		return p.function()
	case p.accept("if"):
		branch := If{Test: p.expr(), Then: p.block()}
		if p.accept("else") {
			branch.Else = p.block()
		}
		return branch
	case p.accept("return"):
		node = Return{p.expr()}
	case p.peekAhead(1).is("="):
		name := p.name()
		p.expect("=")
		node = Assign{Name: name, Value: p.expr()}
	default:
		node = Eval{p.expr()}
	}
	p.expectKind(newline)
	return node
}

func (p *parser) function() (f Func) {
	for p.accept("@") {
		f.Decorators = append(f.Decorators, p.expr())
		p.expectKind(newline)
	}
	p.accept("async")
	p.expect("def")
	f.Name = p.name()
	p.expect("(")
	p.commaList(")", func() {
		param := Param{Name: p.name()}
		if p.accept(":") {
			param.Annotation = p.expr()
		}
		if p.accept("=") {
			param.Default = p.expr()
		}
		f.Params = append(f.Params, param)
	})
	// A return annotation stays outside the subset: FastAPI reshapes the response by it.
	f.Body = p.block()
	return f
}

// block reads a colon and the statements that it opens.
func (p *parser) block() []Stmt {
	p.descend()
	defer p.ascend()
	p.expect(":")
	switch t := p.peek(); t.kind {
	case endOfFile:
		p.unexpected()
		return nil
	case newline:
		p.advance()
		p.expectKind(indent)
		body := p.statements()
		p.expectKind(dedent)
		return body
	default:
		return []Stmt{{Line: t.line, Node: p.statement()}}
	}
}
