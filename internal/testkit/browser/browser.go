// Package browser drives the viewer in headless Chromium, for tests.
package browser

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/vakra-cluster/vakra/internal/testkit"
)

// patience bounds one step. It is long because a busy machine must not fail a test.
const patience = 90 * time.Second

// Tab is the one tab of a browser. A step that fails ends the test, and so does a
// script's uncaught error or a breach of the page's Content-Security-Policy.
type Tab struct {
	t    testing.TB
	ctx  context.Context
	seen *events
}

type events struct {
	mu                 sync.Mutex
	requests, troubles []string
}

// Start starts a browser that lasts as long as the test, or skips the test.
func Start(t testing.TB) *Tab {
	t.Helper()
	options := append(slices.Clone(chromedp.DefaultExecAllocatorOptions[:]),
		chromedp.ExecPath(testkit.Program(t, "chromium")), chromedp.DisableGPU, chromedp.WindowSize(900, 600), chromedp.WSURLReadTimeout(patience),
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.IgnoreCertErrors, // a test's cluster has an authority of its own
		// Chromium refuses to start as root with its sandbox.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0))
	ctx, stop := chromedp.NewExecAllocator(context.Background(), options...)
	seen := &events{}
	ctx, closeTab := chromedp.NewContext(ctx, chromedp.WithListener(seen.add))
	t.Cleanup(func() { closeTab(); stop() })
	if err := chromedp.Do(ctx); err != nil {
		t.Fatalf("start chromium: %v", err)
	}
	return &Tab{t, ctx, seen}
}

func (e *events) add(event any) {
	e.mu.Lock()
	defer e.mu.Unlock()
	switch event := event.(type) {
	case *network.EventRequestWillBeSent:
		e.requests = append(e.requests, event.Request.URL)
	case *runtime.EventExceptionThrown:
		details, _ := json.Marshal(event.ExceptionDetails)
		e.troubles = append(e.troubles, string(details))
	case *log.EventEntryAdded:
		if event.Entry.Source == "security" {
			e.troubles = append(e.troubles, event.Entry.Text)
		}
	}
}

// For returns the same tab for a subtest.
func (b *Tab) For(t testing.TB) *Tab { return &Tab{t, b.ctx, b.seen} }

// TakeRequests returns the address of everything that pages have asked for since the last call.
func (b *Tab) TakeRequests() (addresses []string) {
	b.seen.mu.Lock()
	defer b.seen.mu.Unlock()
	addresses, b.seen.requests = b.seen.requests, nil
	return addresses
}

func run[T any](b *Tab, what string, action chromedp.Action[T]) T {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	b.seen.mu.Lock()
	troubles := b.seen.troubles
	b.seen.troubles = nil
	b.seen.mu.Unlock()
	if err != nil || len(troubles) > 0 {
		ctx, cancel := context.WithTimeout(b.ctx, patience)
		defer cancel()
		text, _ := chromedp.Run(ctx, chromedp.Evaluate[string](`location.href + "\n" + document.body.innerText`))
		b.t.Fatalf("%s: error %v, and the browser reported %q, at %.2000s", what, err, troubles, text)
	}
	return value
}

// Eval returns the value of a JavaScript expression, which may be a promise.
func Eval[T any](b *Tab, expression string) T {
	b.t.Helper()
	return run(b, expression, chromedp.Evaluate[T](expression, chromedp.EvalAwaitPromise))
}

// Await waits until a JavaScript expression is truthy.
func (b *Tab) Await(condition string) {
	b.t.Helper()
	// chromedp.Poll compiles a string in the page, which the page's policy forbids.
	Eval[bool](b, `new Promise((done) => { const look = () => ((`+condition+`) ? done(true) : setTimeout(look, 4)); look(); })`)
}

// AwaitText waits until the page shows a text.
func (b *Tab) AwaitText(text string) {
	b.t.Helper()
	b.Await(`document.body.innerText.includes(` + quote(text) + `)`)
}

// AwaitView waits until the address's fragment starts with prefix, and its view is shown.
func (b *Tab) AwaitView(prefix string) {
	b.t.Helper()
	b.Await(`location.hash.startsWith(` + quote(prefix) + `) && document.querySelector("main")?.dataset.shows === location.hash`)
}

// Open loads a page anew, and waits for its view.
func (b *Tab) Open(address string) {
	b.t.Helper()
	run(b, "open "+address, chromedp.Steps(chromedp.Navigate("about:blank"), chromedp.Navigate(address)))
	b.AwaitView("")
}

// Go moves to another view of the page that is open.
func (b *Tab) Go(fragment string) {
	b.t.Helper()
	Eval[string](b, `location.hash = `+quote(fragment))
	b.AwaitView(fragment)
}

// Click clicks the first element that a CSS selector matches, with the mouse.
func (b *Tab) Click(selector string) {
	b.t.Helper()
	run(b, "click "+selector, chromedp.Click(chromedp.CSS(selector)))
}

// ClickToLoad clicks an element that loads a page, and waits for that page's view.
func (b *Tab) ClickToLoad(selector string) {
	b.t.Helper()
	Eval[bool](b, `window.old = true`)
	b.Click(selector)
	// A question to the old page fails when that goes.
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		if loaded, _ := chromedp.Run(b.ctx, chromedp.Evaluate[bool](`!window.old && document.readyState === "complete"`)); loaded {
			b.AwaitView("")
			return
		}
	}
	b.t.Fatalf("a click on %s loaded no page", selector)
}

