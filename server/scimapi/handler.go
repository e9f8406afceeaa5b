package scimapi

import (
	"cmp"
	"context"
	"net/http"

	"github.com/elimity-com/scim"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
	"example.com/assent/store/directory"
	"example.com/assent/store/provisioning"
)

// collection is the users or the groups of the app that is calling.
type collection interface {
	kind() string
	list(context.Context, provisioning.Filter, provisioning.Page) (scim.Page, error)
	create(context.Context, scim.ResourceAttributes) (schemas.ID, error)
	replace(context.Context, schemas.ID, scim.ResourceAttributes) error
	patch(context.Context, schemas.ID, []scim.PatchOperation) error
	remove(context.Context, schemas.ID) error
}

// handler gives the library a collection. The library turns errors into answers of its own, so the
// error is also kept for the chain, which rolls back, audits a denial and retries a deadlock.
type handler struct {
	r      *api.Request
	of     collection
	failed *error
}

func (h handler) keep(err error) error {
	*h.failed = err
	return err
}

func (h handler) GetAll(req *http.Request, params scim.ListRequestParams) (page scim.Page, err error) {
	filter := provisioning.Filter{App: h.r.Caller.ID}
	if params.FilterValidator != nil {
		err = narrow(&filter, params.FilterValidator.GetFilter())
	}
	if err == nil {
		page, err = h.of.list(req.Context(), filter, provisioning.Page{Offset: params.StartIndex - 1, Limit: params.Count})
	}
	return page, h.keep(err)
}

func (h handler) Get(req *http.Request, id string) (scim.Resource, error) {
	return h.read(req.Context(), api.IDOrNowhere(id), nil)
}

func (h handler) Create(req *http.Request, attributes scim.ResourceAttributes) (scim.Resource, error) {
	if err := h.r.LockDirectory(req.Context()); err != nil {
		return scim.Resource{}, h.keep(err)
	}
	id, err := h.of.create(req.Context(), attributes)
	return h.read(req.Context(), id, err)
}

func (h handler) Replace(req *http.Request, text string, attributes scim.ResourceAttributes) (scim.Resource, error) {
	ctx, id := req.Context(), api.IDOrNowhere(text)
	return h.read(ctx, id, h.change(ctx, id, func() error { return h.of.replace(ctx, id, attributes) }))
}

func (h handler) Patch(req *http.Request, text string, operations []scim.PatchOperation) (scim.Resource, error) {
	ctx, id := req.Context(), api.IDOrNowhere(text)
	err := h.change(ctx, id, func() error { return h.of.patch(ctx, id, operations) })
	if h.of.kind() == api.KindGroup {
		return scim.Resource{}, h.keep(err) // 204, as a group can be large
	}
	return h.read(ctx, id, err)
}

func (h handler) Delete(req *http.Request, text string) error {
	ctx, id := req.Context(), api.IDOrNowhere(text)
	return h.keep(h.change(ctx, id, func() error { return h.of.remove(ctx, id) }))
}

// change runs edit under the lock, if the app may know of what id names.
func (h handler) change(ctx context.Context, id schemas.ID, edit func() error) error {
	// Whoever will be refused does not wait for the lock.
	if mayRead(h.r, id) {
		if err := h.r.LockDirectory(ctx); err != nil {
			return err
		}
	}
	if err := authorizeChange(h.r, readAction, h.of.kind(), id, schemas.AuditDetails{}); err != nil {
		return err
	}
	if h.r.Change == nil {
		return api.NotFound()
	}
	return edit()
}

// read answers with a resource as it is now, unless the change before has failed.
func (h handler) read(ctx context.Context, id schemas.ID, failed error) (none scim.Resource, err error) {
	if failed == nil && h.r.Change != nil {
		failed = h.r.Change.Apply(ctx)
	}
	if failed != nil {
		return none, h.keep(failed)
	}
	page, err := h.of.list(ctx, provisioning.Filter{App: h.r.Caller.ID, ID: id}, firstItem)
	if len(page.Resources) == 0 {
		return none, h.keep(cmp.Or(err, api.NotFound()))
	}
	return page.Resources[0], nil
}

var firstItem = provisioning.Page{Limit: 1}

// onlyItem returns the item of a list that was filtered by ID.
func onlyItem[T any](items []T, _ int, err error) (none T, _ error) {
	if len(items) == 0 {
		return none, cmp.Or(err, api.NotFound())
	}
	return items[0], nil
}

// mayRead is false for what is newer than the request's view of the directory.
func mayRead(r *api.Request, id schemas.ID) bool {
	return (r.Dir.Principal(id) != nil || r.Dir.Group(id) != nil) && r.Allows(directory.Question{About: id})
}
