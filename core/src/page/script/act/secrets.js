// Keeps what a person types in the live view out of observations.

import { conceal, isPassword, isTextField } from "../aria/state.js";
import { focusedElement, is } from "../dom/tree.js";

/** @import {Call} from "../types.js" */

export const SECRET_FIELDS = ["one-time-code", "cc-number", "cc-csc"].map((use) => `[autocomplete~=${use} i]`).join();

/** @type {Call<"secretAtFocus">} */
export function secretAtFocus({ willType }) {
  const field = document.hasFocus() ? focusedElement() : null;
  if (!field || is(field, "iframe, frame, object, embed, body")) return null;
  if (!isTextField(field)) return {};
  if (willType) conceal(field);
  return isPassword(field) || is(field, SECRET_FIELDS) ? { secret: field.value, isPassword: isPassword(field) } : {};
}
