// The service worker: it joins the native host's sessions to their tabs, and does what the person asks at its button.

import { Client, STOPPED } from "./client.js";
import { updateRules } from "./hold.js";
import { connect, host, tellHost } from "./host.js";
import { NewTab } from "./popups.js";
import { loaded, save, saved } from "./saved.js";
import { Tab, abandon } from "./tab.js";

/** @import {FromHost, Overview, Request} from "../types.js" */

/** Only an event starts a worker that Chrome has stopped. An unpacked extension's alarm may ring this often. */
const WAKE_EVERY = { periodInMinutes: 3 / 60 };
const TAKEN_BACK = "a person has taken the tab back. Ask them for it, or open another.";
const CUT_OFF =
  "Chrome took the tab from the extension, as it does for its own pages and for another extension's frames. " +
  "Turn other extensions off for this site, and open the page again.";

/** @type {number | undefined} The tab in which the person is showing a task. */
let recorded;

/** @param {Client} client */
async function greet(client) {
  const isRecorder = client.pid === host.pid;
  const tab = isRecorder ? recorded : saved.offered;
  save(isRecorder ? {} : { offered: undefined });
  // It may have closed since it was offered.
  if (tab !== undefined) await client.borrow(tab).catch(() => {});
}

/** @param {FromHost} message */
function hear(message) {
  switch (message.type) {
    case "part":
      return (Client.all.get(message.client) ?? new Client(message.client, greet)).receive(
        message.text,
        message.isLast,
      );
    case "closed":
      return void Client.all
        .get(message.client)
        ?.end()
        .then(() => save());
    case "outdated":
      return chrome.runtime.reload();
    case "review":
      if (recorded !== undefined) chrome.tabs.create({ url: "pages/review.html" });
      recorded = undefined;
      return void save({ review: message.review });
    case "state":
      return void save();
  }
}

/** @param {string} [why] */
async function endAll(why) {
  await Promise.all([...Client.all.values()].map((client) => client.end(why)));
  save();
}

function stop() {
  save({ isStopped: true, offered: undefined });
  return endAll(STOPPED);
}

/** @returns {Promise<Overview>} */
async function overview() {
  const titles = new Map((await chrome.tabs.query({})).map(({ id, title }) => [id, title]));
  /** @param {Client} client */
  const describe = ({ id, name, tabs }) => ({
    id,
    name,
    tabs: tabs.map(({ id, isLent }) => ({ id, isLent, title: titles.get(id) ?? "" })),
  });
  const sessions = [...Client.all.values()].filter(({ name }) => name).map(describe);
  const { isStopped, offered } = saved;
  return { link: host.link, isRecording: recorded !== undefined, isStopped, offered, sessions };
}

/** @param {Request} request */
async function obey(request) {
  await started;
  switch (request.type) {
    case "overview":
      return overview();
    case "stop":
      return stop();
    case "resume":
      return save({ isStopped: false });
    case "lend":
      if (request.session === undefined) return save({ offered: request.tab });
      return Client.all.get(request.session)?.borrow(request.tab);
    case "takeBack":
      return Tab.all.get(request.tab)?.giveBack(TAKEN_BACK) ?? save({ offered: undefined });
    case "record":
      recorded = request.tab;
      tellHost({ record: request.intent });
      return save({ review: undefined });
    case "decide":
      return tellHost({ decide: request.decision });
  }
}

// With no content script and no outside listener, only the extension's own pages can send these.
chrome.runtime.onMessage.addListener((request, _, respond) => {
  obey(request).then(
    (result) => respond({ result }),
    (error) => respond({ error: error.message }),
  );
  return true;
});

chrome.debugger.onEvent.addListener(({ tabId = -1, sessionId }, method, params = {}) => {
  const tab = Tab.all.get(tabId);
  tab?.client.hear(tab, method, params, sessionId);
});

chrome.debugger.onDetach.addListener(async ({ tabId = -1 }, reason) => {
  const tab = Tab.all.get(tabId);
  if (!tab) return;
  if (reason === "canceled_by_user") return stop();
  const isOpen = await chrome.tabs.get(tabId).then(Boolean, () => false);
  tab.forget(isOpen ? CUT_OFF : undefined);
  // Nothing rules on what its page sends any more.
  if (isOpen) tab.close();
});

NewTab.watch((tab, source = -1) => {
  const opener = Tab.all.get(source);
  if (opener) opener.client.adoptPopup(tab, opener).catch(() => abandon(tab.id, false));
  else tab.resume(() => chrome.tabs.reload(tab.id));
});

chrome.storage.session.onChanged.addListener(() => {
  const count = [...Client.all.values()].filter(({ name }) => name).length;
  chrome.action.setBadgeText({ text: saved.isStopped ? "off" : count ? `${count}` : "" });
});

/** The sessions of an earlier worker have lost their connection, and its tabs must not run on unguarded. */
const started = loaded.then(async () => {
  await Promise.all(Object.entries(saved.tabs).map(([id, isLent]) => abandon(Number(id), isLent)));
  await Promise.all([updateRules(), save({ tabs: {} })]);
});

function wake() {
  const onLoss = () => {
    recorded = undefined;
    endAll();
  };
  started.then(() => connect(hear, onLoss));
}

chrome.alarms.onAlarm.addListener(wake);
chrome.runtime.onStartup.addListener(wake);
chrome.alarms.create(WAKE_EVERY);
wake();
