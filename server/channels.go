package server

import (
	"fmt"
	"net/http"

	"example.com/assent/schemas"
)

func createChannel(c *call, in schemas.ChannelCreate) (none schemas.Channel, err error) {
	space, err := spaces.authorize(c)
	if err != nil {
		return none, err
	}
	if err := c.unarchived(space); err != nil {
		return none, err
	}
	id, err := c.CreateChannel(space, in)
	if err != nil {
		return none, err
	}
	c.concerns(kindChannel, id)
	return c.ChannelObject(id), nil
}

func listChannels(c *call) (none schemas.ChannelList, err error) {
	space, err := spaces.authorize(c)
	if err != nil {
		return none, err
	}
	return channels.list(c, "channel.read", c.ChannelsIn(space, c.caller.ID))
}

func updateChannel(c *call, in schemas.ChannelUpdate) (schemas.Channel, error) {
	return channels.rename(c, in.Name)
}

func setChannelReadOnly(c *call, in schemas.ReadOnlyUpdate) (schemas.Channel, error) {
	return channels.change(c, func(channel schemas.ID) error {
		if err := c.because(in.Reason); err != nil {
			return err
		}
		c.Details().ReadOnly = &in.ReadOnly
		return c.SetReadOnly(channel, in.ReadOnly)
	})
}

func getChannelBehavior(c *call) (none schemas.ChannelBehavior, err error) {
	channel, err := channels.authorize(c)
	if err != nil {
		return none, err
	}
	return c.Channel(channel).Behavior, nil
}

func putChannelBehavior(c *call, in schemas.ChannelBehaviorUpdate) (none schemas.ChannelBehavior, err error) {
	current, err := getChannelBehavior(c)
	if err != nil {
		return none, err
	}
	if err := c.unarchived(current.ChannelID); err != nil {
		return none, err
	}
	if err := c.ifMatch(current); err != nil {
		return none, err
	}
	err = c.SetBehavior(current.ChannelID, in)
	return c.Channel(current.ChannelID).Behavior, err
}

func createDM(c *call, in schemas.DMCreate) (none schemas.Channel, err error) {
	if err := c.authorizeAtInstance(); err != nil {
		return none, err
	}
	for i, person := range in.UserIDs {
		if err := c.mustBe(schemas.PrincipalUser, fmt.Sprintf("/user_ids/%d", i), person); err != nil {
			return none, err
		}
	}
	id, created, err := c.OpenDM(append(in.UserIDs, c.caller.ID))
	if err != nil {
		return none, err
	}
	if !created {
		c.status = http.StatusOK
	}
	c.concerns(kindChannel, id)
	return c.ChannelObject(id), nil
}

func listDMs(c *call) (schemas.ChannelList, error) {
	return channels.list(c, "channel.read", c.Reach(c.caller.ID).DMs())
}
