@id("the-command-line-answers-nothing")
forbid (
  principal,
  action in [Action::"interaction.create", Action::"call.answer"],
  resource
)
when { context.credential == "cli_session" };
