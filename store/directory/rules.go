package directory

import (
	"context"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
)

// ApplyRules puts a policy folder in force, or the built-in rules if folder is nil.
func ApplyRules(ctx context.Context, tx *store.Tx, dir *View, folder engine.Folder) error {
	c, err := Lock(ctx, tx, dir)
	if err != nil {
		return err
	}
	tx.Exec(`DELETE FROM rule_sets`)
	if folder != nil {
		tx.Exec(`INSERT INTO rule_sets (id, folder, applied_at) VALUES ($1, $2, $3)`, schemas.NewID(), store.JSON(folder), tx.Now)
	}
	if err := c.Apply(ctx); err != nil {
		return err
	}
	c.Audit("policy.apply", schemas.AuditResource{Kind: "instance"}, schemas.AuditDetails{})
	return dir.RulesErr
}
