package directory

import (
	"example.com/assent/schemas"
	"example.com/assent/store"
)

// raiseSettingsVersion follows a statement named changed, which returns the channel if it wrote.
const raiseSettingsVersion = `UPDATE channel_settings SET version = version + 1 WHERE channel_id IN (SELECT channel_id FROM changed)`

// PutBinding creates or replaces a forum's project binding. Any difference makes it not ready, as
// the operator reported on the old one. An equal one changes nothing, so a retry is harmless.
func PutBinding(c *Change, forum schemas.ID, in schemas.ProjectBindingUpdate) {
	c.Tx.Exec(`
		UPDATE project_bindings b SET released = true FROM channels c
		WHERE c.id = b.channel_id AND c.archived_at IS NOT NULL AND lower(workspace_ref) = lower($1) AND NOT released`, in.WorkspaceRef)
	c.Tx.Exec(`
		WITH changed AS (
			INSERT INTO project_bindings AS b (channel_id, workspace_ref, repository_url, default_branch, runner_config, created_by, created_at)
			VALUES ($1, $2, $3, $4, $5, $6, $7)
			ON CONFLICT (channel_id) DO UPDATE SET workspace_ref = $2, repository_url = $3, default_branch = $4, runner_config = $5, ready = false
			WHERE (b.workspace_ref, b.repository_url, b.default_branch, b.runner_config) IS DISTINCT FROM ($2, $3, $4, $5)
			RETURNING channel_id) `+raiseSettingsVersion,
		forum, in.WorkspaceRef, in.RepositoryURL, in.DefaultBranch, store.JSON(in.RunnerConfig), c.Tx.Actor.ID, c.Tx.Now)
}

// DeleteBinding removes a forum's project binding.
func DeleteBinding(c *Change, forum schemas.ID) {
	c.Tx.Exec(`WITH changed AS (DELETE FROM project_bindings WHERE channel_id = $1 RETURNING channel_id) `+raiseSettingsVersion, forum)
}

// SetReadiness records what an operator reports of its workspaces. That is its state and not the
// forum's configuration, so it makes no event and no new settings_version.
func SetReadiness(c *Change, reports []schemas.ProjectReadiness) {
	for _, report := range reports {
		c.Tx.Exec(`UPDATE project_bindings SET ready = $2 WHERE channel_id = $1`, report.ChannelID, report.Ready)
	}
}
