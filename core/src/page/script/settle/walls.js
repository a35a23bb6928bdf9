// Forms that need a person: a sign-in, a one-time code or a CAPTCHA.

import { nameOf } from "../aria/name.js";
import { isPassword } from "../aria/state.js";
import { isDrawn, isOnShow } from "../aria/visibility.js";
import { encloses, everywhere, is } from "../dom/tree.js";

/** @import {Call} from "../types.js" */

const CAPTCHAS = `iframe:is([src*="/recaptcha/"], [src*=hcaptcha], [src*="challenges.cloudflare"], [src*=arkoselabs],
  [title*=captcha i]):not([src*="size=invisible"]), :is(.g-recaptcha, .h-captcha, .cf-turnstile):not(button, input),
  input[name*=captcha i], img[alt*=captcha i]`;
const CODE_WORDS =
  /one.time|verification code|authenticat(or|ion) code|two.(factor|step)|\b(2fa|t?otp)\b|\d.digit code/i;

/** @param {Element} input */
export function asksForCode(input) {
  return CODE_WORDS.test(`${input.getAttribute("autocomplete")} ${input.getAttribute("name")} ${nameOf(input)}`);
}

/** @type {Call<"wall">} */
export function wall() {
  if (everywhere(CAPTCHAS).some(isOnShow)) return "captcha";
  const inputs = everywhere(
    "input:not([type=hidden], [type=checkbox], [type=radio], [type=submit], [type=button], [type=search])",
  );
  // A wall is a short form. A long one that happens to hold such a field is not.
  const shown = inputs.length <= 12 ? inputs.filter(isDrawn) : [];
  if (shown.some(asksForCode) || shown.filter((input) => is(input, "[maxlength='1']")).length >= 4)
    return "one_time_code";
  const secrets = shown.filter(isPassword);
  const form = secrets[0]?.closest("form") ?? document.body;
  const isLogin = secrets.length === 1 && shown.filter((input) => encloses(form, input)).length <= 3;
  return isLogin && secrets[0].getAttribute("autocomplete") !== "new-password" ? "login" : undefined;
}
