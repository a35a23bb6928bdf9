// What the executor and a recording need to know of an element that a step used.

import { watchClick } from "../act/click_effect.js";
import { nameOf } from "../aria/name.js";
import { fieldBehind, isInSearch, isPassword, shownValue, takesText } from "../aria/state.js";
import { isDrawn, isOnShow } from "../aria/visibility.js";
import { closest, elementNumbered, everywhere, is } from "../dom/tree.js";
import { durableTargets, standingControls } from "../locate/durable.js";
import { identityOf, keysOf, likenessToKeep } from "../locate/likeness.js";
import { asksForCode } from "../settle/walls.js";
import { settingOf } from "./structure.js";

/** @import {Call, Facts, RecordRequest} from "../types.js" */

/** Enough to tell that a text which was typed begins with what its field held. */
const LONGEST_HELD = 2000;

/**
 * @param {Element} element
 * @param {RecordRequest | null} record
 * @returns {Facts}
 */
export function factsAbout(element, record) {
  const field = record?.reading ? null : fieldBehind(element, takesText);
  const link = closest(element, (outer) => outer instanceof HTMLAnchorElement);
  const passwords = field && isPassword(field) ? everywhere("input").filter(isPassword).filter(isDrawn) : [];
  const inSameForm = passwords.filter((input) => input.closest("form") === field?.closest("form"));
  return {
    identity: identityOf(element),
    label: field && nameOf(field),
    password: !!field && isPassword(field),
    newPassword: inSameForm.length > 1 || !!field?.matches("[autocomplete=new-password]"),
    targets: record ? durableTargets(element, record) : [],
    likeness: record ? likenessToKeep(element, record) : undefined,
    keys: record && !record.reading ? keysOf(element) : [],
    ...watchClick(element, record),
    code: !!field && (asksForCode(field) || field.matches("[maxlength='1']")),
    searches: isInSearch(field ?? element),
    submits: !!closest(element, (outer) => is(outer, "form button:not([type=button], [type=reset]), [type=submit]")),
    held:
      record && !record.reading && (field || element instanceof HTMLSelectElement)
        ? shownValue(field ?? element).slice(0, LONGEST_HELD)
        : null,
    setting: settingOf(element),
    standing: record?.text ? standingControls(record.text) : [],
    href: link?.hasAttribute("href") ? `${/** @type {HTMLAnchorElement} */ (link).href}` : null,
  };
}

/**
 * A flow can follow it in place of an address that the site made up.
 * @type {Call<"linkTo">}
 */
export function linkTo({ url, typed }) {
  const links = /** @type {HTMLAnchorElement[]} */ (everywhere("a[href]"));
  // A list often adds its own state to its links' queries.
  const link = [links.filter(({ href }) => href === url), links.filter(({ href }) => `${href}`.split("?")[0] === url)]
    .flat()
    .find(isOnShow);
  return link ? factsAbout(link, { reading: false, pressing: false, typed, most: 8 }) : null;
}

/** @type {Call<"facts">} */
export function facts({ node, record }) {
  const element = elementNumbered(node);
  return element ? factsAbout(element, record) : null;
}
