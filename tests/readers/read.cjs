// Opens report.html, report.md and badge.svg of a folder in Chromium, offline, and prints what a reader would meet.
const { readFileSync } = require("node:fs");
const { join } = require("node:path");
const { pathToFileURL } = require("node:url");
const MarkdownIt = require("markdown-it");
const { contents, report } = require("./browser.cjs");

const file = (name) => join(process.argv[2], name);

async function read(browser) {
  const seen = { requests: [], complaints: [] };
  const open = async (options) => {
    const page = await browser.newPage({ offline: true, viewport: { width: 360, height: 800 }, ...options });
    page.on("request", (request) => request.url().startsWith("file:") || seen.requests.push(request.url()));
    page.on("console", (message) => seen.complaints.push(message.text()));
    page.on("pageerror", (error) => seen.complaints.push(error.message));
    await page.goto(pathToFileURL(file("report.html")).href);
    return page;
  };
  const rules = (page) => page.locator(".rule:visible > summary code").allTextContents();

  const page = await open({});
  seen.html = await contents(page);
  seen.removed = await page.locator("del").allTextContents();
  seen.added = await page.locator("ins").allTextContents();
  seen.all = await rules(page);
  await page.fill("#search", "SHELL");
  seen.searched = await rules(page);
  await page.fill("#search", "");
  await page.selectOption("#kind", "suppressed");
  seen.suppressed = await rules(page);
  await page.selectOption("#kind", "");
  await page.selectOption("#severity", "critical");
  seen.critical = await rules(page);
  await page.selectOption("#severity", "info");
  await page.check("#blocks");
  seen.blocking = await rules(page);
  seen.withoutScript = await rules(await open({ javaScriptEnabled: false }));

  await page.goto(pathToFileURL(file("badge.svg")).href);
  seen.badge = await page.locator("text").allTextContents();
  await page.goto("about:blank");
  await page.setContent(new MarkdownIt({ html: true, linkify: true }).render(readFileSync(file("report.md"), "utf8")));
  seen.markdown = await contents(page);
  return seen;
}

report(read);
