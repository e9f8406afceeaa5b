package store

import (
	"example.com/assent/engine"
	"example.com/assent/schemas"
)

// ApplyRules puts a policy folder in force, or the built-in rules if folder is nil.
func (tx *Tx) ApplyRules(folder engine.Folder) error {
	if err := tx.LockRights(); err != nil {
		return err
	}
	tx.exec(`DELETE FROM rule_sets`)
	if folder != nil {
		tx.exec(`INSERT INTO rule_sets (id, folder, applied_at) VALUES ($1, $2, $3)`, schemas.NewID(), jsonOf(folder), tx.Now)
	}
	if err := tx.settle(); err != nil {
		return err
	}
	tx.AuditSystem("policy.apply", schemas.AuditResource{Kind: "instance"}, schemas.AuditDetails{})
	return tx.RulesErr
}
