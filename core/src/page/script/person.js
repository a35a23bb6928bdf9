// Keeps what a person types in the live view out of observations.

import { conceal, isPassword, isTextField } from "./state.js";
import { focusedElement, is } from "./tree.js";

const SECRET_FIELDS = ["one-time-code", "cc-number", "cc-csc"].map((use) => `[autocomplete~=${use} i]`).join();

/**
 * What the field that has the focus holds, if that is a secret.
 * @param {{willType: boolean}} request With `willType`, the field's value is never shown again.
 */
export function secretAtFocus({ willType }) {
  const field = document.hasFocus() ? focusedElement() : null;
  if (!field || !isTextField(field)) return null;
  if (willType) conceal(field);
  return isPassword(field) || is(field, SECRET_FIELDS) ? field.value : null;
}
