package server

import (
	"cmp"
	"errors"
	"net/url"

	"github.com/redis/go-redis/v9"
)

// Version 3 costs each command two more system calls, to look for push messages that nothing here uses.
const redisProtocol = 2

// NewRedis returns a client as API nodes and workers need it. Whatever Redis fails to do is done
// again or done without, so the client keeps to deadlines and tries nothing twice.
func NewRedis(address string) (*redis.Client, error) {
	if u, err := url.Parse(address); err == nil && u.Query().Has("master_name") {
		return newSentinelClient(address)
	}
	options, err := redis.ParseURL(address)
	if err != nil {
		return nil, errors.New("redis.url is not a Redis URL; one that names Sentinels needs master_name")
	}
	options.ContextTimeoutEnabled, options.MaxRetries, options.DialerRetries = true, -1, 1
	options.Protocol = cmp.Or(options.Protocol, redisProtocol)
	return redis.NewClient(options), nil
}

func newSentinelClient(address string) (*redis.Client, error) {
	options, err := redis.ParseFailoverURL(address)
	if err != nil || options.MasterName == "" {
		return nil, errors.New("redis.url is not a Sentinel URL such as redis://host1:26379/0?master_name=NAME&addr=host2:26379")
	}
	if options.ReplicaOnly || options.RouteByLatency || options.RouteRandomly {
		return nil, errors.New("redis.url sends commands to replicas, which take no writes")
	}
	options.ContextTimeoutEnabled, options.MaxRetries, options.DialerRetries = true, -1, 1
	options.Protocol = cmp.Or(options.Protocol, redisProtocol)
	return redis.NewFailoverClient(options), nil
}
