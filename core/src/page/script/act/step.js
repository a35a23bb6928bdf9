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
  const end = performance.now() + ms;
  const left = () => end - performance.now();
  if (isLoading) await awaitWantedLoad(left());
  let hasEnded = await awaitTimers(left(), pace);
  // It may have been a timer that began to listen.
  if (hasEnded && isLoading && (await awaitWantedLoad(left()))) hasEnded = await awaitTimers(left(), pace);
  if (!hasEnded) return { verdict: verdict(), couldSkip: true };
  forget();
  const seen = verdict();
  return {
    verdict: seen && { ...seen, ...effectOfClick() },
    copied: returnClipboard(),
    ...newsFromHook(),
    ...takeNews(),
  };
}
