// Takes the opening of a list and the pick of an option for the one choice that they are.

import { nameOf } from "../aria/name.js";
import { ariaRole } from "../aria/role.js";
import { isChecked, takesText } from "../aria/state.js";
import { valueOfOption } from "../act/options.js";
import { normal } from "../dom/text.js";
import { closest, encloses, is, lineage, parentOf } from "../dom/tree.js";
import { textsIn } from "../locate/durable.js";
import { amend, begin, shown } from "./gestures.js";

/** @import {Gesture} from "./gestures.js" */

const LIST = "[role=combobox], [aria-haspopup=listbox]";

/** @type {WeakMap<Gesture, Element>} The option that each choice ended with. */
const picks = new WeakMap();

/**
 * A bare button may open anything, so a step cannot take it for a list.
 * @param {Element} element
 */
const mayBeList = (element) =>
  takesText(element) ||
  !is(element, "a[href], button, input") ||
  is(element, `${LIST}, [aria-haspopup], [aria-expanded]`);

/**
 * The gestures that led to the option, the opener first.
 * @param {Element} option
 * @returns {Gesture[]}
 */
function leadUp(option) {
  const last = shown.last?.deed.type === "scroll" ? shown.last.before : shown.last;
  if (!last) return [];
  const { deed, before, drawn } = last;
  if (deed.type === "click") return drawn.has(option) ? [] : [last];
  if (deed.type !== "type") return [];
  // The text only thinned out a list that had the option already.
  if (before?.deed.type === "click" && drawn.has(option) && !before.drawn.has(option)) return [before, last];
  // Any other option, such as one that offers to add the text, is not what a replay could type.
  return normal(nameOf(option)).startsWith(normal(deed.text)) && !deed.secret ? [last] : [];
}

/**
 * A list box may not mark its options. They are then what it has several of.
 * @param {Element} target
 */
function plainOption(target) {
  const box = closest(target, (outer) => ariaRole(outer) === "listbox");
  /** @param {Element} outer */
  const isOneOfMany = (outer) =>
    [outer.previousElementSibling, outer.nextElementSibling].some(
      (other) => other?.localName === outer.localName && other.classList[0] === outer.classList[0],
    );
  const inner = box ? [...lineage(target)].filter((outer) => outer !== box && encloses(box, outer)) : [];
  return inner.findLast((outer) => isOneOfMany(outer) && !outer.querySelector("input:not([type=checkbox])")) ?? null;
}

/**
 * Says whether the element was an option, and has been told of as a choice.
 * @param {Element} element
 * @param {Element} [target] What was under the pointer.
 */
export function chooses(element, target = element) {
  const marked = closest(element, (outer) => /^(option|menuitem|treeitem)/.test(ariaRole(outer)));
  const option = marked ?? plainOption(target);
  const [name, sent] = [
    option && (marked ? nameOf(marked) : textsIn(option, null)[0]),
    // A replay finds an unmarked option by its words, and so does not learn its value.
    marked && valueOfOption(marked),
  ];
  // A click on one that is chosen takes it away.
  if (!option || !name || isChecked(option) || is(option, "[aria-multiselectable=true] [aria-selected=true]"))
    return false;
  const sends = sent ? [sent] : [];
  const { last } = shown;
  const earlier = last && picks.get(last);
  if (last?.deed.type === "choose" && earlier && earlier !== option && encloses(parentOf(earlier) ?? earlier, option)) {
    amend(last, { type: "choose", values: [...last.deed.values, name], sends: [...last.deed.sends, ...sends] });
    return true;
  }
  const steps = leadUp(option);
  const list = steps[0]?.element;
  const isOption =
    !marked || /^(option|menuitem.+)$/.test(ariaRole(option)) || (list && is(list, `${LIST}, :has(${LIST})`));
  if (!list || !isOption || !mayBeList(list)) return false;
  const handled = steps[0].asList ?? steps[0].handled;
  for (const step of last?.deed.type === "scroll" ? [...steps, last] : steps) amend(step, { type: "lead" });
  picks.set(
    begin(list, { type: "choose", values: [name], sends }, () => handled),
    option,
  );
  return true;
}
