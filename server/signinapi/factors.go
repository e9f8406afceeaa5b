package signinapi

import (
	"cmp"
	"context"
	"crypto/subtle"
	"runtime"
	"sync"
	"time"

	"github.com/alexedwards/argon2id"
	"github.com/pquerna/otp/totp"
	"golang.org/x/sync/semaphore"

	"example.com/assent/schemas"
	"example.com/assent/server/api"
)

// passwordCost is OWASP's recommendation for Argon2id. A hash names its own cost, so this can rise.
var passwordCost = &argon2id.Params{Memory: 19 * 1024, Iterations: 2, Parallelism: 1, SaltLength: 16, KeyLength: 32}

// hashing bounds the memory and the processors that sign-ins take from everything else.
var hashing = semaphore.NewWeighted(int64(max(runtime.GOMAXPROCS(0)/2, 1)))

// awaitHashing gives up after a while, so that a flood of sign-ins is shed and does not queue.
func awaitHashing(ctx context.Context, r *api.Request) error {
	ctx, cancel := context.WithTimeout(ctx, r.Settings.Auth.PasswordMaxWait)
	defer cancel()
	return hashing.Acquire(ctx, 1)
}

func hashPassword(ctx context.Context, r *api.Request, password string) (string, error) {
	if err := awaitHashing(ctx, r); err != nil {
		return "", err
	}
	defer hashing.Release(1)
	return argon2id.CreateHash(password, passwordCost)
}

var decoyHash = sync.OnceValues(func() (string, error) { return argon2id.CreateHash(schemas.NewID().String(), passwordCost) })

// passwordMatches takes as long without a hash as with one, so its time tells of no account.
func passwordMatches(ctx context.Context, r *api.Request, password, hash string) (bool, error) {
	decoy, err := decoyHash()
	if err == nil {
		err = awaitHashing(ctx, r)
	}
	if err != nil {
		return false, err
	}
	defer hashing.Release(1)
	matches, err := argon2id.ComparePasswordAndHash(password, cmp.Or(hash, decoy))
	return matches && hash != "", err
}

const totpPeriod = 30

// totpStep returns the time step, at most one away from now, whose code is code.
func totpStep(secret, code string, now schemas.Time) (step int64, found bool) {
	for drift := int64(-1); drift <= 1 && secret != ""; drift++ {
		candidate := now.Unix()/totpPeriod + drift
		want, err := totp.GenerateCode(secret, time.Unix(candidate*totpPeriod, 0))
		if err == nil && subtle.ConstantTimeCompare([]byte(want), []byte(code)) == 1 {
			step, found = candidate, true
		}
	}
	return step, found
}
