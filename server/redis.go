package server

import (
	"cmp"
	"errors"

	"github.com/redis/go-redis/v9"
)

// NewRedis returns a client as API nodes and workers need it. Whatever Redis fails to do is done
// again or done without, so the client keeps to deadlines and tries nothing twice.
func NewRedis(url string) (*redis.Client, error) {
	options, err := redis.ParseURL(url)
	if err != nil {
		return nil, errors.New("redis.url is not a Redis URL")
	}
	options.ContextTimeoutEnabled, options.MaxRetries, options.DialerRetries = true, -1, 1
	// Version 3 costs each command two more system calls, to look for push messages that nothing here uses.
	options.Protocol = cmp.Or(options.Protocol, 2)
	return redis.NewClient(options), nil
}
