// Where things are for a screenshot, and the drawing of refs. That is done on the image, never in the page.

import { facesOf } from "../act/aim.js";
import { shownRole } from "../aria/clickables.js";
import { CONTROL_ROLES } from "../aria/role.js";
import { boxesOf, isDrawn, isOnShow } from "../aria/visibility.js";
import { elementAt, elementNumbered, encloses, everywhere, numberOf } from "../dom/tree.js";

/** @import {Area, AsyncCall, Call, Operation} from "../types.js" */

/**
 * @param {Element} element
 * @returns {Area}
 */
function areaOf(element) {
  const boxes = boxesOf(element);
  const [x, y] = [Math.min(...boxes.map(({ left }) => left)), Math.min(...boxes.map(({ top }) => top))];
  const [right, bottom] = [Math.max(...boxes.map((box) => box.right)), Math.max(...boxes.map((box) => box.bottom))];
  return { x, y, width: right - x, height: bottom - y };
}

/** @type {Operation<"pose">} */
export function pose(element) {
  if (!isDrawn(element)) return { status: "hidden" };
  element.scrollIntoView({ block: "nearest", inline: "nearest", behavior: "instant" });
  return { status: "ready" };
}

/** @type {Call<"posedArea">} */
export function posedArea({ node }) {
  const element = elementNumbered(node);
  return element && isDrawn(element) ? areaOf(element) : null;
}

/**
 * The controls that a picture would show.
 * @type {Call<"controlAreas">}
 */
export function controlAreas({ beyondView }) {
  return everywhere("*").flatMap((element) => {
    const face = CONTROL_ROLES.has(shownRole(element)) && isOnShow(element) && facesOf(element).find(isDrawn);
    if (!face) return [];
    const [box] = boxesOf(face);
    const [left, top] = [Math.max(box.left, 0), Math.max(box.top, 0)];
    const [right, bottom] = [Math.min(box.right, innerWidth), Math.min(box.bottom, innerHeight)];
    const hit = left < right && top < bottom ? elementAt((left + right) / 2, (top + bottom) / 2) : null;
    const shows = hit ? facesOf(element).some((other) => encloses(other, hit)) : beyondView;
    return shows ? [{ node: numberOf(element), area: areaOf(face) }] : [];
  });
}

/** @type {AsyncCall<"drawMarks">} */
export async function drawMarks({ data, type, quality, marks }) {
  const bytes = Uint8Array.from(atob(data), (letter) => letter.charCodeAt(0));
  const image = await createImageBitmap(new Blob([bytes]));
  const canvas = new OffscreenCanvas(image.width, image.height);
  const pen = /** @type {OffscreenCanvasRenderingContext2D} */ (canvas.getContext("2d", { willReadFrequently: true }));
  pen.drawImage(image, 0, 0);
  image.close();
  const [ink, tall] = ["#d0006f", 14];
  Object.assign(pen, { font: "bold 12px monospace", textBaseline: "top", strokeStyle: ink, lineWidth: 2 });
  for (const { x, y, width, height } of marks) pen.strokeRect(x, y, width, height);
  for (const { x, y, ref } of marks) {
    const wide = pen.measureText(ref).width + 4;
    const [left, top] = [Math.max(0, Math.min(x - 1, canvas.width - wide)), Math.max(0, y - tall)];
    pen.fillStyle = ink;
    pen.fillRect(left, top, wide, tall);
    pen.fillStyle = "#fff";
    pen.fillText(ref, left + 2, top + 1);
  }
  const drawn = new Uint8Array(await (await canvas.convertToBlob({ type, quality })).arrayBuffer());
  let binary = "";
  for (let at = 0; at < drawn.length; at += 8192) binary += String.fromCharCode(...drawn.subarray(at, at + 8192));
  return btoa(binary);
}
