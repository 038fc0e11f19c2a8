/** Queries on Streamlit's own elements. */

const OPEN_MENUS = "[aria-haspopup][aria-expanded=true], [role=combobox][aria-expanded=true]";
const SIDEBAR_OVERLAY_QUERY = matchMedia("(max-width: 768px)");

export const isMenuOpen = () =>
  Boolean(
    document.querySelector(OPEN_MENUS) ||
      (SIDEBAR_OVERLAY_QUERY.matches && document.querySelector("[data-testid=stSidebar][data-collapsed=false]")),
  );
