package sweep_test

import (
	"regexp"
	"strconv"
	"strings"
	"testing"

	. "github.com/onsi/gomega"
	"github.com/redis/go-redis/v9"

	. "example.com/assent/internal/apitest"
	"example.com/assent/internal/local/localtest"
	"example.com/assent/schemas"
	"example.com/assent/server"
	"example.com/assent/store"
	"example.com/assent/store/backend"
	"example.com/assent/store/signin"
)

// ownValue matches the IDs and tokens, which differ in each fuzzing process. The corpus has $0, $1 ... instead.
var ownValue = regexp.MustCompile(`[\w.-]{30,}`)

// FuzzOperation sends any body to any operation, from a caller who has the right to it.
func FuzzOperation(f *testing.F) {
	RegisterTestingT(f)
	s := fuzzStage(f)
	valid := map[string]request{}
	for _, op := range schemas.Operations() {
		if op.HasBody {
			valid[op.ID] = s.valid(op)
			n := -1
			f.Add(op.ID, ownValue.ReplaceAllStringFunc(valid[op.ID].body, func(string) string {
				n++
				return "$" + strconv.Itoa(n)
			}))
		}
	}
	f.Fuzz(func(t *testing.T, operation, body string) {
		RegisterTestingT(t)
		r, known := valid[operation]
		if !known {
			return
		}
		for n, own := range ownValue.FindAllString(r.body, 10) {
			body = strings.ReplaceAll(body, "$"+strconv.Itoa(n), own)
		}
		r.body = body
		Expect(r.send().Status).To(BeNumerically("<", 500))
	})
}

// fuzzStage does for a fuzz target what New does for a spec.
func fuzzStage(f *testing.F) *stage {
	servers, o := localtest.Start(f), newOutside()
	f.Cleanup(o.Close)
	config, clock := Settings(servers.NewDatabase(f)), &Clock{}
	o.configure(&config)
	st := Must(backend.Open(ctx, backend.Options{Settings: config, Clock: clock.Now}))
	f.Cleanup(st.Close)
	Expect(st.Transact(ctx, store.Origin{}, func(u backend.Unit) error {
		return Failure(signin.Bootstrap(ctx, u.Tx, u.Dir, schemas.UserCreate{Handle: "owner", DisplayName: "Owner"}))
	})).To(Succeed())
	rdb := redis.NewClient(Must(redis.ParseURL(servers.NewRedis(f))))
	f.Cleanup(func() { _ = rdb.Close() })
	return newStage(&Site{URL: Listen(f, Must(server.New(st, rdb)), st), Store: st, Clock: clock}, o)
}
