// Who may post a card, what a denied request shows, and the tool class that a token names.
@id("cards-are-not-enabled-for-apps")
@reason("subject_kind_not_allowed")
@outcome("feature_disabled")
forbid (
  principal is App,
  action == Check::Action::"card_author",
  resource
);

@id("people-post-no-cards")
@reason("subject_kind_not_allowed")
forbid (
  principal is User,
  action == Check::Action::"card_author",
  resource
);

// The response must reveal nothing about other agents' runs.
@id("card-names-own-run")
@reason("not_self")
@outcome("not_found")
forbid (
  principal,
  action == Check::Action::"card",
  resource
)
when { context has agent && context.agent != principal };

@id("card-needs-components")
@reason("components_disabled")
@outcome("feature_disabled")
forbid (
  principal is Agent,
  action == Check::Action::"card",
  resource
)
when { principal has components_disabled && principal.components_disabled };

// Someone who may only write would otherwise see each of their messages fail.
@id("talk-without-trigger")
@reason("not_addressed")
forbid (
  principal,
  action == Check::Action::"addressed",
  resource
)
unless { context.mentioned || context.holds.contains("trigger") };

@id("fails-without-trigger")
@reason("no_trigger_right")
forbid (
  principal,
  action == Check::Action::"failure",
  resource
)
when { context.stage == "accept" && !context.holds.contains("trigger") };

// If the person is disabled, or the channel is archived or read-only, the original reason is kept.
@id("fails-as-revoked")
@reason("access_revoked")
forbid (
  principal,
  action == Check::Action::"failure",
  resource
)
when
{
  context.stage == "deliver" &&
  principal.active &&
  !context.holds.contains("trigger")
}
unless
{ context.holds.contains("read") && (resource.archived || resource.read_only) };

// From lowest to highest, the classes are chat, scoped and host.
@id("token-names-the-higher-tool-class")
@reason("reported_tool_class_higher")
forbid (
  principal,
  action == Check::Action::"tool_class",
  resource
)
when
{
  principal has reported_tool_class &&
  principal.reported_tool_class != principal.tool_class &&
  (principal.tool_class == "chat" || principal.reported_tool_class == "host")
};
