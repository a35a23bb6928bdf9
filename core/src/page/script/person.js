// Keeps what a person types in the live view out of observations.

import { conceal, isPassword, isTextField } from "./state.js";
import { focusedElement, is } from "./tree.js";

const SECRET_FIELDS = ["one-time-code", "cc-number", "cc-csc"].map((use) => `[autocomplete~=${use} i]`).join();

/**
 * Null unless the focus is in this document and not in a frame of it. Then, what a secret field there holds.
 * @param {{willType: boolean}} request With `willType`, the field's value is never shown again.
 */
export function secretAtFocus({ willType }) {
  const field = document.hasFocus() ? focusedElement() : null;
  if (!field || is(field, "iframe, frame, object, embed, body")) return null;
  if (!isTextField(field)) return {};
  if (willType) conceal(field);
  return isPassword(field) || is(field, SECRET_FIELDS) ? { secret: field.value, isPassword: isPassword(field) } : {};
}
