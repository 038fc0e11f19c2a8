/** Buttons, and links to other pages. */
import { html } from "./html.js";

/** @param {{variant?: "" | "plain" | "primary", [attribute: string]: unknown}} props */
export const Button = ({ variant = "", ...attributes }) =>
  html`<button type="button" class="fs-button ${variant && `fs-${variant}`}" ...${attributes} />`;

/**
 * A plain click goes through the host's router.
 * @param {{target: string, onFollow?: () => void, children: unknown}} props @param {PageContext} context
 */
export function PageLink({ target, onFollow, children }, { page }) {
  const url = page.host.router.getUrl?.(target);
  const follow = () => {
    onFollow?.();
    page.navigate(target);
  };
  if (!url) return html`<${Button} onClick=${follow}>${children}<//>`;
  /** @param {MouseEvent} event */
  const handleClick = (event) => {
    if (event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
    event.preventDefault();
    event.stopPropagation();
    follow();
  };
  return html`<a href=${url} onClick=${handleClick}>${children}</a>`;
}
