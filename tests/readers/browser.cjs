// Chromium, with no way to another machine.
const { execFileSync } = require("node:child_process");
const { chromium } = require("playwright-core");

exports.contents = (page) =>
  page.evaluate(() => {
    const elements = [...document.querySelectorAll("body *")];
    const outsideCode = document.body.cloneNode(true);
    outsideCode.querySelectorAll("code").forEach((code) => code.remove());
    return {
      text: document.body.innerText,
      outsideCode: outsideCode.textContent,
      elements: [...new Set(elements.map((element) => element.localName))],
      attributes: [...new Set(elements.flatMap((element) => element.getAttributeNames()))],
      links: [...document.links].map((link) => link.getAttribute("href")),
      cells: [...document.querySelectorAll("tr")].map((row) => row.cells.length),
      scripts: document.scripts.length,
      overflows: document.documentElement.scrollWidth > innerWidth,
    };
  });

// Prints what `read` returns, as JSON.
exports.report = async (read) => {
  const executablePath = process.env.CHROMIUM || execFileSync("sh", ["-c", "command -v chromium"]).toString().trim();
  const args = ["--disable-gpu", "--disable-quic", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"];
  const browser = await chromium.launch({ executablePath, args });
  try {
    console.log(JSON.stringify(await read(browser)));
  } finally {
    await browser.close();
  }
};
