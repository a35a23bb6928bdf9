// One full Chromium that Wellworn reaches through its extension, or over a debugging port.
import { execFileSync } from "node:child_process";
import { join } from "node:path";

import { launchWithPort } from "./protocol.mjs";

/**
 * Gives what to change in a driver's setting.
 * @param {import("./types.js").Setting} setting
 * @param {boolean} isRelayed
 */
export async function ownChrome({ binaries, folder }, isRelayed) {
  const install = ["extension", "install", "--json", "--home", folder, "--user-data-dir", join(folder, "profile")];
  const { path } = JSON.parse(`${execFileSync(join(binaries, "wellworn"), install)}`);
  const { address, close } = await launchWithPort(
    "chromium",
    folder,
    `--disable-extensions-except=${path}`,
    `--load-extension=${path}`,
  );
  return { changes: { folder, ...(isRelayed ? { extension: true } : { cdp: address }) }, close };
}
