// The command line keeps its session in a file, which an agent on the same machine can read.
@id("command-line-never-answers")
@reason("command_line_session")
forbid (
  principal,
  action in [Action::"interaction.create", Action::"call.answer"],
  resource
)
when { context.credential == "cli_session" };

// A personal token can answer a card, so creating one would bypass the rule above.
@id("command-line-makes-no-personal-token")
@reason("command_line_session")
forbid (
  principal,
  action == Action::"token.create",
  resource
)
when { context.credential == "cli_session" && context has user };
