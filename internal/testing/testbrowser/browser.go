//go:build servers

// Package testbrowser shows tests what Chromium makes of a page. A Browser belongs to one goroutine.
package testbrowser

import (
	"context"
	"errors"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/domsnapshot"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

const openTimeout = 2 * time.Minute

// Browser is a headless Chromium with one tab.
type Browser struct {
	t   testing.TB
	tab context.Context
}

// Start runs the chromium on PATH until the test ends.
func Start(t testing.TB) *Browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath("chromium"), chromedp.DisableGPU,
		chromedp.Flag("disable-quic", true), chromedp.Flag("disable-component-update", true),
		chromedp.Flag("hide-scrollbars", false)) // they take their room from the page
	process, stopProcess := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(stopProcess)
	tab, closeTab := chromedp.NewContext(process)
	t.Cleanup(closeTab)
	// A page must be harmless by itself, not only by its policy.
	if _, err := chromedp.Call(tab, page.SetBypassCSP, page.SetBypassCSPParams{Enabled: true}); err != nil {
		t.Fatalf("starting chromium, which scripts/test-tools.sh installs: %v", err)
	}
	return &Browser{t, tab}
}

// Open renders a file in a window of some width, with all its details elements open.
func (b *Browser) Open(path string, width int) *Page {
	b.t.Helper()
	ctx, cancel := context.WithTimeout(b.tab, openTimeout)
	defer cancel()
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	check := func(err error) {
		b.t.Helper()
		if err != nil {
			b.t.Fatalf("%s: %v", path, errors.Join(err, context.Cause(ctx)))
		}
	}

	var mu sync.Mutex
	var requests []string
	check(chromedp.Listen(ctx, func(event any) {
		switch event := event.(type) {
		case *network.EventRequestWillBeSent:
			mu.Lock()
			defer mu.Unlock()
			requests = append(requests, event.Request.URL)
		case *page.EventJavascriptDialogOpening:
			fail(errors.New("the page opened a dialog"))
		}
	}))
	check(chromedp.Do(ctx, chromedp.EmulateViewport(int64(width), 900), chromedp.Navigate("file://"+path)))
	_, err := chromedp.Run(ctx, chromedp.Evaluate[bool](`document.querySelectorAll('details').forEach(d => d.open = true), true`))
	check(err)
	snapshot, err := chromedp.Call(ctx, domsnapshot.CaptureSnapshot, domsnapshot.CaptureSnapshotParams{ComputedStyles: []string{}})
	check(err)

	mu.Lock()
	defer mu.Unlock()
	document := snapshot.Documents[0]
	return &Page{Node: tree(document, snapshot.Strings), Width: document.ContentWidth, Requests: slices.Clone(requests)}
}
