package pysrc

// maxDepth bounds recursion, about where Python's own parser gives up.
const maxDepth = 200

// parser reads tokens by recursive descent. After its first fault it sees only
// the end of the file, so every loop ends and no rule checks for errors.
type parser struct {
	tokens []token
	at     int
	depth  int
	err    *Error
}

// Parse returns a module's statements. The error, an [*Error], is for source
// that cannot be cut into statements at all.
func Parse(source string) ([]Stmt, error) {
	tokens, err := lex(source)
	if err != nil {
		return nil, err
	}
	return (&parser{tokens: tokens}).statements(), nil
}

func (p *parser) peek() token { return p.peekAhead(0) }

func (p *parser) peekAhead(n int) token {
	if p.err != nil || p.at+n >= len(p.tokens) {
		return p.tokens[len(p.tokens)-1]
	}
	return p.tokens[p.at+n]
}

func (p *parser) advance() { p.at++ }

// is says whether the token is this keyword or symbol.
func (t token) is(text string) bool {
	return (t.kind == word || t.kind == symbol) && t.text == text
}

func (p *parser) accept(text string) bool {
	if !p.peek().is(text) {
		return false
	}
	p.advance()
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.unexpected()
	}
}

func (p *parser) expectKind(k kind) {
	if p.peek().kind != k {
		p.unexpected()
		return
	}
	p.advance()
}

func (p *parser) name() string {
	t := p.peek()
	if t.kind != word || keywords[t.text] {
		p.unexpected()
		return ""
	}
	p.advance()
	return t.text
}

// commaList calls item for each of a list's items, up to and past its closing
// bracket.
func (p *parser) commaList(closing string, item func()) {
	for p.err == nil && !p.accept(closing) {
		item()
		if !p.accept(",") {
			p.expect(closing)
			return
		}
	}
}

// descend counts a level of nesting. The caller defers ascend.
func (p *parser) descend() {
	if p.depth++; p.depth > maxDepth {
		p.fail(p.peek().line, "the nesting is too deep")
	}
}

func (p *parser) ascend() { p.depth-- }

// fail keeps the first fault, and returns nil for a rule to return.
func (p *parser) fail(line int, format string, args ...any) Expr {
	if p.err == nil {
		p.err = errorAt(line, format, args...)
	}
	return nil
}

func (p *parser) unexpected() Expr {
	return p.fail(p.peek().line, "%v is not supported here", p.peek())
}

var keywords = map[string]bool{
	"and": true, "as": true, "assert": true, "async": true, "await": true, "break": true,
	"class": true, "continue": true, "def": true, "del": true, "elif": true, "else": true,
	"except": true, "finally": true, "for": true, "from": true, "global": true, "if": true,
	"import": true, "in": true, "is": true, "lambda": true, "nonlocal": true, "not": true,
	"or": true, "pass": true, "raise": true, "return": true, "try": true, "while": true,
	"with": true, "yield": true, "None": true, "True": true, "False": true,
}
