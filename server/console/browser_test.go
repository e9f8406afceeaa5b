package console_test

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"time"

	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/chromedp"
	. "github.com/onsi/ginkgo/v2"
	. "github.com/onsi/gomega"

	. "example.com/assent/internal/apitest"
)

var screenshots = flag.String("screenshots", "", "save pictures of the pages, light, dark and at phone width, in this `folder`")

const patience = 30 * time.Second

// startChromium returns the context of a browser that lives as long as the calling container.
func startChromium() context.Context {
	path, err := exec.LookPath("chromium")
	Expect(err).NotTo(HaveOccurred(), "these specs need Chromium")
	ctx, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.DisableGPU, chromedp.Flag("no-sandbox", os.Geteuid() == 0),
		chromedp.Flag("disable-background-networking", true), chromedp.Flag("disable-component-update", true), chromedp.Flag("disable-quic", true),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
	)...)
	DeferCleanup(stop)
	ctx, stop = chromedp.NewContext(ctx)
	DeferCleanup(stop)
	Expect(chromedp.Do(ctx)).To(Succeed())
	return ctx
}

// tab is a browser's window on an instance.
type tab struct {
	ctx context.Context
	url string
}

func (s *instance) newTab(browser context.Context) *tab {
	t := &tab{browser, Listen(GinkgoTB(), s.handler, s.Store)}
	DeferCleanup(s.Server.Drain)
	DeferCleanup(func() { t.do(chromedp.Navigate("about:blank")) })
	t.do(chromedp.EmulateViewport(900, 600))
	return t
}

func (t *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	GinkgoHelper()
	ctx, cancel := context.WithTimeout(t.ctx, patience)
	defer cancel()
	Expect(chromedp.Do(ctx, steps...)).To(Succeed())
}

func (t *tab) open(path string) {
	GinkgoHelper()
	t.do(chromedp.Navigate(t.url + path))
}

// fill types into fields, given as selectors and texts in turn.
func (t *tab) fill(pairs ...string) {
	GinkgoHelper()
	for i := 0; i < len(pairs); i += 2 {
		t.eval(`document.querySelector(%q).focus()`, pairs[i])
		t.do(chromedp.KeyEvent(pairs[i+1]))
	}
}

// submit presses a button with the keyboard, and waits for the next page.
func (t *tab) submit(selector string) {
	GinkgoHelper()
	t.eval(`window.left = true; document.querySelector(%q).focus()`, selector)
	t.do(chromedp.KeyEvent("\r"))
	t.eventually(`!window.left && document.readyState`).Should(Equal("complete"))
}

// press presses a button of a live page with the keyboard, and waits until its form has been answered.
func (t *tab) press(selector string) {
	GinkgoHelper()
	t.eval(`window.pressed = document.querySelector(%q); pressed.focus()`, selector)
	t.do(chromedp.KeyEvent("\r"))
	t.eventually(`pressed.isConnected`).Should(Equal("false"))
}

// centre scrolls to an element, and returns where a finger would tap it.
func (t *tab) centre(selector string) (x, y float64) {
	GinkgoHelper()
	Must(fmt.Sscanf(t.eval(`const element = document.querySelector(%q); element.scrollIntoView({block: "center"});
		const box = element.getBoundingClientRect(); [box.x + box.width / 2, box.y + box.height / 2]`, selector), "%g,%g", &x, &y))
	return x, y
}

func (t *tab) try(script string, args ...any) (string, error) {
	return chromedp.Run(t.ctx, chromedp.Evaluate[string](fmt.Sprintf(`String(eval(%q))`, fmt.Sprintf(script, args...))))
}

func (t *tab) eval(script string, args ...any) string {
	GinkgoHelper()
	return Must(t.try(script, args...))
}

func (t *tab) eventually(script string, args ...any) AsyncAssertion {
	return Eventually(func() (string, error) { return t.try(script, args...) }, patience, 20*time.Millisecond)
}

// text is what a person can read in an element, once there is one.
func (t *tab) text(selector string) AsyncAssertion {
	return t.eventually(`document.querySelector(%q).innerText`, selector)
}

// look checks that the page fits a phone, and takes its pictures if they are wanted.
func (t *tab) look(name string) {
	GinkgoHelper()
	t.do(chromedp.EmulateViewport(360, 600))
	Expect(t.eval(`document.documentElement.scrollWidth <= innerWidth`)).To(Equal("true"), name+" is wider than a phone")
	t.picture(name+"-phone", "light")
	t.do(chromedp.EmulateViewport(900, 600))
	t.picture(name+"-dark", "dark")
	t.picture(name, "light")
}

func (t *tab) picture(name, scheme string) {
	GinkgoHelper()
	if *screenshots == "" {
		return
	}
	t.eventually(`document.querySelector(".just-moved")`).Should(Equal("null"))
	t.prefer(scheme)
	Expect(os.WriteFile(filepath.Join(*screenshots, name+".png"), Must(chromedp.Run(t.ctx, chromedp.FullScreenshot(100))), 0o644)).To(Succeed())
}

func (t *tab) prefer(scheme string) {
	GinkgoHelper()
	Must(chromedp.Call(t.ctx, emulation.SetEmulatedMedia, emulation.SetEmulatedMediaParams{
		Features: []*emulation.MediaFeature{{Name: "prefers-color-scheme", Value: scheme}},
	}))
}
