// Other people's readers and writers of the formats that Wellworn exchanges. Arguments: a job, and its own.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";

const require = createRequire(import.meta.url);

async function inPlaywright(executablePath, options, work) {
  const browser = await require("playwright-core").chromium.launch({ executablePath });
  try {
    return await work(await (await browser.newContext(options)).newPage());
  } finally {
    await browser.close();
  }
}

const jobs = {
  validateHar: (file) =>
    require("har-validator")
      .har(JSON.parse(readFileSync(file, "utf8")))
      .then(
        () => "valid",
        (error) => JSON.stringify(error.errors),
      ),
  // Loads one state, shows what `url` then reads, and saves another.
  exchangeState: (browser, loaded, url, saved) =>
    inPlaywright(browser, { storageState: loaded }, async (page) => {
      await page.goto(url);
      await page.context().storageState({ path: saved });
      return page.innerText("body");
    }),
};

const [job, ...args] = process.argv.slice(2);
console.log(await jobs[job](...args));
