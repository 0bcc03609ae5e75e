// Opens a dashboard through its file in Chromium, and prints what its owner and a stranger would meet.
// Usage: node dashboard.cjs FILE
const { pathToFileURL } = require("node:url");
const { contents, report } = require("./browser.cjs");

report(async (browser) => {
  const seen = { requests: [], complaints: [] };
  const page = await browser.newPage({ viewport: { width: 360, height: 800 } });
  page.on("request", (request) => request.url().startsWith("http") && seen.requests.push(request.url()));
  page.on("console", (message) => seen.complaints.push(message.text()));
  page.on("pageerror", (error) => seen.complaints.push(error.message));
  const status = (page, word) => page.locator("#status", { hasText: word }).waitFor();

  await page.goto(pathToFileURL(process.argv[2]).href, { waitUntil: "commit" });
  await status(page, "Live");
  await page.reload();
  await status(page, "Live");
  await page.locator("details").evaluateAll((all) => all.forEach((details) => (details.open = true)));
  seen.page = await contents(page);
  seen.url = page.url();
  seen.cookies = await page.context().cookies();
  for (const part of ["#tiles b", "#stopped details", "#clients tr", "#scanned summary", "#verdict strong", ".cp"]) {
    seen[part] = await page.locator(part).allTextContents();
  }
  seen.marks = [await page.locator("#rate rect").count(), await page.locator("#latency circle").count()];

  const stranger = await browser.newPage();
  await stranger.goto(`${seen.url}#${"0".repeat(64)}`);
  await status(stranger, "Locked");
  seen.stranger = await contents(stranger);
  seen.parsesMarkup = await stranger.evaluate(() => {
    try {
      document.body.innerHTML = "<b>";
      return true;
    } catch {
      return false;
    }
  });
  return seen;
});
