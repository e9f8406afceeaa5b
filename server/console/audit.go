package console

import "example.com/assent/server/client"

func loadAudit(v *pageView) (any, error) {
	filters := []client.Option{client.Query("limit", "50")}
	for _, name := range []string{"action", "decision", "actor_id", "cursor"} {
		if value := v.Param(name); value != "" {
			filters = append(filters, client.Query(name, value))
		}
	}
	entries, err := v.client.ListAudit(v.ctx, filters...)
	if err == nil {
		_, err = v.tree("") // for the names of places
	}
	return entries, err
}

func verifyAudit(v *pageView) error {
	verification, err := v.client.VerifyAudit(v.ctx)
	if err == nil {
		v.Result = verification
	}
	return err
}
