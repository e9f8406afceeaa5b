package local

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"
	"golang.org/x/sync/errgroup"
)

// The PATH holds nothing but scripts that stand in for the package managers.
var _ = Describe("A missing program", func() {
	var bin, calls string
	script := func(name, body string) {
		text := "#!/bin/sh\nPATH=$PATH:/usr/bin:/bin\n" + body + "\n"
		Expect(os.WriteFile(filepath.Join(bin, name), []byte(text), 0o755)).To(Succeed())
	}
	manager := func(name, body string) { script(name, `echo "`+name+` $1" >>"$HOME/calls"; `+body) }
	const fillPrefix = `mkdir -p "$5/bin" && cp "$HOME/bin/payload" "$5/bin/redis-server"`
	locate := func(install bool) (string, error) {
		return redisProgram.locate(context.Background(), Options{Install: install, Log: GinkgoWriter})
	}

	BeforeEach(func() {
		home := filepath.Join(GinkgoT().TempDir(), "my home")
		bin, calls = filepath.Join(home, "bin"), filepath.Join(home, "calls")
		Expect(os.MkdirAll(bin, 0o755)).To(Succeed())
		GinkgoT().Setenv("HOME", home)
		GinkgoT().Setenv("XDG_CACHE_HOME", "")
		GinkgoT().Setenv("PATH", bin)
		script("payload", "echo Redis server v=8.0.1")
		script("sudo", `exec "$@"`)
	})

	It("is not installed unasked, and the error gives the command", func() {
		script("redis-server", "echo Redis server v=5.0.7")
		_, err := locate(true)
		Expect(err).To(MatchError(ContainSubstring("put it on the PATH")))

		manager("apt-get", "")
		_, err = locate(false)
		Expect(err).To(MatchError(MatchRegexp(`is version 5\): add --install, or run: .*apt-get install -y redis-server$`)))

		manager("micromamba", "")
		_, err = locate(false)
		Expect(err).To(MatchError(MatchRegexp(`run: micromamba create .* '.*/my home/.*' --override-channels --channel conda-forge redis-server$`)))
		Expect(calls).NotTo(BeAnExistingFile())
	})

	It("is installed once for all who ask at once, and then reused", func() {
		manager("micromamba", fillPrefix)
		var group errgroup.Group
		for range 4 {
			group.Go(func() error {
				_, err := locate(true)
				return err
			})
		}
		Expect(group.Wait()).To(Succeed())
		Expect(locate(false)).To(HaveSuffix("/assent/redis-server/bin/redis-server"))
		Expect(os.ReadFile(calls)).To(BeEquivalentTo("micromamba create\n"))
	})

	It("is not taken from an install that broke off", func() {
		manager("micromamba", fillPrefix+"; exit 3")
		_, err := locate(true)
		Expect(err).To(MatchError(And(ContainSubstring("could not be installed"), ContainSubstring("exit status 3"))))
		Expect(locate(false)).Error().To(HaveOccurred())

		manager("micromamba", fillPrefix)
		Expect(locate(true)).To(BeAnExistingFile())
	})

	It("is left readable for another account, whatever the umask", func(ctx SpecContext) {
		DeferCleanup(func(original string) { sharedCache = original }, sharedCache)
		sharedCache = filepath.Join(bin, "shared")
		manager("micromamba", "umask 077; "+fillPrefix)
		script("chmod", `exec /bin/chmod "$@"`)
		forOthers := redisProgram
		forOthers.account = &syscall.Credential{Uid: uint32(os.Getuid()), Gid: uint32(os.Getgid()), NoSetGroups: true}
		path, err := forOthers.locate(ctx, Options{Install: true, Log: GinkgoWriter})
		Expect(err).NotTo(HaveOccurred())
		Expect(path).To(HavePrefix(sharedCache))
		for ; path != bin; path = filepath.Dir(path) {
			Expect(os.Stat(path)).To(HaveField("Mode()", WithTransform(os.FileMode.Perm, BeEquivalentTo(0o755))), path)
		}
	})

	It("does not lead to changes of the system once micromamba has succeeded", func() {
		manager("micromamba", "")
		manager("apt-get", "")
		Expect(locate(true)).Error().To(MatchError(ContainSubstring("could not be installed")))
		Expect(os.ReadFile(calls)).To(BeEquivalentTo("micromamba create\n"))
	})

	It("comes from the system's package manager when micromamba fails, which it says", func(ctx SpecContext) {
		manager("micromamba", "exit 1")
		manager("apt-get", `cp "$HOME/bin/payload" "$HOME/bin/redis-server"`)
		var log strings.Builder
		Expect(redisProgram.locate(ctx, Options{Install: true, Log: &log})).To(Equal(filepath.Join(bin, "redis-server")))
		Expect(os.ReadFile(calls)).To(BeEquivalentTo("micromamba create\napt-get update\napt-get install\n"))
		Expect(log.String()).To(MatchRegexp(`Installing Redis 6 or later with: .*apt-get install -y redis-server`))
	})
})