// Download clicks an element, and returns the file that the browser then saves.
func (b *Tab) Download(selector string) (name, content string) {
	b.t.Helper()
	dir := b.t.TempDir()
	run(b, "allow downloads", chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
		_, err := chromedp.Call(ctx, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{Behavior: browser.SetDownloadBehaviorBehaviorAllow, DownloadPath: dir})
		return err
	}))
	b.Click(selector)
	for deadline := time.Now().Add(patience); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		// The file has another name until it is whole, and an empty one may hold its place.
		files, _ := os.ReadDir(dir)
		if len(files) == 1 && !strings.HasSuffix(files[0].Name(), ".crdownload") && !strings.HasPrefix(files[0].Name(), ".") {
			if data, _ := os.ReadFile(filepath.Join(dir, files[0].Name())); len(data) > 0 {
				return files[0].Name(), string(data)
			}
		}
	}
	b.t.Fatalf("a click on %s saved no file", selector)
	return "", ""
}

// Press presses keys, which are characters or those of chromedp's package kb.
func (b *Tab) Press(keys string) {
	b.t.Helper()
	// chromedp sends a key's text as an event apart, which the page cannot prevent as it can a keyboard's.
	for _, key := range keys {
		events := kb.Encode(key)
		down, up := events[0], events[len(events)-1]
		if len(events) == 3 {
			down.Text = events[1].Text
		}
		run(b, fmt.Sprintf("press %q", key), chromedp.Func(func(ctx context.Context, _ *chromedp.Target) error {
			_, downErr := chromedp.Call(ctx, input.DispatchKeyEvent, *down)
			_, upErr := chromedp.Call(ctx, input.DispatchKeyEvent, *up)
			return errors.Join(downErr, upErr)
		}))
	}
}

// Hurry makes the timers that the open page sets from now on that many times as fast.
func (b *Tab) Hurry(times int) {
	b.t.Helper()
	Eval[bool](b, fmt.Sprintf(`((usual) => Boolean(window.setTimeout = (f, ms) => usual(f, ms / %d)))(setTimeout)`, times))
}

// Resize sets the size of the screen, in CSS pixels.
func (b *Tab) Resize(width, height int64) {
	b.t.Helper()
	run(b, "resize", chromedp.EmulateViewport(width, height))
}

// Want fails the test unless the first element that a CSS selector matches shows each text.
func (b *Tab) Want(selector string, texts ...string) {
	b.t.Helper()
	shown := Eval[string](b, `document.querySelector(`+quote(selector)+`)?.innerText ?? "(no such element)"`)
	for _, text := range texts {
		if !strings.Contains(shown, text) {
			b.t.Errorf("%s does not show %q, but:\n%.2000s", selector, text, shown)
		}
	}
}

func quote(text string) string {
	quoted, _ := json.Marshal(text) // a string always encodes
	return string(quoted)
}
