// Tells a session of its downloads as the `Browser` domain would. Chrome saves them in the person's own folder, and
// says nothing of their tab, so they are known by their address.

/** @import {Params} from "../types.js" */

/** @typedef {(method: string, params: Params) => void} Emit */
/** @typedef {{emit: Emit, guid: string, url: string, id?: number, isCancelled?: boolean}} Download */

/** In milliseconds: how far apart the page's word of a download and Chrome's own may come. */
const LAG = 5000;

/** @type {Map<string, Download>} */
const downloads = new Map();
/** @type {Set<chrome.downloads.DownloadItem>} Those that no page has spoken of, which are mostly the person's own. */
const unclaimed = new Set();

/**
 * @param {Download} download
 * @param {chrome.downloads.DownloadItem} item
 */
const isAbout = ({ id, url }, item) => id === undefined && (url === item.finalUrl || url === item.url);

/**
 * @param {Download} download
 * @param {chrome.downloads.DownloadItem} item
 */
function claim(download, item) {
  unclaimed.delete(item);
  download.id = item.id;
  if (download.isCancelled) cancelDownload(download.guid);
  report(download);
}

/** @param {Download} download */
async function report({ emit, guid, id }) {
  const [item] = id === undefined ? [] : await chrome.downloads.search({ id });
  if (!item || !downloads.has(guid)) return;
  const state = { in_progress: "inProgress", complete: "completed", interrupted: "canceled" }[item.state];
  const sizes = { receivedBytes: item.bytesReceived, totalBytes: Math.max(item.totalBytes, 0) };
  emit("Browser.downloadProgress", { guid, state, ...sizes, filePath: item.filename || undefined });
  if (item.state === "in_progress") return;
  downloads.delete(guid);
}

/**
 * @param {Emit} emit
 * @param {string} method
 * @param {Params} params
 */
export function noteDownloadEvent(emit, method, params) {
  if (method === "Page.downloadWillBegin" && !downloads.has(params.guid)) {
    const download = { emit, guid: params.guid, url: params.url };
    downloads.set(download.guid, download);
    emit("Browser.downloadWillBegin", params);
    const item = [...unclaimed].findLast((item) => isAbout(download, item));
    if (item) claim(download, item);
  } else if (method === "Page.downloadProgress") {
    const download = downloads.get(params.guid);
    if (download) report(download);
  }
}

/** @param {string} guid */
export function cancelDownload(guid) {
  const download = downloads.get(guid);
  if (download) download.isCancelled = true;
  if (download?.id !== undefined) chrome.downloads.cancel(download.id);
}

chrome.downloads.onCreated.addListener((item) => {
  const download = [...downloads.values()].find((download) => isAbout(download, item));
  if (download) return claim(download, item);
  unclaimed.add(item);
  setTimeout(() => unclaimed.delete(item), LAG);
});

chrome.downloads.onChanged.addListener(({ id }) => downloads.forEach((it) => it.id === id && report(it)));
