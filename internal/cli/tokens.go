package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"example.com/assent/schemas"
	"example.com/assent/server/client"
)

// IssueToken prints a new API token for an agent or app, or for the caller if holder is empty.
func (s *Session) IssueToken(ctx context.Context, holder string, in schemas.TokenCreate) error {
	id, err := s.principal(ctx, holder)
	if err != nil {
		return err
	}
	me, err := s.api.GetMe(ctx)
	if err != nil {
		return err
	}
	var token schemas.Token
	if s.fromFile && id == me.ID {
		token, err = s.issuePersonalToken(ctx, me, in)
	} else {
		token, err = s.api.CreateToken(ctx, id, in)
	}
	if err != nil {
		return err
	}
	return s.printToken(token)
}

// issuePersonalToken uses a session that is never saved.
func (s *Session) issuePersonalToken(ctx context.Context, me schemas.Me, in schemas.TokenCreate) (none schemas.Token, err error) {
	s.say("A personal token can answer cards, so it needs your password.")
	opened, err := s.signIn(ctx, me.Handle, false)
	if err != nil {
		return none, err
	}
	api := s.api.As(opened.SessionToken)
	defer func() { _ = api.Logout(ctx) }() // nobody else has it, and the token must be shown in any case
	return api.CreateToken(ctx, me.ID, in)
}

// IssueCallToken prints a token with which an agent calls tools in a channel. It fills in the IDs.
func (s *Session) IssueCallToken(ctx context.Context, agent, channel string, in schemas.CallTokenCreate) (err error) {
	if in.AgentID, err = resolve(ctx, agent, "agent", s.findAgent); err != nil {
		return err
	}
	if in.ChannelID, err = s.channel(ctx, channel); err != nil {
		return err
	}
	token, err := s.api.CreateCallToken(ctx, in)
	if err != nil {
		return err
	}
	return s.printToken(token)
}

// printToken puts only the token on standard output, for $(...).
func (s *Session) printToken(token schemas.Token) error {
	return s.print(token, func(w io.Writer) {
		s.say("The token %q is shown only now. It expires: %s.", token.Name, expiry(token.ExpiresAt))
		fmt.Fprintln(w, token.Token)
	})
}

func expiry(t schemas.Time) string {
	if t.IsZero() {
		return "never"
	}
	return localTime(t)
}

func localTime(t schemas.Time) string { return t.Local().Format("2006-01-02 15:04:05") }

func (s *Session) tokensOf(ctx context.Context, holder string) ([]schemas.Token, error) {
	id, err := s.principal(ctx, holder)
	if err != nil {
		return nil, err
	}
	return client.CollectIn(ctx, s.api.ListTokens, id)
}

// ListTokens prints the tokens of a principal, or the caller's if holder is empty.
func (s *Session) ListTokens(ctx context.Context, holder string) error {
	tokens, err := s.tokensOf(ctx, holder)
	if err != nil {
		return err
	}
	channel := s.channelNames(ctx)
	return table(s.Terminal, tokens, "NAME FOR CREATED EXPIRES ID", func(t schemas.Token) []string {
		use := "the API"
		if !t.ChannelID.IsZero() {
			use = "calls in " + channel(t.ChannelID)
		}
		return []string{t.Name, use, localTime(t.CreatedAt), expiry(t.ExpiresAt), t.ID.String()}
	})
}

// RevokeToken ends the token with that ID, or that name among the holder's.
func (s *Session) RevokeToken(ctx context.Context, holder, name string) error {
	id, err := schemas.ParseID(name)
	if err != nil {
		tokens, err := s.tokensOf(ctx, holder)
		if err != nil {
			return err
		}
		// The name is not repeated, since it may be the token itself.
		switch tokens = slices.DeleteFunc(tokens, func(t schemas.Token) bool { return !strings.EqualFold(t.Name, name) }); {
		case len(tokens) == 0:
			return errors.New("no token has that name; `assent tokens list` shows them, and --for names another holder")
		case len(tokens) > 1:
			return fmt.Errorf("%d tokens have that name; give the ID from `assent tokens list`", len(tokens))
		}
		id = tokens[0].ID
	}
	if err := s.api.RevokeToken(ctx, id); err != nil {
		return err
	}
	revoked := struct {
		ID schemas.ID `json:"revoked"`
	}{id}
	return s.print(revoked, func(w io.Writer) { fmt.Fprintf(w, "The token %s is revoked.\n", id) })
}
