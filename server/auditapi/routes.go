// Package auditapi serves the audit log.
package auditapi

import "example.com/assent/server/api"

// Routes returns the handlers of this package.
func Routes() api.Routes {
	return api.Routes{
		"listAudit":   api.Polling(api.Bare(listAudit)),
		"getRuleSet":  api.Bare(getRuleSet),
		"verifyAudit": api.Bare(verifyAudit),
	}
}
