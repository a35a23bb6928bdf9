// The areas of an image map, which are drawn on their image and have no box of their own.

/**
 * The image that shows this element, if it is an area of a map in use.
 * @param {Element} element
 */
export function imageUnder(element) {
  const map = element instanceof HTMLAreaElement ? element.closest("map") : null;
  if (!map) return null;
  const images = /** @type {Document} */ (map.getRootNode()).querySelectorAll("img");
  const names = [map.name, map.id].filter(Boolean).map((name) => `#${name}`);
  return [...images].find((image) => names.includes(image.useMap) && image.checkVisibility()) ?? null;
}

/**
 * The bounds of an area's shape, as far as they lie on its image.
 * @param {HTMLAreaElement} area
 * @param {HTMLImageElement} image
 */
function boundsOfArea(area, image) {
  const frame = image.getBoundingClientRect();
  if (/^default$/i.test(area.shape)) return frame;
  const numbers = area.coords.match(/-?[\d.]+/g)?.map(Number) ?? [];
  const [x, y, radius] = numbers;
  const corners = /^circ/i.test(area.shape) ? [x - radius, y - radius, x + radius, y + radius] : numbers;
  /** @type {(axis: number, length: number, drawn: number) => number[]} */
  const span = (axis, length, drawn) => {
    const along = corners.filter((_, i) => i % 2 === axis);
    const first = along.reduce((a, b) => Math.min(a, b), length);
    const last = along.reduce((a, b) => Math.max(a, b), 0);
    return [Math.max(first, 0), Math.min(last, length)].map((end) => (end * drawn) / length);
  };
  const [left, right] = span(0, image.offsetWidth, frame.width);
  const [top, bottom] = span(1, image.offsetHeight, frame.height);
  return new DOMRect(frame.x + left, frame.y + top, right - left, bottom - top);
}

/**
 * As `getBoundingClientRect`, which gives an area no size.
 * @param {Element} element
 */
export function boundsOf(element) {
  const image = imageUnder(element);
  return image ? boundsOfArea(/** @type {HTMLAreaElement} */ (element), image) : element.getBoundingClientRect();
}
