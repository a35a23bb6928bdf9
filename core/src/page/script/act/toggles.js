// Checkboxes, radio buttons and switches.

import { ariaRole } from "../aria/role.js";
import { fieldBehind, isChecked } from "../aria/state.js";
import { elementNumbered, is } from "../dom/tree.js";
import { namesake } from "../locate/matches.js";
import { unsuited } from "./aim.js";
import { point } from "./pointer.js";

/** @import {Call, Operation} from "../types.js" */

/** @type {Operation<"toggle">} */
export function toggle(element, { checked }) {
  const box = fieldBehind(element, (field) => isChecked(field) !== null);
  if (!box) return unsuited("is not a checkbox, a radio button or a switch. Use click");
  const mixed = box.getAttribute("aria-checked") === "mixed" || is(box, "[type=checkbox]:indeterminate");
  if (isChecked(box) === checked && !mixed) return { status: "ready", mixed };
  if (!checked && /radio/.test(ariaRole(box))) return unsuited("is a radio button. Check another one instead");
  const aim = point(box, { pressing: true });
  return aim.status === "ready" ? { ...aim, mixed } : aim;
}

/** @type {Call<"checkedState">} */
export function checkedState({ node, role, name }) {
  const element = elementNumbered(node) ?? namesake(role, name);
  const box = element && fieldBehind(element, (field) => isChecked(field) !== null);
  return box && isChecked(box);
}
