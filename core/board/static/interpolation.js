/** Transitions between two steps: layers with the same `transition_key` are interpolated, and the others switch. */

/** @param {Layer[]} from @param {Layer[]} to @param {number} progress 0 to 1 @returns {Layer[]} */
export function interpolateLayers(from, to, progress) {
  if (progress >= 1) return to;
  const eased = progress * progress * (3 - 2 * progress);
  /** @param {number} previous @param {number} next */
  const interpolate = (previous, next) =>
    previous === null || next === null ? next : previous + (next - previous) * eased;

  return to.map((layer) => {
    const previous = layer.transition_key && from.find(({ transition_key }) => transition_key === layer.transition_key);
    if (!previous || previous.kind === "raster" || previous.xy.length !== layer.xy.length) return layer;
    return {
      ...layer,
      xy: layer.xy.map(([x, y], i) => [interpolate(previous.xy[i][0], x), interpolate(previous.xy[i][1], y)]),
    };
  });
}
