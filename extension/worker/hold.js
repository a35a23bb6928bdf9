// Keeps a new tab from sending anything before a session can rule on it.
//
// Chrome does not pause a popup for an extension, and a rule cannot name a tab that is not there yet. So the rules here
// block what the sessions' sites start in every tab except those that are known. `popups.js` loads such a page again.

const RULES = [1, 2];

/** @type {Map<unknown, Set<string>>} For each session, the hosts that its tabs have shown. */
const hosts = new Map();
/** @type {Set<number>} New tabs, which stay blocked until it is known whose they are. */
const held = new Set();
let updating = Promise.resolve();

/** Settles once the rules are as they should be now. */
export function updateRules() {
  const update = async () => {
    const initiatorDomains = [...new Set([...hosts.values()].flatMap((each) => [...each]))];
    const open = (await chrome.tabs.query({})).flatMap(({ id }) => id ?? []);
    const excludedTabIds = [chrome.tabs.TAB_ID_NONE, ...open.filter((id) => !held.has(id))];
    /** @type {chrome.declarativeNetRequest.RuleCondition[]} A rule that names no type leaves pages alone. */
    const kinds = [{ resourceTypes: ["main_frame"] }, { excludedRequestMethods: ["get", "head"] }];
    const addRules = (initiatorDomains.length ? kinds : []).map((kind, n) => ({
      id: RULES[n],
      action: /** @type {const} */ ({ type: "block" }),
      condition: { ...kind, initiatorDomains, excludedTabIds },
    }));
    await chrome.declarativeNetRequest.updateSessionRules({ removeRuleIds: RULES, addRules });
  };
  return (updating = updating.then(update, update));
}

/**
 * Gives something to wait for if the host is new.
 * @param {unknown} session
 * @param {string} url
 */
export function holdPopupsOf(session, url) {
  const [known, name] = [hosts.get(session) ?? new Set(), /^https?:/.test(url) && new URL(url).hostname];
  if (!name || known.has(name)) return null;
  hosts.set(session, known.add(name));
  return updateRules();
}

/** @param {unknown} session */
export function forgetHostsOf(session) {
  if (hosts.delete(session)) updateRules();
}

/**
 * Says whether any rule is in force.
 * @param {number} tab
 */
export function hold(tab) {
  if (hosts.size) held.add(tab);
  return hosts.size > 0;
}

/** @param {number} tab */
export async function release(tab) {
  if (held.delete(tab)) await updateRules();
}
