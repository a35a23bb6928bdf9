// The two ends of a step inside the page: marking its start, and waiting for what it set going.

import { forget } from "../dom/memo.js";
import { takeNews, watchForNews } from "../settle/news.js";
import { awaitTimers, awaitWantedLoad, newsFromHook, watchTimers } from "../settle/timers.js";
import { effectOfClick } from "./click_effect.js";
import { borrowClipboard, returnClipboard } from "./clipboard.js";
import { disarm, dropVerdict, verdict } from "./guard.js";

/** @import {AsyncCall, Call} from "../types.js" */

/** @type {Call<"begin">} */
export function begin() {
  dropVerdict();
  borrowClipboard();
  watchForNews();
  watchTimers();
}

/** @type {AsyncCall<"settle">} */
export async function settle({ ms, pace, isLoading }) {
  if (disarm()?.input === "blocked") return { verdict: verdict() };
  if (isLoading) ms -= await awaitWantedLoad(ms);
  if (!(await awaitTimers(ms, pace))) return { verdict: verdict(), couldSkip: true };
  forget();
  const seen = verdict();
  return {
    verdict: seen && { ...seen, ...effectOfClick() },
    copied: returnClipboard(),
    ...newsFromHook(),
    ...takeNews(),
  };
}
