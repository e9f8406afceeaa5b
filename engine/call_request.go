package engine

import (
	"maps"

	"github.com/cedar-policy/cedar-go/types"
)

// WholeRequest returns the request that [ToolCall.Decide] answers, with the arguments, to be explained.
func (c *ToolCall) WholeRequest(facts *Facts, before []Amount) (Request, error) {
	request, err := c.Request(facts)
	if err != nil || c.Invalid != nil {
		return request, err
	}
	context := maps.Collect(request.Context.All())
	c.addTo(context, before, nil)
	request.Context = types.NewRecord(context)
	return request, nil
}
