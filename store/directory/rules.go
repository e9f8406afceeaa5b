package directory

import (
	"context"
	"os"
	"os/user"
	"strconv"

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
	by := processUser()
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

// processUser names who runs this process. Rules are applied with the database's password, not by a principal.
func processUser() string {
	name := strconv.Itoa(os.Getuid())
	if account, err := user.Current(); err == nil {
		name = account.Username
	}
	host, _ := os.Hostname() // the name alone still says something
	return name + "@" + host
}

// keepRules stores the rules of a snapshot under their digest. Every process does so before it decides
// by them, since the digest also covers the built-in rules, which come with its binary.
func keepRules(tx *store.Tx, snap *Snapshot) {
	files, builtin := snap.Rules.Folder(), engine.Folder(nil)
	switch {
	case snap.Rules == engine.Builtin():
		files, builtin = nil, files
	case snap.Rules.Manifest().Overlay:
		builtin = engine.Builtin().Folder()
	}
	tx.Exec(`
		INSERT INTO kept_rule_sets (digest, files, builtin_files, applied_at, applied_by)
		VALUES ($1, $2, $3, $4, (SELECT applied_by FROM rule_sets WHERE id = $5)) ON CONFLICT DO NOTHING`,
		snap.Rules.Digest(), store.JSON(files), store.JSON(builtin), tx.Now, snap.rulesID)
}

// FindRuleSet returns the rules with that digest, or nil if they were never in force.
func FindRuleSet(ctx context.Context, tx *store.Tx, digest string) (*schemas.RuleSet, error) {
	return store.One[*schemas.RuleSet](ctx, tx, `SELECT to_json(k) FROM kept_rule_sets k WHERE digest = $1`, digest)
}
