// The words of the side panel and the browser's menus, in every language.
const en = {};

const zh: typeof en = {};

const ko: typeof en = {};

export const companion = { en, zh, ko };
