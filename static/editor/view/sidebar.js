import { byId } from "./dom.js";

const SETTING = "glossator:sidebar";
const TABS = ["annotations", "guidelines"];

/** Show a tab, or with "" hide the side panel. @param {string} tab */
export function showSidebar(tab) {
  arrange(tab);
  try {
    localStorage.setItem(SETTING, tab);
  } catch {
    // The choice then lasts as long as the page.
  }
}

export function restoreSidebar() {
  const fallback = innerWidth < 1100 ? "" : TABS[0];
  try {
    arrange(localStorage.getItem(SETTING) ?? fallback);
  } catch {
    arrange(fallback);
  }
}

export function sidebarTab() {
  return TABS.find((name) => !byId(name).hidden) ?? "";
}

/** @param {string} tab */
function arrange(tab) {
  byId("sidebar").hidden = !tab;
  byId("sidebar-button").ariaExpanded = String(Boolean(tab));
  for (const name of TABS) {
    byId(name).hidden = name !== tab;
    byId(`${name}-tab`).ariaPressed = String(name === tab);
  }
}
