package remote

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
)

// resolve returns the model that a name means on a provider's routes, which gRPC's are not.
// replaced says that the run's model stands in for one of another name.
func (e *episode) resolve(name, provider string) (_ string, replaced bool) {
	own := e.claim.GetAgent().GetRemote().GetModel()
	if own == "" || e.backend.HasProvider(name) {
		return e.qualify(name, provider), false
	}
	_, ownName, _ := strings.Cut(own, "/")
	return own, name != ownName
}

// qualify gives a bare name its provider.
func (e *episode) qualify(name, provider string) string {
	if name == "" || provider == "" || e.backend.HasProvider(name) {
		return name
	}
	return provider + "/" + name
}

// mayCall holds the agent to its grant.
func (v visit) mayCall(name string) error {
	switch {
	case name == "":
		return refuse(badRequest, `give "model", as PROVIDER/NAME`)
	case v.grant != nil && !v.grant.MayCall(name):
		return refuse(forbidden, "the token %q is not granted the model %.100q; it may call %s, and `vakra credentials token --model` grants others",
			v.grant.Name, name, cmp.Or(strings.Join(v.grant.Models, ", "), "none"))
	}
	return nil
}

// listed returns the run's model, and then those that the config or the token names, as far as they are granted.
func (v visit) listed() []string {
	own, names := v.claim.GetAgent().GetRemote().GetModel(), v.backend.Models()
	if v.grant != nil {
		names = slices.Concat(names, v.grant.Models)
	}
	names = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(names))), func(name string) bool { return name == own })
	return slices.DeleteFunc(append([]string{own}, names...), func(name string) bool { return strings.HasSuffix(name, "*") || v.mayCall(name) != nil })
}

func describeModel(name, provider string) object {
	if provider == anthropic {
		return object{"type": "model", "id": name, "display_name": name, "created_at": "1970-01-01T00:00:00Z", "lifecycle": "active"}
	}
	owner, _, _ := strings.Cut(name, "/")
	return object{"object": "model", "id": name, "created": 0, "owned_by": owner}
}

// serveModels is the list of models, on one page.
func serveModels(provider string) handler {
	return func(v visit, w http.ResponseWriter, _ *http.Request) error {
		if err := v.closed(); err != nil {
			return err
		}
		names, data := v.listed(), []object{}
		for _, name := range names {
			data = append(data, describeModel(name, provider))
		}
		list := object{"object": "list", "data": data, "has_more": false, "first_id": nil, "last_id": nil}
		if len(names) > 0 {
			list["first_id"], list["last_id"] = names[0], names[len(names)-1]
		}
		writeJSON(w, http.StatusOK, list)
		return nil
	}
}

// serveOneModel says which model a name means. Only a call shows whether its provider has it.
func serveOneModel(provider string) handler {
	return func(v visit, w http.ResponseWriter, r *http.Request) error {
		name, _ := v.resolve(r.PathValue("name"), provider)
		if err := cmp.Or(v.closed(), v.mayCall(name)); err != nil {
			return err
		}
		writeJSON(w, http.StatusOK, describeModel(name, provider))
		return nil
	}
}
