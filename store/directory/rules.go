package directory

import (
	"context"

	"example.com/assent/engine"
	"example.com/assent/schemas"
	"example.com/assent/store"
)

// LoadRules returns the rules of a stored folder if a server can decide by them. Nil means the built-in rules.
func LoadRules(folder engine.Folder) (*engine.Rules, error) {
	return servable(folder, engine.LoadApplied)
}

func servable(folder engine.Folder, load func(engine.Folder) (*engine.Rules, error)) (*engine.Rules, error) {
	if folder == nil {
		return engine.Builtin(), nil
	}
	rules, err := load(folder)
	if err == nil {
		err = rules.Servable()
	}
	if err != nil {
		return nil, err
	}
	return rules, nil
}

// ApplyRules puts a policy folder in force, or the built-in rules if folder is nil.
func ApplyRules(ctx context.Context, tx *store.Tx, dir *View, folder engine.Folder) error {
	// A million entities take seconds to check, for which the lock must not be held. One that is written
	// meanwhile and does not fit denies the decisions that read it.
	rules, err := servable(folder, engine.Load)
	if err == nil {
		err = dir.Sync(ctx, tx)
	}
	if err == nil {
		err = dir.checkEntities(rules)
	}
	if err != nil {
		return err
	}
	c, err := Lock(ctx, tx, dir)
	if err != nil {
		return err
	}
	by := operator()
	tx.Exec(`DELETE FROM rule_sets`)
	if folder != nil {
		tx.Exec(`INSERT INTO rule_sets (id, folder, applied_at, applied_by) VALUES ($1, $2, $3, $4)`, schemas.NewID(), store.JSON(rules.Folder()), tx.Now, by)
	}
	if err := c.Apply(ctx); err != nil {
		return err
	}
	c.Audit("policy.apply", schemas.AuditResource{Kind: "instance"}, schemas.AuditDetails{AppliedBy: by})
	keepRules(tx, dir.Snapshot)
	tx.Exec(`UPDATE kept_rule_sets SET applied_at = $2, applied_by = $3 WHERE digest = $1`, dir.Rules.Digest(), tx.Now, by)
	return dir.RulesErr
}
