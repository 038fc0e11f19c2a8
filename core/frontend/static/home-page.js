/** The home page: what Fitscope is, a live board, a lecturer's own lessons, and the course in order. */
import { BoardSlot } from "./board-slot.js";
import { PageLink } from "./button.js";
import { html } from "./html.js";

/**
 * The title is the link, and home.css stretches it over the card.
 * @param {PageCard & {number?: number, status?: string}} card @param {PageContext} context
 */
function Card({ page: target, title, summary, badge, images, url, number, status }, { page }) {
  const image = images[page.theme] && new URL(`cards/${images[page.theme]}`, import.meta.url).href;
  return html`<div class="fs-card" data-testid="card">
    ${image ? html`<img loading="lazy" fetchpriority="low" alt="" src=${image} />` : html`<span />`}
    <div>
      ${badge && html`<p class="fs-badge">${number ? `${number} · ` : ""}${badge}</p>`}
      ${url ? html`<a href=${url}>${title}</a>` : html`<${PageLink} target=${target}>${title}<//>`}
      <p>${summary}</p>
      ${status && html`<p class="fs-finished" data-testid="finished">${status}</p>`}
    </div>
  </div>`;
}

/** @param {PageCard[]} cards */
const renderCards = (cards) => cards.map((card) => html`<${Card} ...${card} />`);

/** @param {{view: HomeView}} props @param {PageContext} context */
export function HomePage({ view: { labels, introduction, lessons, tools, sections } }, { page }) {
  const { finishedLessons } = page.progress;
  const cards = lessons.map((card, index) => ({
    ...card,
    number: index + 1,
    status: finishedLessons.includes(card.page) ? labels.finished : "",
  }));
  const finishedCount = cards.filter((card) => card.status).length;
  const nextCard = cards.find((card) => !card.status) ?? cards[0];
  const featured = { ...nextCard, number: 0, badge: nextCard === cards[0] ? labels.start : labels.continue };
  const progress = labels.progress.replace("{finished}", `${finishedCount}`).replace("{count}", `${cards.length}`);
  const ownLessons = (page.host.course ?? []).map(({ title, lesson, url }) => {
    const { title: summary = "", images = {} } = lessons.find((card) => card.page === lesson) ?? {};
    return { page: lesson, title, url, summary, images, badge: "" };
  });
  return html`<div class="fs-home-page">
    <div class="fs-welcome">
      <div class="fs-introduction">
        <h1>${labels.headline}</h1><p>${introduction}</p>${renderCards([featured, ...tools])}
      </div>
      <${BoardSlot} />
    </div>
    ${ownLessons.length > 0 && html`<section><h2>${labels.course}</h2><div class="fs-cards">${renderCards(ownLessons)}</div></section>`}
    <section data-testid="course">
      <h2>${labels.lessons} <span class="fs-small-print" data-testid="progress">${progress}</span></h2>
      <p class="fs-families fs-small-print">
        ${sections.map(([title, summary]) => html`<span><strong>${title}</strong> ${summary}</span>`)}
      </p>
      <div class="fs-cards">${renderCards(cards)}</div>
    </section>
  </div>`;
}
