package handler

import (
	"errors"
	"slices"

	"github.com/vakra-cluster/vakra/internal/suite/upstream/pysrc"
)

const includeRouter = "include_router"

// Mounts lists the modules that the source of app.py serves, in order. An error
// is a [*pysrc.Error].
func Mounts(source string) ([]string, error) {
	module, err := pysrc.Parse(source)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, stmt := range module {
		if !mayMount(stmt) {
			continue
		}
		name, ok := mounted(stmt)
		if !ok {
			return nil, located(stmt.Line, errors.New("only a plain app.include_router(DOMAIN.app) is supported"))
		}
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names, nil
}

func mayMount(stmt pysrc.Stmt) bool {
	switch node := stmt.Node.(type) {
	case pysrc.Eval:
		method, _, _ := routerCall(node.X)
		return method == includeRouter
	case pysrc.Opaque:
		return slices.Contains(node.Names, includeRouter)
	case pysrc.If:
		return slices.ContainsFunc(slices.Concat(node.Then, node.Else), mayMount)
	case pysrc.Func:
		return slices.ContainsFunc(node.Body, mayMount)
	}
	return false
}

// mounted matches app.include_router(module.app).
func mounted(stmt pysrc.Stmt) (module string, ok bool) {
	eval, _ := stmt.Node.(pysrc.Eval)
	_, call, ok := routerCall(eval.X)
	if !ok || len(call.Args) != 1 || len(call.Keywords) > 0 {
		return "", false
	}
	attribute, _ := call.Args[0].(pysrc.Attribute)
	name, ok := attribute.X.(pysrc.Name)
	return string(name), ok && attribute.Name == string(router)
}
