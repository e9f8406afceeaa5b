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

// operator names who runs this process. Rules are applied with the database's password, not by a principal.
func operator() string {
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
